"""What a TCGA barcode says of a patient, a sample and a slide."""

import re
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple, TypeAlias

SlideKind: TypeAlias = Literal["diagnostic", "frozen"]
_BARCODE = re.compile(
    r"(TCGA-\w{2}-\w{4})(?![a-z\d])(?:-(\d\d)[a-z]?(?:-\w{2,3}-(DX|TS|BS|MS))?)?", re.IGNORECASE
)
# A solid tumour, and the blood and the marrow of a blood cancer.
_PRIMARY = {1, 3, 9}
_FIRST_NOT_TUMOUR = 10


class Barcode(NamedTuple):
    """Other ids have no patient, and count as primary tumours."""

    patient: str = ""
    sample_type: int = 1
    slide_kind: SlideKind | None = None

    @property
    def site(self) -> str:
        """The code of the tissue's source. A hospital has a different one in each study."""
        return self.patient[5:7]

    @property
    def is_tumour(self) -> bool:
        """Types from 10 are normal tissue and controls."""
        return self.sample_type < _FIRST_NOT_TUMOUR

    @property
    def is_primary(self) -> bool:
        """Not a recurrence or a metastasis."""
        return self.sample_type in _PRIMARY


def barcode(name: str) -> Barcode:
    """Read the barcode that starts a name."""
    if not (found := _BARCODE.match(name)):
        return Barcode()
    patient, sample_type, slide = found.groups()
    kind: SlideKind = "diagnostic" if (slide or "").upper() == "DX" else "frozen"
    return Barcode(patient.upper(), int(sample_type or 1), kind if slide else None)


def usual_kind(slides: Collection[str]) -> SlideKind:
    """Diagnostic, unless frozen slides cover more than twice as many patients."""
    barcodes = [barcode(slide) for slide in slides]
    diagnostic, frozen = (
        len({one.patient for one in barcodes if one.slide_kind == kind})
        for kind in ("diagnostic", "frozen")
    )
    return "frozen" if frozen > 2 * diagnostic else "diagnostic"


def are_site_codes(sites: Mapping[str, str]) -> bool:
    """Whether the sites, by patient, are only the codes in the barcodes."""
    return all(site.zfill(2).upper() == barcode(name).site for name, site in sites.items() if site)
