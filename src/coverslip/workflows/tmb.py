"""`tmb`: mutation files to a label table of tumour mutational burden."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from coverslip.cohort.tcga import barcode
from coverslip.errors import InputError
from coverslip.files import write_csv, write_text
from coverslip.mutations.burden import (
    TCGA_MEGABASES,
    Burden,
    Thresholds,
    burden,
    choose_samples,
    patients_of,
    read_sequenced,
)
from coverslip.mutations.calls import SUFFIXES, FileOptions
from coverslip.mutations.counting import Count
from coverslip.mutations.regions import Regions
from coverslip.progress import Reporter
from coverslip.report.burden_plot import burden_plot
from coverslip.slides.discovery import as_paths, find_files
from coverslip.slides.walking import Inputs
from coverslip.units import AnyPath
from coverslip.wording import counted, listing

_MOST_MEGABASES = 3300
_NAMELESS = "no calls and no sample's name"


@dataclass(frozen=True, repr=False)
class BurdenTable:
    """A finished `tmb`."""

    file: Path
    """Ready for `train`."""
    plot: Path
    samples: Path
    """What became of every sample and every empty file."""
    rows: list[Burden]
    warnings: list[str]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each patient."""
        return pd.DataFrame(self.rows)

    def __repr__(self) -> str:
        """How many patients are in each class."""
        classes = Counter(row.tmb_class for row in self.rows)
        tally = ", ".join(f"{level} {classes[level]:,}" for level in ("high", "mid", "low"))
        return f"{counted(len(self.rows), 'patient')} over {self.rows[0].megabases:g} Mb: {tally}"

    def _repr_html_(self) -> str:
        """The same over the table, in a notebook."""
        return f"<p>{self!r}</p>{self.table.to_html(max_rows=20, index=False)}"


def tmb(
    mutations: Inputs,
    *,
    out: AnyPath,
    mb: float | None = None,
    bed: AnyPath | None = None,
    samples: AnyPath | None = None,
    sample_from: str | None = None,
    high: float | None = None,
    low: float | None = None,
    max_frequency: float | None = None,
    somatic: bool = False,
    encoding: str | None = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> BurdenTable:
    """Count each patient's non-synonymous mutations in MAF or VCF files, or folders of them.

    Arguments are the command's options, and None is an option's default.
    """
    arguments = dict(locals())
    options = FileOptions.from_arguments(arguments)
    thresholds = Thresholds.from_arguments(arguments)
    table, plot, account = _outputs(Path(out), overwrite=overwrite)
    if mb is not None and (bed or not 0 < mb <= _MOST_MEGABASES):
        raise InputError(f"Give either --bed, or --mb as megabases up to {_MOST_MEGABASES:,}.")
    regions = Regions.read(Path(bed), options) if bed else None
    sequenced = read_sequenced(Path(samples), options.encoding) if samples else None
    count, files = Count(options, regions, sequenced or ()), _files(mutations)
    reporter = Reporter(quiet=quiet)
    if sample_from == "file" and len({path.name for path in files}) < len(files):
        raise InputError(
            "Some files have the same name, so it is no sample's. Use --sample-from folder."
        )
    with reporter.bar("Reading mutations", len(files), "files") as bar:
        for path in files:
            count.read(path)
            if path == files[0]:
                # A missing --mb is told now, not after every file has been read.
                _megabases(count.samples, mb, regions)
            bar.advance()

    counts = {name: sample.mutations for name, sample in count.samples.items()}
    patients = patients_of(counts, sequenced)
    if not (chosen := choose_samples(counts, patients)):
        raise InputError(f"{listing(files, 3)} names no tumour sample. List any with --samples.")
    megabases = _megabases(patients, mb, regions)
    rows = [
        burden(patient, name, counts.get(name, 0), megabases, thresholds)
        for patient, name in chosen.items()
    ]
    write_text(plot, burden_plot(rows, thresholds).svg)
    write_csv(
        account,
        ("sample", "patient", "mutations", "status", "files"),
        _account(count, patients, chosen),
    )
    write_csv(table, Burden._fields, rows)

    warnings = list(_warnings(count, rows, listed=sequenced is not None))
    result = BurdenTable(table, plot, account, rows, warnings)
    reporter.say(f"{counted(len(patients), 'sample')} of {result!r}")
    for warning in warnings:
        reporter.warn(warning)
    return result


def _outputs(table: Path, *, overwrite: bool) -> tuple[Path, Path, Path]:
    if table.suffix.lower() != ".csv" or table.is_dir():
        raise InputError("Give --out the name of a table, ending in .csv.")
    paths = (table, table.with_suffix(".svg"), table.with_suffix(".samples.csv"))
    if not overwrite and (taken := [path for path in paths if path.exists()]):
        raise InputError(
            f"{taken[0]} exists. Choose another --out, or add --overwrite to replace it."
        )
    return paths


def _files(inputs: Inputs) -> list[Path]:
    """A file that is named outright is read whatever its ending."""
    paths = as_paths(inputs)
    files = [
        file for path in paths for file in find_files([path], ("",) if path.is_file() else SUFFIXES)
    ]
    if not files:
        raise InputError(f"There are no .maf or .vcf files in {listing(paths)}.")
    return list(dict.fromkeys(files))


def _megabases(samples: Mapping[str, object], mb: float | None, regions: Regions | None) -> float:
    if given := regions.megabases if regions else mb:
        return float(given)
    if other := next((name for name in samples if not barcode(name).patient), None):
        raise InputError(
            f"'{other}' is not a TCGA sample, so how much was sequenced is unknown. Give the "
            "megabases with --mb, or the regions with --bed."
        )
    return TCGA_MEGABASES


def _account(
    count: Count, patients: Mapping[str, str], chosen: Mapping[str, str]
) -> Iterator[tuple[object, ...]]:
    for name, patient in sorted(patients.items()):
        status = "used" if chosen.get(patient) == name else f"{chosen.get(patient)} is used"
        sample = count.samples.get(name)
        files = "; ".join(map(str, sample.files)) if sample else ""
        yield (
            name,
            patient,
            sample.mutations if sample else 0,
            status if barcode(name).is_tumour else "not a tumour",
            files,
        )
    for path in count.nameless_files:
        yield "", "", 0, _NAMELESS, str(path)


def _warnings(count: Count, rows: list[Burden], *, listed: bool) -> Iterator[str]:
    if count.nameless_files and not listed:
        yield (
            f"Files with {_NAMELESS} ({len(count.nameless_files):,}): "
            f"{listing((path.name for path in count.nameless_files), 2)}. If such a sample is a "
            "patient's only one, list the sequenced samples with --samples to give them 0."
        )
    if count.all_failed_files:
        yield f"No call passed the filters in {listing(count.all_failed_files, 3)}."
    if count.unknown_effects:
        terms = (f"{term} ({calls:,})" for term, calls in count.unknown_effects.most_common())
        yield f"Calls with an unknown consequence were not counted: {listing(terms)}."
    unsure = [
        row.sample
        for row in rows
        if (s := count.samples.get(row.sample)) and not s.germline_told_apart
    ]
    if unsure:
        yield (
            f"Without a matched normal or population frequencies, germline calls cannot be told "
            f"apart, and any would raise the burden of {listing(unsure, 3)}."
        )
