"""Catching a slide or a patient that would be both learnt from and scored."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from sklearn.neighbors import NearestNeighbors

from coverslip.cohort.tcga import barcode
from coverslip.errors import InputError
from coverslip.methods.scaling import Scaling
from coverslip.slides.outcomes import Status, read_outcomes
from coverslip.tile_encoders.lookup import PRETRAINING
from coverslip.tile_encoders.stored import StoredEncoder
from coverslip.wording import counted, listing
from coverslip.workflows.intake import Intake
from coverslip.workflows.roster import Roster

# Of the usual distance to a slide's third neighbour. Different patients stay well above it.
_ALIKE_BELOW, _NEIGHBOURS = 0.15, 3
# Fewer features can agree by chance. More are projected down, which keeps distances.
_FEWEST_FEATURES, _MOST_FEATURES = 64, 256


def settle_copies(intake: Intake) -> None:
    """Files with the same content count once for a patient, and are refused for two."""
    roster, labels = intake.roster, intake.roster.labels()
    first: dict[str, str] = {}
    copies = {}
    for name, fingerprint in intake.fingerprints.items():
        if roster.case(name) in labels and (other := first.setdefault(fingerprint, name)) != name:
            _refuse_if_apart(roster, other, name, "are the same slide")
            copies[name] = other
    roster.leave_out_copies(copies)


def refuse_lookalikes(intake: Intake) -> None:
    """A slide that was converted or compressed again is another file, with the same features."""
    roster, labels = intake.roster, intake.roster.labels()
    means = {name: mean for name, mean in intake.means.items() if roster.case(name) in labels}
    names, rows = list(means), np.array(list(means.values()))
    if len(rows) <= _NEIGHBOURS or rows.shape[1] < _FEWEST_FEATURES:
        return
    rows = Scaling.of_rows(rows)(rows)
    if rows.shape[1] > _MOST_FEATURES:
        rows = rows @ np.random.default_rng(0).normal(size=(rows.shape[1], _MOST_FEATURES))
    distances, others = NearestNeighbors(n_neighbors=_NEIGHBOURS).fit(rows).kneighbors()
    for own, rank in np.argwhere(distances < _ALIKE_BELOW * np.median(distances[:, -1])):
        likeness = "are so alike that they must be one slide, or sections of one block"
        _refuse_if_apart(roster, names[own], names[others[own, rank]], likeness)


def refuse_pretrained_on(intake: Intake, encoder: StoredEncoder | None) -> None:
    """An encoder that saw a patient's slides, even without labels, must not score that patient."""
    seen = encoder.pretraining_slides if encoder else frozenset()
    if names := [name for name, content in intake.fingerprints.items() if content in seen]:
        raise InputError(
            f"The encoder was pretrained on {counted(len(names), 'slide')} of this cohort "
            f"({listing(names, 3)}), which would flatter their scores. Pretrain on other patients, "
            "or use --method context-fusion --set pretrain_epochs=N, which pretrains in each fold."
        )


def refuse_pretrained_patients(roster: Roster, encoder: Path, *, ids_differ: bool) -> None:
    """Nor must one that saw their other slides, as far as the folder from `pretrain` can tell."""
    known = learnt_patients(encoder) if (encoder / PRETRAINING).is_file() else frozenset()
    patients = sorted(set(map(roster.patient, roster.remaining)))
    if names := met_before(patients, known, ids_differ=ids_differ):
        raise InputError(
            f"The encoder was pretrained on {counted(len(names), 'patient')} of "
            f"this cohort ({listing(names, 3)}). Pretrain on other patients or, if these are "
            "different people with the same ids, add --ids-differ."
        )


def learnt_patients(folder: Path) -> frozenset[str]:
    """The ids, in small letters, that the run or the encoder in this folder learnt from."""
    outcomes = read_outcomes(folder / "slides.csv") if (folder / "slides.csv").exists() else []
    used = (outcome for outcome in outcomes if outcome.status == Status.USED)
    return frozenset((one.patient or barcode(one.slide).patient).casefold() for one in used)


def met_before(patients: Iterable[str], known: frozenset[str], *, ids_differ: bool) -> list[str]:
    """Two hospitals can both have a patient 17, but a TCGA barcode names one person."""
    same = (patient for patient in patients if patient.casefold() in known)
    return [patient for patient in same if barcode(patient).patient or not ids_differ]


def _refuse_if_apart(roster: Roster, first: str, second: str, likeness: str) -> None:
    if roster.patient(first) != roster.patient(second):
        raise InputError(
            f"{roster.files[first]} and {roster.files[second]} {likeness}, under different "
            "patients. Correct the patient, or remove one from the table."
        )
