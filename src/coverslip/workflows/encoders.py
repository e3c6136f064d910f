"""`encoders`: the table of encoders, and fetching some for offline use."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from coverslip.progress import Reporter
from coverslip.tile_encoders.table import ENCODERS, EncoderRow

_HEADER = ("name", "trained on", "width", "parameters", "access", "licence")


@dataclass(frozen=True, repr=False)
class Encoders:
    """A finished `encoders`."""

    rows: list[EncoderRow]
    folders: list[Path]
    """After a fetch, the caches that an offline computer needs."""

    def __repr__(self) -> str:
        """The table."""
        lines = [_HEADER, *map(_cells, self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


def encoders(*, fetch: str | Sequence[str] = (), quiet: bool = False) -> Encoders:
    """List the encoders. Those named in `fetch` are downloaded and prepared for this computer."""
    names = [fetch] if isinstance(fetch, str) else fetch
    return Encoders(list(ENCODERS.values()), _fetch(names, Reporter(quiet=quiet)) if names else [])


def _cells(row: EncoderRow) -> tuple[str, ...]:
    size, access = f"{row.million_parameters:,} M", "gated" if row.gated else "open"
    return row.spec.name, row.trained_on, f"{row.spec.width:,}", size, access, row.licence


def _fetch(names: Sequence[str], reporter: Reporter) -> list[Path]:
    from coverslip.tile_encoders.devices import choose_device
    from coverslip.tile_encoders.lookup import find_encoder
    from coverslip.tile_encoders.precision import quick_precisions
    from coverslip.tile_encoders.stored import StoredEncoder, cache_folder
    from coverslip.tile_encoders.weights import fetch_weights

    folders = []
    for origin in [find_encoder(name) for name in names]:
        if not origin.weights:
            # A repository's folder holds snapshots/REVISION/FILE.
            folders.append(fetch_weights(origin.spec).parents[2])
        for precision in (*quick_precisions(choose_device("auto")), "float32"):
            StoredEncoder.prepare(origin, precision, reporter)
    return [*folders, cache_folder()]
