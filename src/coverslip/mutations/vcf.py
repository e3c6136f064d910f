"""Reading a VCF file that VEP or SnpEff has annotated."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Self

import pandas as pd

from coverslip.cohort.tcga import barcode
from coverslip.errors import InputError
from coverslip.mutations.calls import (
    FREQUENCY_NAMES,
    Calls,
    FileOptions,
    allele_code,
    highest_frequency,
    plain_chromosome,
)
from coverslip.wording import listing

_FIRST_SAMPLE, _RECORDS_AT_ONCE = 9, 20_000
_COLUMNS = (
    "sample",
    "chromosome",
    "position",
    "reference",
    "alternative",
    "effect",
    "germline_frequency",
)


@dataclass(frozen=True)
class _Header:
    """Where a file keeps its annotations and its samples."""

    key: str
    """CSQ for VEP, or ANN for SnpEff."""
    fields: list[str]
    tumours: dict[str, int | None]
    """Each one's column, unless the file has none for samples."""
    normals: list[int]
    width: int
    has_frequency: bool

    @classmethod
    def read(cls, file: IO[str], path: Path, options: FileOptions, listed: Collection[str]) -> Self:
        lines = []
        while (line := file.readline()).startswith("##"):
            lines.append(line)
        meta, names = "".join(lines), line.rstrip("\n").split("\t")
        annotation = re.search(
            r"^##INFO=<ID=(CSQ|ANN),.*?(?:Format|annotations): *'?([^\"']*)", meta, re.MULTILINE
        )
        if names[0] != "#CHROM":
            raise InputError(f"{path} has no #CHROM line after its header. It may be cut short.")
        if not annotation:
            raise InputError(
                f"{path} does not say what its calls do to a protein. Annotate it with VEP or "
                "SnpEff."
            )
        real_names = dict(re.findall(r"^##SAMPLE=<ID=([^,>]+),NAME=([^,>]+)", meta, re.MULTILINE))
        samples = {
            real_names.get(name, name): at for at, name in enumerate(names) if at >= _FIRST_SAMPLE
        }
        declared = re.findall(r"^##tumou?r_sample=(.+)", meta, re.MULTILINE)
        tumours = _tumours(samples, names, declared, listed, path)
        fields = [name.strip().casefold() for name in annotation[2].split("|")]
        info = re.findall(r"^##INFO=<ID=([^,]+)", meta, re.MULTILINE)
        return cls(
            annotation[1],
            fields,
            {options.sample_name(name, path): samples.get(name) for name in tumours},
            [column for name, column in samples.items() if name not in tumours],
            len(names),
            has_frequency=not {*fields, *map(str.casefold, info)}.isdisjoint(FREQUENCY_NAMES),
        )


def _tumours(
    samples: dict[str, int],
    names: list[str],
    declared: list[str],
    listed: Collection[str],
    path: Path,
) -> list[str]:
    """By the header, else the user's list, else their names. Their order says nothing."""
    if len(samples) < 2:
        return list(samples) or declared or ["TUMOR"]
    guesses = (
        [name for name in samples if name in declared],
        [name for name in samples if name in listed],
        [name for name, at in samples.items() if re.search(r"tumou?r", names[at], re.IGNORECASE)],
        [name for name in samples if barcode(name).patient and barcode(name).is_tumour],
    )
    if tumours := next(filter(None, guesses), None):
        return tumours
    raise InputError(
        f"{path} does not say which of {listing(samples)} is the tumour. List the tumours with "
        "--samples."
    )


def read_vcf(
    file: IO[str], path: Path, options: FileOptions, listed: Collection[str]
) -> Iterator[Calls]:
    """The calls of each tumour that no normal shares. `listed` names samples that are tumours."""
    header = _Header.read(file, path, options, listed)
    if not (header.normals or header.has_frequency or options.somatic):
        raise InputError(
            f"{path} has no matched normal and no population frequencies, so germline calls would "
            "count as mutations. Annotate it with gnomAD's or, if they have been taken out, add "
            "--somatic."
        )
    samples = dict.fromkeys(header.tumours, True)
    while True:
        lines = list(islice(file, _RECORDS_AT_ONCE))
        rows: list[tuple[object, ...]] = []
        failed = 0
        for cells in (line.rstrip("\n").split("\t") for line in lines if line.strip()):
            if len(cells) < header.width or not cells[1].isdecimal():
                raise InputError(
                    f"{path} has a broken record at {' '.join(cells[:2])[:40]}. It may be cut "
                    "short."
                )
            if cells[6].upper() in {"PASS", "."}:
                rows += _record(cells, header)
            else:
                failed += 1
        table = pd.DataFrame(rows, columns=_COLUMNS).astype(
            dict.fromkeys(("sample", "chromosome", "effect"), "category")
        )
        yield Calls(
            samples, table.astype({"position": "int64", "germline_frequency": "float64"}), failed
        )
        if len(lines) < _RECORDS_AT_ONCE:
            return


def _record(cells: list[str], header: _Header) -> Iterator[tuple[object, ...]]:
    reference, alternatives = cells[3], cells[4].split(",")
    info = {
        key.casefold(): value
        for key, _, value in (part.partition("=") for part in cells[7].split(";"))
    }
    annotations = [
        dict(zip(header.fields, one.split("|"), strict=False))
        for one in info.get(header.key.casefold(), "").split(",")
    ]
    for index, alternative in enumerate(alternatives, start=1):
        if alternative in {"*", "."} or any(
            _carries(cells, normal, index) for normal in header.normals
        ):
            continue
        own = _of_allele(annotations, index, [reference, *alternatives])
        preferred = (
            [one for one in own if one.get("pick") == "1"]
            or [one for one in own if one.get("canonical") == "YES"]
            or own
        )
        effect = "&".join(one.get("consequence") or one.get("annotation", "") for one in preferred)
        stated = (part.get(name, "") for name in FREQUENCY_NAMES for part in (*own[:1], info))
        frequency = highest_frequency("" if header.normals else next(filter(None, stated), ""))
        place = (
            plain_chromosome(cells[0]),
            int(cells[1]),
            allele_code(reference),
            allele_code(alternative),
        )
        for sample, column in header.tumours.items():
            carried = _carries(cells, column, index)
            if carried or (carried is None and len(header.tumours) == 1):
                yield sample, *place, effect, frequency


def _carries(cells: list[str], column: int | None, allele: int) -> bool | None:
    """None where the caller gives no genotype."""
    if column is None or not cells[8].startswith("GT"):
        return None
    genotype = set(re.split(r"[/|]", cells[column].partition(":")[0])) - {"."}
    return str(allele) in genotype if genotype else None


def _of_allele(
    annotations: list[dict[str, str]], index: int, alleles: list[str]
) -> list[dict[str, str]]:
    """VEP drops the first base where all alleles of an indel share it. SnpEff does not."""
    if len(alleles) == 2:
        return annotations
    if "allele_num" in annotations[0]:
        return [one for one in annotations if one["allele_num"] == str(index)]
    trimmed = (
        "consequence" in annotations[0]
        and len({allele[0] for allele in alleles}) == 1
        and len(set(map(len, alleles))) > 1
    )
    name = (alleles[index][1:] or "-") if trimmed else alleles[index]
    return [one for one in annotations if one.get("allele") == name]
