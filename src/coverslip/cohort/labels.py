"""Reading a label table into rows that are free of contradictions."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from coverslip.cohort.cells import label_key, usual_spellings
from coverslip.cohort.columns import TableOptions, slide_in
from coverslip.cohort.fact_columns import with_facts
from coverslip.cohort.frames import Frame, GivenTable, table_source
from coverslip.cohort.numbers import numbers
from coverslip.cohort.question import Question
from coverslip.cohort.rows import LabelRow, refuse_contradictions
from coverslip.cohort.shaping import shape
from coverslip.cohort.tables import Table
from coverslip.cohort.tcga import barcode
from coverslip.cohort.values import values_in
from coverslip.errors import InputError
from coverslip.slides.opening import COARSEST_MPP, FINEST_MPP
from coverslip.wording import listing


@dataclass(frozen=True)
class Labels:
    """A label table's rows, and which columns it turned out to have."""

    path: Path | Frame
    rows: list[LabelRow]
    names_slides: bool
    has_target: bool
    absent_classes: list[str] = field(default_factory=list)
    """Those that were to be left out, and that no row has."""


def read_labels(
    given: GivenTable, options: TableOptions, question: Question | None, *, for_training: bool
) -> Labels:
    """Read a table. Only training insists on the target and on each slide's patient."""
    path = table_source(given)
    table = options.open(path, [question.target, question.time_column] if question else [])
    per = question.per if question else "patient"
    if question and not for_training and table.find(question.target) is None:
        question = None
    target = table.require(question.target, "--target") if question else None
    slide, patient = options.identity_columns(table)
    slides = [slide_in(row, slide) for row in table.rows]
    patients = [row.text(patient) for row in table.rows]
    if patient is None and for_training:
        patients = [barcode(name).patient for name in slides]
        if not any(patients):
            raise InputError(
                f"{path} does not say which patient each slide is from, and a patient must not be "
                "on both sides of a split. Name the column with --patient-column, or use "
                "--patient-column slide if every slide is from a different patient."
            )
    elif patient in {slide, None}:
        patients = slides
    # A sample's barcode stands for its patient, or one patient could be in two folds.
    patients = [barcode(name).patient or name for name in patients]
    spelling = usual_spellings(patients)
    rows = [
        LabelRow(row.number, name, spelling[owner], mpp=mpp)
        for row, name, owner, mpp in zip(
            table.rows, slides, patients, _resolutions(table), strict=True
        )
    ]
    key = "patient" if slide is None else "slide"
    refuse_contradictions(path, rows, key, "patient", "mpp")
    if not for_training:
        present = tuple(name for name in options.covariate if table.find(name) is not None)
        options = options.model_copy(update={"covariate": present})
    time = table.find(question.time_column) if question and question.time_column else None
    rows = with_facts(
        rows, table, options, unit=per if slide is not None else "patient", outcome={target, time}
    )
    if question is None or target is None:
        return Labels(path, rows, names_slides=slide is not None, has_target=False)

    as_numbers = bool(question.cut) or question.task == "regression"
    values = zip(
        rows, values_in(table, target, as_numbers=as_numbers), _times(table, question), strict=True
    )
    rows = [replace(row, label=label, time=time) for row, label, time in values]
    for unit in dict.fromkeys((question.per, key)):
        refuse_contradictions(path, rows, unit, "label", "time")
    absent = _absent_classes(rows, question) if for_training else []
    return Labels(
        path, shape(rows, question), slide is not None, has_target=True, absent_classes=absent
    )


def _times(table: Table, question: Question) -> list[float | None]:
    if not question.time_column:
        return [None] * len(table.rows)
    times = numbers(table, table.require(question.time_column, "--time-column"))
    for row, time in zip(table.rows, times, strict=True):
        if time is not None and time < 0:
            raise InputError(
                f"Row {row.number} of {table.path} has the time {time:g}, below zero. Correct it, "
                "or empty the cell."
            )
    return times


def _resolutions(table: Table) -> list[float | None]:
    if (column := table.find("mpp")) is None:
        return [None] * len(table.rows)
    values = numbers(table, column)
    for row, mpp in zip(table.rows, values, strict=True):
        if mpp is not None and not FINEST_MPP <= mpp <= COARSEST_MPP:
            raise InputError(
                f"Row {row.number} of {table.path} has mpp '{row.cells[column]}'. It must be "
                f"microns per pixel, from {FINEST_MPP:g} to {COARSEST_MPP:g}: 20x is 0.5."
            )
    return values


def _absent_classes(rows: list[LabelRow], question: Question) -> list[str]:
    """Of those to leave out. One to merge must exist."""
    classes = sorted(
        question.classes_in_order if question.cut else {row.label for row in rows} - {""}
    )
    known = set(map(label_key, classes))
    if missing := [old for old in question.merged_into if old not in known]:
        raise InputError(
            f"There is no class '{missing[0]}'. Give --merge some of: {listing(classes, 20)}."
        )
    known |= set(map(label_key, question.merged_into.values()))
    return [name for name in question.leave_out if label_key(name) not in known]
