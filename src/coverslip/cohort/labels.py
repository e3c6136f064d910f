"""A table's rows as slide, patient, label and resolution, free of contradictions."""

import re
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from coverslip.cohort.cells import is_missing, number, plain_label, usual_spellings
from coverslip.cohort.tables import Row, Table, column_key, read_table
from coverslip.errors import InputError
from coverslip.settings import Record
from coverslip.slides.names import slide_name
from coverslip.slides.opening import COARSEST_MPP, FINEST_MPP

# In order of preference: the GDC's `case_id` is a UUID, and its barcode is in the columns before.
SLIDE_COLUMNS = (
    *("slide", "slide_id", "slide_name", "filename", "file", "slide_submitter_id"),
    *("image", "image_id", "wsi"),
)
PATIENT_COLUMNS = (
    *("patient", "patient_id", "case_submitter_id", "cases.submitter_id", "bcr_patient_barcode"),
    *("case_id", "case", "subject", "subject_id"),
)
_TCGA_PATIENT = re.compile(r"TCGA-\w{2}-\w{4}(?![a-z\d])", re.IGNORECASE)


class TableOptions(Record):
    """How to read a label table. Columns that are not named are found by their usual names."""

    slide_column: str | None = None
    patient_column: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None


@dataclass(frozen=True)
class LabelRow:
    """One row. Missing text is empty."""

    number: int
    slide: str
    patient: str
    label: str
    mpp: float | None


@dataclass(frozen=True)
class Labels:
    """A label table's rows, and which columns it turned out to have."""

    path: Path
    rows: list[LabelRow]
    names_slides: bool
    has_target: bool


def tcga_patient(slide: str) -> str:
    """The patient in a TCGA barcode, or empty text."""
    barcode = _TCGA_PATIENT.match(slide)
    return barcode[0].upper() if barcode else ""


def read_labels(
    path: Path, options: TableOptions, target: str | None, *, for_training: bool
) -> Labels:
    """Read a table. Only training insists on the target and on each slide's patient."""
    named = [name for name in (target, options.slide_column, options.patient_column) if name]
    expected = [*named, *SLIDE_COLUMNS, *PATIENT_COLUMNS]
    table = read_table(path, expected, encoding=options.encoding, sheet=options.sheet)
    label = None
    if target:
        label = table.require(target, "--target") if for_training else table.find(target)
    slide, patient = _identity_columns(table, options)
    mpp = table.find("mpp")

    rows = [
        LabelRow(
            row.number,
            slide=slide_name(PureWindowsPath(_cell(row, slide)).name),
            patient=_cell(row, patient),
            label=plain_label(_cell(row, label)),
            mpp=_resolution(table, row, mpp),
        )
        for row in table.rows
    ]
    if patient is None:
        rows = [replace(row, patient=tcga_patient(row.slide)) for row in rows]
        if for_training and not any(row.patient for row in rows):
            raise InputError(
                f"{path} does not say which patient each slide is from, and a patient must not be "
                "on both sides of a split. Name the column with --patient-column, or use "
                "--patient-column slide if every slide is from a different patient."
            )
    if patient == slide or (patient is None and not for_training):
        rows = [replace(row, patient=tcga_patient(row.slide) or row.slide) for row in rows]

    patients = usual_spellings(row.patient for row in rows)
    labels = usual_spellings(row.label for row in rows)
    rows = [replace(row, patient=patients[row.patient], label=labels[row.label]) for row in rows]
    return Labels(path, rows, names_slides=slide is not None, has_target=label is not None)


def _identity_columns(table: Table, options: TableOptions) -> tuple[int | None, int | None]:
    if options.slide_column:
        slide: int | None = table.require(options.slide_column, "--slide-column")
    else:
        slide = table.find(*SLIDE_COLUMNS)
    if not options.patient_column:
        patient = table.find(*PATIENT_COLUMNS)
    elif column_key(options.patient_column) == "slide" and slide is not None:
        patient = slide
    else:
        patient = table.require(options.patient_column, "--patient-column")
    if slide is None and patient is None:
        raise InputError(
            f"{table.path} has no column that names slides or patients. Give --slide-column or "
            f"--patient-column one of: {table.column_names}."
        )
    return slide, patient


def _cell(row: Row, column: int | None) -> str:
    return "" if column is None or is_missing(row.cells[column]) else row.cells[column]


def _resolution(table: Table, row: Row, column: int | None) -> float | None:
    if not (text := _cell(row, column)):
        return None
    mpp = number(text)
    if mpp is None or not FINEST_MPP <= mpp <= COARSEST_MPP:
        raise InputError(
            f"Row {row.number} of {table.path} has mpp '{text}'. It must be microns per pixel, "
            f"from {FINEST_MPP:g} to {COARSEST_MPP:g}: 20x is 0.5."
        )
    return mpp
