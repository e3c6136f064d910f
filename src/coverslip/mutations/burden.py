"""From samples' counts to one burden for each patient."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from coverslip.cohort.columns import PATIENT_COLUMNS
from coverslip.cohort.rows import LabelRow, refuse_contradictions
from coverslip.cohort.tables import read_table
from coverslip.cohort.tcga import barcode
from coverslip.errors import InputError
from coverslip.settings import Record

TCGA_MEGABASES = 30.0
_SAMPLE_COLUMNS = ("sample", "sample_id", "tumor_sample_barcode", "样本", "样本编号")


class Thresholds(Record):
    """In mutations per megabase."""

    high: float = Field(10, gt=0)
    low: float = Field(1.1, ge=0)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.low > self.high:
            raise ValueError("--low is above --high")
        return self

    def class_of(self, tmb: float) -> str:
        """High from `high` on, low below `low`, and mid between."""
        return "high" if tmb >= self.high else "low" if tmb < self.low else "mid"


class Burden(NamedTuple):
    """A row of the table."""

    patient: str
    sample: str
    mutations: int
    megabases: float
    tmb: float
    tmb_class: str
    tmb_high: str


def read_sequenced(path: Path, encoding: str) -> dict[str, str]:
    """The patient of each sequenced tumour. A table of patients alone lists them as samples."""
    table = read_table(path, [*_SAMPLE_COLUMNS, *PATIENT_COLUMNS], encoding=encoding)
    patient = table.find(*PATIENT_COLUMNS)
    if (sample := table.find(*_SAMPLE_COLUMNS, *PATIENT_COLUMNS)) is None:
        raise InputError(
            f"{path} has no column 'sample' or 'patient'. It has: {table.column_names}."
        )
    rows = [
        LabelRow(row.number, name, barcode(name).patient or row.text(patient) or name)
        for row in table.rows
        # The GDC's sample sheet has a tumour and its normal in one cell.
        for name in filter(None, row.text(sample).split(", "))
        if barcode(name).is_tumour
    ]
    refuse_contradictions(path, rows, "slide", "patient")
    return {row.slide: row.patient for row in rows}


def patients_of(
    mutations: Mapping[str, int], sequenced: Mapping[str, str] | None
) -> dict[str, str]:
    """Each sample's patient, with the sequenced samples that have no call among them."""
    if sequenced is None:
        return {name: barcode(name).patient or name for name in mutations}
    listed = {name.casefold(): name for name in sequenced}
    patients, without_calls = {}, dict(sequenced)
    for name in mutations:
        # A TCGA aliquot is listed by any start of its barcode.
        lengths = range(len(name), 11, -1) if barcode(name).patient else [len(name)]
        starts = [listed[start] for end in lengths if (start := name[:end].casefold()) in listed]
        if not starts and not barcode(name).patient:
            raise InputError(
                f"The sample '{name}' has calls, but --samples does not list it. Add it, spelt the "
                "same, or a listed sample would be taken to have no mutation."
            )
        patients[name] = barcode(name).patient or sequenced[starts[0]]
        for start in starts:
            without_calls.pop(start, None)
    return patients | without_calls


def choose_samples(mutations: Mapping[str, int], patients: Mapping[str, str]) -> dict[str, str]:
    """Each patient's one sample: a primary tumour if any, then the most mutations, then by name."""
    of_patient = defaultdict(list)
    for name, patient in patients.items():
        if barcode(name).is_tumour:
            of_patient[patient].append(name)
    return {
        patient: min(names, key=lambda n: (not barcode(n).is_primary, -mutations.get(n, 0), n))
        for patient, names in sorted(of_patient.items())
    }


def burden(
    patient: str, sample: str, mutations: int, megabases: float, thresholds: Thresholds
) -> Burden:
    """The class is of the burden as the table shows it, to six places."""
    tmb = round(mutations / megabases, 6)
    level = thresholds.class_of(tmb)
    return Burden(
        patient, sample, mutations, megabases, tmb, level, "high" if level == "high" else "not_high"
    )
