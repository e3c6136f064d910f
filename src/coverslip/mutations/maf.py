"""Reading a MAF file in chunks, and only the columns that a burden needs."""

import csv
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from coverslip.cohort.cells import tidy
from coverslip.cohort.tables import column_key
from coverslip.cohort.tcga import barcode
from coverslip.errors import InputError
from coverslip.jobs import in_threads
from coverslip.mutations.calls import (
    FREQUENCY_NAMES,
    Calls,
    FileOptions,
    allele_code,
    highest_frequency,
    is_placeholder,
    plain_chromosome,
)

_REQUIRED = {
    "sample": "Tumor_Sample_Barcode",
    "effect": "Variant_Classification",
    "chromosome": "Chromosome",
    "position": "Start_Position",
}
_OPTIONAL = {
    "reference": ("Reference_Allele",),
    "alternative": ("Tumor_Seq_Allele2",),
    "filter": ("FILTER",),
    "status": ("Mutation_Status",),
    "normal": ("Matched_Norm_Sample_Barcode",),
    "frequency": FREQUENCY_NAMES,
}
_LINES_SEARCHED_FOR_HEADER, _CELLS_AT_ONCE = 5000, 4_000_000
_PASSING, _NOT_SOMATIC = {"pass", ".", "", "na"}, {"germline", "wildtype"}


def read_maf(file: IO[str], path: Path, options: FileOptions) -> Iterator[Calls]:
    """The calls of a file, which may be several MAFs one after another."""
    separator, line = _find_header(file, path)
    header = [_text(cell) for cell in line.split(separator)]
    keys = [column_key(name) for name in header]
    columns = {}
    for role, name in _REQUIRED.items():
        if column_key(name) not in keys:
            raise InputError(f"{path} has no column '{name}', which a MAF needs.")
        columns[keys.index(column_key(name))] = role
    for role, names in _OPTIONAL.items():
        columns |= {
            keys.index(key): role for key in [k for k in map(column_key, names) if k in keys][:1]
        }
    roles = [columns.get(index, str(index)) for index in range(len(header))]
    position_title = header[roles.index("position")]
    try:
        chunks = pd.read_csv(
            file,
            sep=separator,
            names=roles,
            usecols=list(columns.values()),
            index_col=False,
            # Read as categories, a chunk in which every id is a number would turn 007 into 7.
            dtype=dict.fromkeys(columns.values(), "category")
            | {"position": "float64", "sample": "object"},
            keep_default_na=False,
            na_values={"position": ["", position_title, f'"{position_title}"']},
            # Annotations hold stray quotation marks, which would swallow the rows after them.
            quoting=csv.QUOTE_NONE if separator == "\t" and '"' not in line else csv.QUOTE_MINIMAL,
            chunksize=max(1000, _CELLS_AT_ONCE // len(header)),
            low_memory=False,
        )
        yield from in_threads(lambda chunk: _calls(chunk, path, options), chunks, backlog=1)
    except UnicodeError:
        raise
    except ValueError as error:
        raise InputError(
            f"{path} has a row that does not fit its header ({error}). Mend it."
        ) from error


def _find_header(file: IO[str], path: Path) -> tuple[str, str]:
    """The separator and the header's line, past any comments or title."""
    for line in islice(iter(file.readline, ""), _LINES_SEARCHED_FOR_HEADER):
        for separator in "\t,;":
            cells = [_text(cell) for cell in line.split(separator)]
            if len(cells) > 1 and {"tumorsamplebarcode", "hugosymbol"} & set(
                map(column_key, cells)
            ):
                return separator, line
    raise InputError(
        f"{path} is neither a VCF nor a MAF: no line of it names Tumor_Sample_Barcode."
    )


def _text(cell: str) -> str:
    return tidy(tidy(cell).strip('"'))


def _each(
    chunk: pd.DataFrame, role: str, meaning: Callable[[str], object], kind: type
) -> np.ndarray:
    """What each cell means, worked out once for each distinct one. An absent column's are empty."""
    if role not in chunk:
        return np.full(len(chunk), meaning(""), kind)
    codes, cells = pd.factorize(chunk[role])
    return np.array([meaning(_text(cell)) for cell in cells], kind)[codes]


def _renamed(column: "pd.Series[str]", name: Callable[[str], str]) -> "pd.Categorical[str]":
    codes, cells = pd.factorize(column)
    return pd.Categorical([name(_text(cell)) for cell in cells]).take(codes)


def _calls(chunk: pd.DataFrame, path: Path, options: FileOptions) -> Calls:
    # Comments, empty rows and repeated headers have no position and no class.
    no_class = _each(
        chunk, "effect", lambda e: column_key(e) in {"", "variantclassification"}, bool
    )
    chunk = chunk[~(chunk.position.isna() & no_class)]
    if chunk.position.isna().any() or not _each(chunk, "sample", bool, bool).all():
        raise InputError(f"{path} has a call without a position or a sample. It may be cut short.")
    sample = _renamed(chunk["sample"], lambda name: options.sample_name(name, path))
    matched = _each(chunk, "normal", lambda name: not is_placeholder(name), bool)
    matched |= _each(chunk, "sample", lambda name: barcode(name).patient != "", bool)
    reference, alternative = (
        _each(chunk, role, allele_code, int) for role in ("reference", "alternative")
    )
    rows = pd.DataFrame(
        {
            "sample": sample,
            "chromosome": _renamed(chunk.chromosome, plain_chromosome),
            "position": chunk.position.to_numpy("int64"),
            "reference": reference,
            "alternative": alternative,
            "effect": _renamed(chunk.effect, str),
            "germline_frequency": np.where(
                matched, np.nan, _each(chunk, "frequency", highest_frequency, float)
            ),
        }
    )
    kept = _each(chunk, "filter", lambda verdict: verdict.casefold() in _PASSING, bool)
    kept &= _each(chunk, "status", lambda status: status.casefold() not in _NOT_SOMATIC, bool)
    told_apart = (np.bincount(sample.codes, matched) > 0) | (
        "frequency" in chunk or options.somatic
    )
    return Calls(
        dict(zip(sample.categories, told_apart.tolist(), strict=True)),
        rows[kept],
        int((~kept).sum()),
    )
