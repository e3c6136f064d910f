"""The inputs of a command, and what has become of each so far."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from coverslip.cohort.columns import TableOptions
from coverslip.cohort.facts import Facts
from coverslip.cohort.frames import GivenTable
from coverslip.cohort.labels import Labels, read_labels
from coverslip.cohort.matching import match
from coverslip.cohort.question import Label
from coverslip.cohort.rows import LabelRow
from coverslip.cohort.tcga import barcode, usual_kind
from coverslip.errors import InputError
from coverslip.isolation import Isolation
from coverslip.jobs import in_threads
from coverslip.progress import Reporter
from coverslip.slides.discovery import as_paths, find_files, find_slides
from coverslip.slides.names import FEATURE_SUFFIXES
from coverslip.slides.outcomes import UNREADABLE, Outcome, Status, failure
from coverslip.slides.source import SlideSource
from coverslip.slides.tiling import Tiling
from coverslip.slides.walking import Inputs
from coverslip.wording import counted, listing

if TYPE_CHECKING:
    from coverslip.slides.annotations import Annotations

Checked = TypeVar("Checked")
_MOST_FAILURES_SHOWN = 10
_NOTABLY_COARSER = 1.1


@dataclass
class Roster:
    """Slides leave the roster when they fail or match no row. The rest go on."""

    files: dict[str, Path]
    """Every input, by slide name."""
    reporter: Reporter
    rows: dict[str, LabelRow] = field(default_factory=dict)
    unmatched_rows: list[str] = field(default_factory=list)
    per_slide: bool = False
    """Whether each slide is a case of its own."""
    annotations: dict[str, "Annotations"] | None = None
    """By slide name, if a folder of them was given."""
    _outcomes: dict[str, Outcome] = field(default_factory=dict)

    @classmethod
    def of_slides(cls, inputs: Inputs, reporter: Reporter) -> Self:
        """The slides under these paths."""
        Isolation.start()
        paths = as_paths(inputs)
        if slides := find_slides(paths):
            return cls(slides, reporter)
        way_out = "Slides end in .svs, .tif, .ndpi, .mrxs, .png, .jpg and the like."
        if find_files(paths, FEATURE_SUFFIXES):
            way_out = "There are feature files, which go straight to `train` or `predict`."
        raise InputError(f"There are no slides in {listing(paths)}. {way_out}")

    @property
    def remaining(self) -> list[str]:
        """The slides that are still in."""
        left = {name for name, outcome in self._outcomes.items() if outcome.status != Status.USED}
        return [name for name in self.files if name not in left]

    @property
    def outcomes(self) -> list[Outcome]:
        """What became of each input, with its patient."""
        patients = {name: row.patient for name, row in self.rows.items()}
        return [
            self._outcomes[name].model_copy(update={"patient": patients.get(name, "")})
            for name in self.files
        ]

    def patient(self, slide: str) -> str:
        """From the table or a TCGA barcode. Otherwise a slide stands for itself."""
        return (slide in self.rows and self.rows[slide].patient) or barcode(slide).patient or slide

    def case(self, slide: str) -> str:
        """The name of the case that a slide belongs to."""
        return slide if self.per_slide else self.patient(slide)

    def slides_by_case(self) -> dict[str, list[str]]:
        """The remaining slides, with cases in an order that the table's order does not change."""
        slides = defaultdict(list)
        for name in self.remaining:
            slides[self.case(name)].append(name)
        return {case: slides[case] for case in sorted(slides, key=str.casefold)}

    def labels(self) -> dict[str, Label]:
        """The label of each remaining case that has one, in order of name."""
        rows = {name: self.rows[name] for name in self.remaining if name in self.rows}
        labels = {
            self.case(name): Label(row.label, row.time)
            for name, row in rows.items()
            if row.patient and row.label
        }
        return dict(sorted(labels.items()))

    def facts(self, *, by_patient: bool = False) -> dict[str, Facts]:
        """Of each remaining case or patient. Where the table has no sites, TCGA barcodes do."""
        rows = {n: self.rows[n].facts if n in self.rows else Facts() for n in self.remaining}
        has_sites, of_owner = any(facts.sites for facts in rows.values()), defaultdict(list)
        for name, facts in rows.items():
            code = "" if has_sites else barcode(self.patient(name)).site
            owner = self.patient(name) if by_patient else self.case(name)
            of_owner[owner].append(replace(facts, sites=(code,)) if code else facts)
        return {owner: Facts.joined(of_slides) for owner, of_slides in sorted(of_owner.items())}

    def match(self, labels: Labels) -> None:
        """Find each slide's row, and say what is left over."""
        matching = match(labels, self.files)
        self.rows = matching.rows
        self.unmatched_rows = [
            f"{row.slide or row.patient} (row {row.number})" for row in matching.rows_without_slide
        ]
        self.reporter.say(
            f"Matched {len(self.rows):,} of {counted(len(self.files), 'slide')} to {labels.path}."
        )
        self._mention("Slides without a row", matching.slides_without_row)
        self._mention("Rows without a slide", self.unmatched_rows)

    def keep_listed(self, table: GivenTable, options: TableOptions) -> None:
        """Leave out the slides that a table does not list. No label is read."""
        self.match(read_labels(table, options, None, for_training=False))
        self.keep_matched(labelled=False)

    def keep_matched(self, *, labelled: bool) -> None:
        """Leave out slides with no row and, if they must be `labelled`, no patient or label."""
        lacking = defaultdict(list)
        for name in self.files:
            if not (row := self.rows.get(name)):
                self._leave_out(
                    name, Status.UNMATCHED, "No row of the table names it, after any --where."
                )
            elif labelled and not (row.patient and row.label):
                lack = row.lack if row.patient else "has no patient"
                self._leave_out(name, Status.LEFT_OUT, f"Row {row.number} {lack}.")
                lacking[lack].append(name)
        for lack, names in lacking.items():
            self._mention(f"Slides whose row {lack}", names)

    def keep_comparable(self, options: TableOptions, *, own_labels: bool) -> None:
        """Of TCGA slides keep one kind and, unless slides have their `own_labels`, only tumour."""
        if not (options.keep_normal or own_labels):
            normal = [name for name in self.remaining if not barcode(name).is_tumour]
            self._leave_out_tcga(normal, "of normal tissue", "--keep-normal")
        kind = usual_kind(self.remaining) if options.slide_kind == "auto" else options.slide_kind
        if kind != "all":
            other = "frozen" if kind == "diagnostic" else "diagnostic"
            of_other = [name for name in self.remaining if barcode(name).slide_kind == other]
            self._leave_out_tcga(of_other, f"{other}, not {kind}", f"--slide-kind {other}")

    def leave_out_copies(self, originals: Mapping[str, str]) -> None:
        """Leave out slides that are the same as another, given by name."""
        for name, original in originals.items():
            self._leave_out(name, Status.LEFT_OUT, f"It is a copy of {original}.")
        self._mention("Left out as copies of another slide of the same patient", list(originals))

    def _leave_out_tcga(self, names: Sequence[str], what: str, option: str) -> None:
        if names and len(names) == len(self.remaining):
            raise InputError(
                f"Every slide is {what}, by its TCGA barcode. To use them, add {option}."
            )
        for name in names:
            self._leave_out(name, Status.LEFT_OUT, f"Its TCGA barcode says that it is {what}.")
        self._mention(f"Left out without {option}: TCGA slides that are {what}", names)

    def _leave_out(self, name: str, status: Status, reason: str) -> None:
        self._outcomes[name] = Outcome(
            slide=name, status=status, reason=reason, file=str(self.files[name])
        )

    def check_slides(self, tilings: Sequence[Tiling], mpp: float | None) -> list[SlideSource]:
        """Open each remaining slide's header, and settle its resolution."""
        if tilings[0].selects and self.annotations is None:
            raise InputError(
                f"Choosing {tilings[0]} needs their folder. Give it with --annotations."
            )

        def check(name: str) -> SlideSource:
            listed = self.rows[name].mpp if name in self.rows else None
            source = SlideSource.read(name, self.files[name], listed_mpp=listed, fallback_mpp=mpp)
            return source.ready_for(tilings, (self.annotations or {}).get(name))

        sources = list(self.try_each("Checking slides", check).values())
        coarse = [one.name for one in sources if one.mpp > _NOTABLY_COARSER * tilings[0].tile_mpp]
        self._mention(f"Slides that are enlarged to reach {tilings[0].magnification:g}x", coarse)
        return sources

    def try_each(self, title: str, step: Callable[[str], Checked]) -> dict[str, Checked]:
        """Do `step` for each remaining slide. Unreadable ones fail, and the rest go on."""

        def attempt(name: str) -> tuple[str, Checked | Exception]:
            try:
                return name, step(name)
            except UNREADABLE as error:
                return name, error

        done, failures = {}, []
        with self.reporter.bar(title, len(self.remaining), "slides", lasting=False) as bar:
            for name, result in in_threads(attempt, self.remaining):
                if isinstance(result, Exception):
                    failures.append(failure(name, self.files[name], result))
                else:
                    done[name] = result
                bar.advance()
        self.record(failures)
        return done

    def record(self, outcomes: Iterable[Outcome], *, must_leave_some: bool = True) -> None:
        """Note outcomes, tell the user of those that are bad, and stop if no slide is left."""
        outcomes = list(outcomes)
        self._outcomes |= {outcome.slide: outcome for outcome in outcomes}
        bad = [outcome for outcome in outcomes if outcome.status != Status.USED]
        if bad and must_leave_some and not self.remaining:
            ((reason, _),) = Counter(outcome.reason for outcome in bad).most_common(1)
            typical = next(outcome for outcome in bad if outcome.reason == reason)
            raise InputError(f"No slide can be used. {typical}")
        for outcome in bad[:_MOST_FAILURES_SHOWN]:
            self.reporter.warn(str(outcome))
        if rest := bad[_MOST_FAILURES_SHOWN:]:
            self.reporter.warn(f"{counted(len(rest), 'more slide')} cannot be used.")

    def _mention(self, title: str, names: Sequence[str]) -> None:
        if names:
            self.reporter.warn(f"{title} ({len(names):,}): {listing(names, 3)}")
