"""`cores`: a tissue microarray into slides of single cores."""

import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from coverslip.errors import InputError, SlideError
from coverslip.explain.core_picture import core_picture
from coverslip.features.options import FeatureOptions
from coverslip.files import write_csv
from coverslip.fingerprints import stamp
from coverslip.jobs import in_threads
from coverslip.microarrays.cores import Core, cut_out, read_cores, write_cores
from coverslip.microarrays.layout import Layout, read_layout
from coverslip.microarrays.survey import Survey
from coverslip.progress import Reporter
from coverslip.slides.discovery import by_name, find_files
from coverslip.slides.names import slide_name
from coverslip.slides.opening import open_slide, resolution
from coverslip.slides.outcomes import (
    UNREADABLE,
    Outcome,
    Status,
    failure,
    read_outcomes,
    write_outcomes,
)
from coverslip.slides.pyramid import save_pyramid
from coverslip.slides.walking import Inputs
from coverslip.units import AnyPath
from coverslip.wording import counted, listing
from coverslip.workflows.output_folder import OutputFolder
from coverslip.workflows.results import SlideResults
from coverslip.workflows.roster import Roster

_FILES = ("cores.csv", "patients.csv", "slides.csv", "pictures", "cores")
_SHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
_JPEG_QUALITY = 95
_UNORIENTED = (
    "It fits its layout in more than one way. Check a core that you know in its picture. If that "
    "has the right patient, add --turn 0. If not, add the --turn or --mirror that makes it so."
)


@dataclass(frozen=True, repr=False)
class Cores(SlideResults):
    """A finished `cores`. A slide whose layout is in doubt is among the failed."""

    folder: Path
    cores: list[Core]
    patients: dict[str, str]
    """By the name of a core, where a layout gave one."""
    doubts: dict[str, list[str]]
    """By slide."""


def cores(
    slides: Inputs,
    *,
    out: AnyPath,
    layout: AnyPath | None = None,
    positions: AnyPath | None = None,
    turn: int | None = None,
    mirror: bool = False,
    mpp: float | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> Cores:
    """Find each slide's cores, number them, and save each as a slide in `out`/cores.

    `layout` is a sheet of patients, or a folder with one named for each slide. `positions` is a
    corrected cores.csv, whose slides are then not searched.
    """
    if turn not in {None, 0, 90, 180, 270}:
        raise InputError(f"--turn takes 0, 90, 180 or 270, not {turn}.")
    mpp, encoding = FeatureOptions.from_arguments({"mpp": mpp}).mpp, encoding or "utf-8"
    roster = Roster.of_slides(slides, Reporter(quiet=quiet))
    layouts = _layouts(Path(layout), list(roster.files), encoding, sheet) if layout else {}
    given = read_cores(Path(positions), encoding) if positions else {}
    if unknown := set(given) - {name.casefold() for name in roster.files}:
        raise InputError(f"{positions} names {listing(sorted(unknown))}, not among these slides.")
    replaces = overwrite or _nothing_to_lose(Path(out), positions)
    folder = OutputFolder(Path(out), "cores", uuid.uuid4().hex, _FILES, overwrite=replaces)

    def survey(name: str) -> Survey:
        with open_slide(roster.files[name]) as slide:
            if checked := given.get(name.casefold()):
                return Survey.given(slide, sorted(core._replace(slide=name) for core in checked))
            return Survey.of(name, slide, layouts.get(name), turn, mirror=mirror)

    surveys = roster.try_each("Finding cores", survey)
    with folder.publishing() as draft:
        outcomes = [
            _write(name, found, layouts.get(name), roster, draft, mpp)
            for name, found in surveys.items()
        ]
        roster.record(outcomes, must_leave_some=False)
        patients = {
            core.name: patient
            for name in roster.remaining
            for core in surveys[name].cores
            if (patient := layouts.get(name, {}).get((core.row, core.column)))
        }
        found = [core for of_slide in surveys.values() for core in of_slide.cores]
        _write_tables(draft, found, patients, roster.outcomes)
    doubts = {name: of.doubts for name, of in surveys.items() if of.doubts}
    return Cores(roster.outcomes, folder.path, found, patients, doubts)


def _nothing_to_lose(out: Path, positions: AnyPath | None) -> bool:
    """Its cores.csv, which may be corrected by hand, is given back or only awaited a --turn."""
    if positions and Path(positions).resolve() == (out / "cores.csv").resolve():
        return True
    with suppress(OSError, InputError):
        awaited = {outcome.reason for outcome in read_outcomes(out / "slides.csv")} == {_UNORIENTED}
        return awaited and stamp(out / "cores.csv")[1] <= stamp(out / "slides.csv")[1]
    return False


def _layouts(
    path: Path, slides: Sequence[str], encoding: str, sheet: str | None
) -> dict[str, Layout]:
    if not path.is_dir():
        if len(slides) > 1:
            raise InputError(
                "One layout could give another array's patients to a slide. Give --layout a folder "
                f"with a sheet named for each slide, such as {slides[0]}.csv."
            )
        return {slides[0]: read_layout(path, encoding=encoding, sheet=sheet)}
    files = by_name(
        [(slide_name(f.stem).casefold(), f) for f in find_files([path], _SHEET_SUFFIXES)]
    )
    if lacking := [name for name in slides if name.casefold() not in files]:
        raise InputError(f"{path} has no sheet for {listing(lacking)}. Name one for each slide.")
    return {n: read_layout(files[n.casefold()], encoding=encoding, sheet=sheet) for n in slides}


def _write(
    name: str, survey: Survey, layout: Layout | None, roster: Roster, draft: Path, mpp: float | None
) -> Outcome:
    """One slide's picture and, unless they could get the wrong patients, its cores."""
    path, reporter = roster.files[name], roster.reporter
    (draft / "pictures").mkdir(exist_ok=True)
    patients = {} if survey.doubts else layout or {}
    picture = core_picture(
        survey.overview, survey.downsample, survey.cores, survey.astray, patients
    )
    picture.save(draft / "pictures" / f"{name}.jpg", quality=85)
    reporter.say(f"{name}: {counted(len(survey.cores), 'core')}.")
    doubts = " ".join(
        [
            "The grid is in doubt.",
            *survey.doubts,
            "Check its picture, correct cores.csv, and give that back with --positions.",
        ]
    )
    if survey.doubts and layout:
        return failure(name, path, SlideError(doubts))
    if survey.doubts:
        reporter.warn(f"{name}: {doubts}")
    elif survey.unoriented:
        return failure(name, path, SlideError(_UNORIENTED))
    try:
        used_mpp = _save_cores(path, survey.cores, draft / "cores", mpp, reporter)
    except UNREADABLE as error:
        return failure(name, path, error)
    reason = doubts if survey.doubts else ""
    return Outcome(slide=name, status=Status.USED, reason=reason, mpp=used_mpp, file=str(path))


def _save_cores(
    path: Path, found: Sequence[Core], folder: Path, fallback_mpp: float | None, reporter: Reporter
) -> float | None:
    """Two cores in one place would share a name, so neither is saved."""
    names, mpp = Counter(core.name for core in found), None
    single = [core for core in found if names[core.name] == 1]
    with (
        open_slide(path) as slide,
        reporter.bar("Cutting", len(single), "cores", lasting=False) as bar,
    ):
        with suppress(SlideError):
            mpp = resolution(slide.header, listed=None, fallback=fallback_mpp)

        def save(core: Core) -> None:
            pixels = cut_out(slide, core, found)
            save_pyramid(folder / f"{core.name}.tif", pixels, mpp, "A core", _JPEG_QUALITY)

        for _ in in_threads(save, single, backlog=1):
            bar.advance()
    return mpp


def _write_tables(
    draft: Path, found: Sequence[Core], patients: Mapping[str, str], outcomes: Sequence[Outcome]
) -> None:
    write_cores(draft / "cores.csv", found)
    write_outcomes(draft / "slides.csv", outcomes)
    if rows := [(c.name, patients[c.name], c.slide) for c in found if c.name in patients]:
        write_csv(draft / "patients.csv", ("slide", "patient", "array"), rows)
