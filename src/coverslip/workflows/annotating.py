"""Giving a roster's slides their annotations."""

from pathlib import Path

from coverslip.errors import InputError
from coverslip.jobs import in_threads
from coverslip.slides.tiling import TileOptions
from coverslip.units import AnyPath
from coverslip.wording import counted, listing
from coverslip.workflows.roster import Roster


def attach_annotations(roster: Roster, folder: AnyPath | None, asked: TileOptions | None) -> None:
    """Read any folder of them. A class that was `asked` for must be in some file."""
    if folder is None:
        return
    from coverslip.slides.annotation_files import find_annotation_files, read_annotations

    if not (files := find_annotation_files(Path(folder), roster.remaining)):
        raise InputError(
            f"No file in {folder} is named for a slide, as {roster.remaining[0]}.geojson or "
            f"{roster.remaining[0]}.xml would be. Check --annotations."
        )
    roster.annotations = dict(zip(files, in_threads(read_annotations, files.values()), strict=True))
    classes = {name.casefold(): name for of in roster.annotations.values() for name in of.regions}
    found = listing(sorted(classes.values()), 20) or "none with an area"
    for name in (*asked.inside, *asked.outside) if asked else ():
        if name not in classes:
            raise InputError(f"No annotation in {folder} is of class '{name}'. There are: {found}.")
    roster.reporter.say(
        f"Annotations for {len(files):,} of {counted(len(roster.remaining), 'slide')}: {found}."
    )
