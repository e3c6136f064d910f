"""The slides behind features that were given as files."""

from collections.abc import Mapping

from coverslip.errors import InputError, SlideError
from coverslip.features.bag import Bag
from coverslip.jobs import in_threads
from coverslip.slides.discovery import as_paths, find_slides
from coverslip.slides.opening import open_slide
from coverslip.slides.outcomes import UNREADABLE, failure
from coverslip.slides.source import SlideSource
from coverslip.slides.thumbnail import thumbnail_of
from coverslip.slides.tissue import map_tissue
from coverslip.slides.walking import Inputs
from coverslip.wording import counted, listing
from coverslip.workflows.roster import Roster


def find_backdrops(
    roster: Roster, bags: Mapping[str, Bag], inputs: Inputs, mpp: float | None
) -> dict[str, tuple[SlideSource, Bag]]:
    """Each bag's slide, and the bag as placed on it. One that does not fit is only warned of."""
    paths = {name.casefold(): path for name, path in find_slides(as_paths(inputs)).items()}
    if not any(bag.layout for bag in bags.values()):
        raise InputError("These features have no coordinates to draw. Leave out --slides.")
    if not (names := [n for n, bag in bags.items() if n.casefold() in paths and bag.layout]):
        raise InputError(
            f"No slide in {listing(as_paths(inputs))} has the name of a feature file, such as "
            f"{next(iter(bags))}. Check --slides."
        )

    def place(name: str) -> tuple[SlideSource, Bag] | None:
        bag, path = bags[name], paths[name.casefold()]
        listed: float | None = bag.provenance.mpp if bag.provenance else None
        listed = listed or (roster.rows[name].mpp if name in roster.rows else None)
        try:
            source = SlideSource.read(name, path, listed_mpp=listed, fallback_mpp=mpp)
            if not bag.provenance:
                with open_slide(path) as slide:
                    tissue = map_tissue(slide, source.mpp, keep_artefacts=True)
                return source, bag.on_slide(source, thumbnail_of(source, tissue))
            if bag.fingerprint != source.fingerprint:
                raise SlideError("It is not the slide that the features of its name came from.")
        except UNREADABLE as error:
            roster.reporter.warn(f"{failure(name, path, error)} Its heatmap will have no picture.")
            return None
        return source, bag

    placed = {n: pair for n, pair in zip(names, in_threads(place, names), strict=True) if pair}
    roster.reporter.say(f"Slides for {len(placed):,} of {counted(len(bags), 'feature file')}.")
    return placed
