"""Finding the columns that name slides and patients, choosing rows, and joining a slide table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal, TypeAlias

from pydantic import AfterValidator

from coverslip.cohort.cells import label_key, usual_spellings
from coverslip.cohort.frames import Frame
from coverslip.cohort.rows import LabelRow, refuse_contradictions
from coverslip.cohort.tables import Row, Table, column_key, read_table
from coverslip.cohort.tcga import SlideKind, barcode
from coverslip.errors import InputError
from coverslip.settings import OneOrMore, Record
from coverslip.slides.names import slide_name
from coverslip.wording import listing

# In order of preference: the GDC's `case_id` is a UUID, and its barcode is in the columns before.
SLIDE_COLUMNS = (
    *("slide", "slide_id", "slide_name", "filename", "file", "slide_submitter_id"),
    *("image", "image_id", "wsi", "切片", "切片号", "切片编号", "文件名"),
)
PATIENT_COLUMNS = (
    *("patient", "patient_id", "case_submitter_id", "cases.submitter_id", "bcr_patient_barcode"),
    *("case_id", "case", "subject", "subject_id", "患者", "患者编号", "病人", "病例", "病例号"),
)


Columns: TypeAlias = Annotated[
    OneOrMore[str], AfterValidator(lambda names: tuple({column_key(n): n for n in names}.values()))
]


class TableOptions(Record):
    """How to read a label table. Columns that are not named are found by their usual names."""

    slide_column: str | None = None
    patient_column: str | None = None
    site_column: str | None = None
    fold_column: str | None = None
    covariate: Columns = ()
    subgroup: Columns = ()
    encoding: str = "utf-8"
    sheet: str | None = None
    slide_table: Path | None = None
    """Says which slides are whose, beside a table of patients."""
    where: OneOrMore[str] = ()
    """Each is COLUMN=VALUE. A row must have one of the values of every column."""
    slide_kind: SlideKind | Literal["auto", "all"] = "auto"
    """Of TCGA slides."""
    keep_normal: bool = False
    """Whether a patient's label also goes to their TCGA slides of normal tissue."""

    def open(self, path: Path | Frame, also_expected: Sequence[str | None]) -> Table:
        """The rows that `where` chooses, joined to any slide table."""
        wanted = self._conditions()
        named = [*also_expected, self.slide_column, self.patient_column, *wanted]
        expected = [*filter(None, named), *SLIDE_COLUMNS, *PATIENT_COLUMNS]
        table = read_table(path, expected, encoding=self.encoding, sheet=self.sheet)
        if self.slide_table:
            table = self._joined(
                table, read_table(self.slide_table, expected, encoding=self.encoding)
            )
        for name, values in wanted.items():
            table = _chosen(table, name, values)
        return table

    def identity_columns(self, table: Table) -> tuple[int | None, int | None]:
        """The columns of slides and of patients. A table must have one of them."""
        slide = self._slide_column_of(table)
        if not self.patient_column:
            patient = table.find(*PATIENT_COLUMNS)
        elif column_key(self.patient_column) == "slide" and slide is not None:
            patient = slide
        else:
            patient = table.require(self.patient_column, "--patient-column")
        if slide is None and patient is None:
            raise InputError(
                f"{table.path} has no column that names slides or patients. Give --slide-column or "
                f"--patient-column one of: {table.column_names}."
            )
        return slide, patient

    def _slide_column_of(self, table: Table) -> int | None:
        if self.slide_column:
            return table.require(self.slide_column, "--slide-column")
        return table.find(*SLIDE_COLUMNS)

    def _conditions(self) -> dict[str, list[str]]:
        names: dict[str, str] = {}
        values = defaultdict(list)
        for condition in self.where:
            name, equals, value = condition.partition("=")
            if not equals:
                raise InputError(f"--where takes COLUMN=VALUE, such as batch=A, not '{condition}'.")
            values[names.setdefault(column_key(name), name.strip())].append(value)
        return values

    def _joined(self, patients: Table, slides: Table) -> Table:
        """A row for each slide of each patient's row. A column in both is the patient's."""
        named = [self.patient_column] if self.patient_column else []
        own, theirs = (table.find(*named, *PATIENT_COLUMNS) for table in (patients, slides))
        slide = self._slide_column_of(slides)
        if own is None:
            raise InputError(
                f"{patients.path} names no patients. Give --patient-column one of: "
                f"{patients.column_names}."
            )
        if slide is None:
            raise InputError(
                f"{slides.path} names no slides. Give --slide-column one of: {slides.column_names}."
            )
        owners = [row.text(theirs) or barcode(slide_in(row, slide)).patient for row in slides.rows]
        spelling = usual_spellings(owners)
        pairs = [
            LabelRow(row.number, slide_in(row, slide), spelling[owner])
            for row, owner in zip(slides.rows, owners, strict=True)
        ]
        refuse_contradictions(slides.path, pairs, "slide", "patient")

        identities = set(map(column_key, [*named, *PATIENT_COLUMNS]))
        taken = identities | set(map(column_key, patients.header))
        added = [
            i for i, name in enumerate(slides.header) if i == slide or column_key(name) not in taken
        ]
        of_patient = defaultdict(list)
        for row, owner in zip(slides.rows, owners, strict=True):
            of_patient[owner.casefold()].append([row.cells[i] for i in added])
        of_patient.pop("", None)
        if not any(row.text(own).casefold() in of_patient for row in patients.rows):
            raise InputError(
                f"{patients.path} and {slides.path} have no patient in common. Check "
                "--patient-column."
            )
        rows = [
            Row(row.number, row.cells + cells)
            for row in patients.rows
            for cells in of_patient.get(row.text(own).casefold(), [[""] * len(added)])
        ]
        slide_names = set(map(column_key, [slides.header[slide], *SLIDE_COLUMNS]))
        header = [
            name if i == own or column_key(name) not in slide_names else ""
            for i, name in enumerate(patients.header)
        ]
        return replace(patients, header=header + [slides.header[i] for i in added], rows=rows)


def slide_in(row: Row, column: int | None) -> str:
    """The slide that a cell names, without any folder or ending."""
    return slide_name(PureWindowsPath(row.text(column)).name)


def _chosen(table: Table, name: str, values: Sequence[str]) -> Table:
    column = table.require(name, "--where")
    present = {label_key(row.cells[column]): row.cells[column] for row in table.rows}
    for value in values:
        if label_key(value) not in present:
            raise InputError(
                f"No row of {table.path} has {name} '{value}'. Give --where one of: "
                f"{listing(sorted(present.values()), 20)}."
            )
    keys = set(map(label_key, values))
    return replace(table, rows=[row for row in table.rows if label_key(row.cells[column]) in keys])
