"""`view`: a run's slides under their heatmaps, in a browser."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from coverslip.errors import InputError
from coverslip.explain.atlas import FOLDER, INDEX, Atlas, AtlasSlide
from coverslip.jobs import in_threads
from coverslip.progress import Reporter
from coverslip.slides.companions import slide_fingerprint
from coverslip.slides.discovery import as_paths, find_slides
from coverslip.slides.walking import Inputs
from coverslip.units import AnyPath
from coverslip.viewer.launch import Viewer
from coverslip.wording import counted, listing


def view(
    folder: AnyPath, *, slides: Inputs | None = None, port: int = 0, quiet: bool = False
) -> Viewer:
    """Start a viewer of the results of `train` or `predict`, and return at once.

    `slides` says where the slides are, if they have moved or the run was given only features.
    """
    results = Path(folder).absolute()
    if not (results / FOLDER / INDEX).is_file():
        reason = "Its features have no coordinates, so there is nothing to draw."
        if not (results / "predictions.csv").exists():
            reason = "Name the --out folder of a finished `train` or `predict`."
        raise InputError(f"{folder} has no heatmaps. {reason}")
    if not 0 <= port < 2**16:
        raise InputError(f"There is no port {port}. Give --port a number from 1024 to 65535.")
    wanted = Atlas.read(results / FOLDER / INDEX).slides
    files = _locate(wanted, find_slides(as_paths(slides)) if slides else {})
    if missing := [slide.name for slide in wanted if slide.name not in files]:
        Reporter(quiet=quiet).warn(
            f"{counted(len(missing), 'slide')} moved, changed or never given "
            f"({listing(missing, 3)}) will show as heatmaps alone. Say where they are with "
            "--slides FOLDER."
        )
    return Viewer.start(results, files, missing, port)


def _locate(wanted: Sequence[AtlasSlide], offered: dict[str, Path]) -> dict[str, Path]:
    """A slide is known by its content, so a heatmap never lies over another slide of its name."""
    paths = [*(slide.file for slide in wanted if slide.file), *offered.values()]
    by_content = dict(zip(in_threads(_content, paths), paths, strict=True))
    found = {
        slide.name: by_content.get(slide.fingerprint)
        if slide.fingerprint
        else offered.get(slide.name)
        for slide in wanted
    }
    return {name: path.absolute() for name, path in found.items() if path}


def _content(path: Path) -> str:
    with suppress(OSError):
        return slide_fingerprint(path) if path.is_file() else ""
    return ""
