"""From a command's inputs, slides or feature files, to patients' bags of one identity."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from coverslip.errors import InputError, listing
from coverslip.features.bag import Bag, BagReader
from coverslip.features.case import Case
from coverslip.features.extraction import extract
from coverslip.features.identity import FeatureIdentity
from coverslip.features.store import FeatureStore
from coverslip.progress import Reporter
from coverslip.slides.discovery import by_name, find_files, find_slides
from coverslip.slides.names import FEATURE_SUFFIXES, slide_name
from coverslip.slides.source import Outcome, SlideSource, Status
from coverslip.workflows.roster import Inputs, Roster, as_paths


def find_inputs(
    inputs: Inputs, wanted: Callable[[FeatureIdentity], bool], reporter: Reporter
) -> tuple[Roster, bool]:
    """The slides or else the feature files under these paths, and whether they are slides.

    Of several stores of features, the `wanted` ones are taken.
    """
    paths = as_paths(inputs)
    slides, files = find_slides(paths), find_files(paths, FEATURE_SUFFIXES)
    stores = {folder: FeatureStore.at(folder) for folder in {file.parent for file in files}}
    if slides and not all(stores.values()):
        raise InputError(
            f"{listing(paths)} holds both slides and feature files. Name a folder of one kind."
        )
    if slides:
        return Roster(slides, reporter), True
    if not files:
        raise InputError(f"There are no slides or .h5 feature files in {listing(paths)}.")

    identities = {store.identity for store in stores.values() if store}
    if len(identities) > 1:
        chosen = [identity for identity in identities if wanted(identity)]
        if len(chosen) != 1:
            raise InputError(
                f"{listing(paths)} holds features of several kinds, which do not mix. Name one "
                f"folder: {listing(sorted(stores))}."
            )
        files = [f for f in files if (store := stores[f.parent]) and store.identity in chosen]
    return Roster(by_name([(slide_name(file.name), file) for file in files]), reporter), False


def encode_bags(
    roster: Roster, sources: Sequence[SlideSource], store: FeatureStore, device: str
) -> dict[str, Bag]:
    """Encode the slides that the store lacks, and read them all."""
    roster.record(extract(sources, store, device, roster.reporter))
    return read_bags(roster, {name: store.path(name) for name in roster.remaining})


def read_bags(roster: Roster, files: Mapping[str, Path]) -> dict[str, Bag]:
    """Read the remaining slides' feature files, which must all be of one kind."""
    reader = BagReader()
    bags = roster.try_each("Reading features", lambda name: reader.read(name, files[name]))
    roster.record(
        Outcome(
            slide=name,
            status=Status.USED,
            tiles=bag.tiles,
            mpp=bag.provenance.mpp if bag.provenance else None,
            file=str(roster.files[name]),
        )
        for name, bag in bags.items()
    )
    kinds = Counter(bag.kind for bag in bags.values())
    if len(kinds) > 1:
        usual, odd = (
            next(bag for bag in bags.values() if bag.kind == kind)
            for kind, _ in kinds.most_common(2)
        )
        raise InputError(
            f"{odd.path} ({odd.kind}) and {usual.path} ({usual.kind}) were not made in the same "
            "way, so they do not mix. Embed all slides into one folder."
        )
    return bags


def group_cases(roster: Roster, bags: Mapping[str, Bag]) -> list[Case]:
    """Each remaining patient's bags, in an order that the table's order does not change."""
    of_patient = defaultdict(list)
    for name in roster.remaining:
        of_patient[roster.patient(name)].append(bags[name])
    return [
        Case(patient, tuple(of_patient[patient]))
        for patient in sorted(of_patient, key=str.casefold)
    ]
