"""What the readers of MAF and VCF files give, and how such a file is opened."""

import gzip
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

import pandas as pd
from pydantic import Field

from coverslip.errors import InputError
from coverslip.settings import Record

SUFFIXES = (".maf", ".maf.gz", ".vcf", ".vcf.gz", ".vcf.bgz", "data_mutations.txt")
FREQUENCY_NAMES = ("gnomad_af", "gnomade_af", "gnomadg_af", "exac_af", "1000g_af", "max_af")
_PLACEHOLDER = re.compile(
    r"tumou?r|normal|sample\d?|unknown|_*unknown_*|none|na|\.|", re.IGNORECASE
)


@dataclass(frozen=True)
class Calls:
    """Part of a file. `rows` has the calls that passed the caller's filters, in these columns.

    sample, chromosome and effect are categories; position, reference and alternative are numbers.
    germline_frequency is the population's, for calls without a matched normal, and otherwise NaN.
    """

    samples: dict[str, bool]
    """Each tumour sample, even one without calls, and whether germline calls can be told apart."""
    rows: pd.DataFrame
    failed: int
    """The calls that did not pass."""


class FileOptions(Record):
    """How to read mutation files."""

    encoding: str = "utf-8"
    sample_from: Literal["file", "folder"] | None = None
    """What names a sample that its file calls only TUMOR."""
    max_frequency: float = Field(0.001, ge=0, le=1)
    """Without a matched normal, a call that is commoner than this in the population is germline."""
    somatic: bool = False
    """Whether a file with no normal and no frequencies is free of germline calls."""

    def sample_name(self, written: str, path: Path) -> str:
        """A real id, so that different patients' files never merge under a placeholder."""
        if not is_placeholder(written):
            return written
        if not self.sample_from:
            raise InputError(
                f"{path} calls its tumour '{written}', which does not say whose it is. Add "
                "--sample-from file or --sample-from folder, whichever is named for the sample."
            )
        stem = re.sub(r"(\.(maf|vcf|b?gz|txt|tsv|csv))+$", "", path.name, flags=re.IGNORECASE)
        return stem if self.sample_from == "file" else path.resolve().parent.name

    @contextmanager
    def open(self, path: Path) -> Iterator[IO[str]]:
        """A file as text. What goes wrong while it is read becomes a plain error."""
        opener = gzip.open if path.suffix.lower() in {".gz", ".bgz"} else open
        encoding = "utf-8-sig" if self.encoding.lower() in {"utf-8", "utf8"} else self.encoding
        try:
            with opener(path, "rt", encoding=encoding) as file:
                yield file
        except (UnicodeError, LookupError) as error:
            raise InputError(
                f"{path} cannot be read as {self.encoding} text. Name its encoding with "
                "--encoding, or save it as tab-separated UTF-8."
            ) from error
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{path} is not a whole gzip file. Download it again.") from error


def is_placeholder(name: str) -> bool:
    """Whether a sample's name only says what kind it is."""
    return bool(_PLACEHOLDER.fullmatch(name))


def plain_chromosome(name: str) -> str:
    """A form in which chr1 and 1, or chrX and 23, are equal."""
    plain = name.strip().upper().removeprefix("CHR")
    return {"23": "X", "24": "Y", "M": "MT"}.get(plain, plain)


def allele_code(allele: str) -> int:
    """A number that tells the alleles at one position apart."""
    return zlib.crc32(allele.upper().encode())


def highest_frequency(text: str) -> float:
    """Of those in a cell, or NaN. A lone 0,25 has a decimal comma."""
    text = unicodedata.normalize("NFKC", text)
    if re.fullmatch(r"\d,\d+(?:[eE]-?\d+)?", text):
        text = text.replace(",", ".")
    return max(map(float, re.findall(r"\d*\.?\d+(?:[eE]-?\d+)?", text)), default=float("nan"))
