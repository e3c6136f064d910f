"""`predict`: a saved model on new slides or features."""

from pathlib import Path

from coverslip import __version__
from coverslip.cohort.labels import TableOptions, read_labels
from coverslip.encoders.devices import choose_device
from coverslip.errors import InputError
from coverslip.features.bag import Bag
from coverslip.features.case import Case
from coverslip.features.options import FeatureOptions
from coverslip.features.store import FeatureStore
from coverslip.progress import Reporter
from coverslip.report.page import REPORT_FILES, write_report
from coverslip.report.study import Study
from coverslip.settings import digest
from coverslip.units import AnyPath
from coverslip.validation.crossval import HeldOut
from coverslip.validation.scoring import score_case
from coverslip.workflows.bags import encode_bags, find_inputs, group_cases, read_bags
from coverslip.workflows.output_folder import OutputFolder
from coverslip.workflows.results import Results
from coverslip.workflows.roster import Inputs, Roster
from coverslip.workflows.saved_model import SavedModel


def predict(
    run: AnyPath,
    inputs: Inputs,
    *,
    out: AnyPath,
    labels: AnyPath | None = None,
    target: str | None = None,
    features: AnyPath | None = None,
    mpp: float | None = None,
    device: str = "auto",
    slide_column: str | None = None,
    patient_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    note: str = "",
    overwrite: bool = False,
    quiet: bool = False,
) -> Results:
    """Score slides or feature files with a run's model, and write the results into `out`.

    Slides are tiled and encoded exactly as the training slides were. `labels` groups slides by
    patient and, if it has the model's column or the one named by `target`, gives figures.
    """
    arguments = dict(locals())
    fallback_mpp = FeatureOptions.from_arguments(arguments).mpp
    reporter, device = Reporter(quiet=quiet), choose_device(device)
    model_folder = SavedModel.locate(Path(run))
    saved = SavedModel.load(model_folder)
    identity = saved.features.identity

    roster, are_slides = find_inputs(inputs, lambda found: found == identity, reporter)
    if labels:
        _match(roster, Path(labels), TableOptions.from_arguments(arguments), target, saved)
    if are_slides and not (identity and saved.encoder):
        raise InputError(
            f"The model in {model_folder} was trained on features that came without their encoder "
            f"({saved.features}), so it cannot take slides. Give features made in the same way."
        )
    sources = (
        roster.check_slides([identity.tiling], fallback_mpp) if are_slides and identity else []
    )
    bags = {} if are_slides else _given_bags(roster, saved)

    contents = roster.signature([*sources, *bags.values()])
    job = digest(__version__, SavedModel.checksums(model_folder), note, contents)
    folder = OutputFolder(Path(out), "predict", job, REPORT_FILES, overwrite=overwrite)
    if not overwrite and (earlier := folder.earlier_results()):
        reporter.say("These predictions are already finished.")
        return earlier
    folder.claim()

    if sources and identity and saved.encoder:
        root = Path(features or folder.path / "features")
        store = FeatureStore.open(root, identity.tiling, saved.encoder)
        bags = encode_bags(roster, sources, store, device)
    study = _score(saved, roster, group_cases(roster, bags), note)
    with folder.publishing() as draft:
        write_report(study, draft, reporter)
    return Results.read(folder.path)


def _match(
    roster: Roster, path: Path, options: TableOptions, target: str | None, saved: SavedModel
) -> None:
    table = read_labels(path, options, target or saved.task.target, for_training=False)
    if not table.has_target:
        lack = f"{path} has no column '{target or saved.task.target}'"
        if target:
            raise InputError(f"{lack}. Check --target.")
        roster.reporter.warn(f"{lack}, so there will be no figures. Name another with --target.")
    roster.match(table)
    saved.task.encode(list(roster.labels().values()))


def _given_bags(roster: Roster, saved: SavedModel) -> dict[str, Bag]:
    bags = read_bags(roster, roster.files)
    if (bag := next(iter(bags.values()))).kind != saved.features:
        raise InputError(
            f"{bag.path} ({bag.kind}) was not made in the same way as the model's features "
            f"({saved.features}), so predictions would be wrong. "
            + ("Give the slides instead." if saved.encoder else "Make the features again.")
        )
    return bags


def _score(saved: SavedModel, roster: Roster, cases: list[Case], note: str) -> Study:
    results = {}
    for name, method in saved.methods.items():
        scores = []
        with roster.reporter.bar(f"Scoring with {name}", len(cases), "patients") as bar:
            for case in cases:
                scores.append(score_case(method, saved.models[name], saved.task, case))
                bar.advance()
        results[name] = HeldOut(scores, curves=[])
    seen = frozenset(
        case.patient
        for case in cases
        if any(bag.fingerprint in saved.training_fingerprints for bag in case.bags)
    )
    return Study(
        saved.task,
        cases,
        roster.labels(),
        saved.methods,
        results,
        roster.outcomes,
        features=str(saved.features),
        seen=seen,
        unmatched_rows=roster.unmatched_rows,
        note=note,
    )
