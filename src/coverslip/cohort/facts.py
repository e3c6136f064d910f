"""What a table says of a case beside its label."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self


@dataclass(frozen=True)
class Facts:
    """Missing text is empty."""

    sites: tuple[str, ...] = ()
    fold: str = ""
    covariates: Mapping[str, str] = field(default_factory=dict)
    subgroups: Mapping[str, str] = field(default_factory=dict)

    @property
    def site(self) -> str:
        """Slides from two sites make a site of their own."""
        return _all_of(self.sites)

    @classmethod
    def joined(cls, rows: Sequence[Self]) -> Self:
        """Of a case with several rows, which may fill each other's gaps."""
        return cls(
            tuple(sorted({site for row in rows for site in row.sites})),
            _all_of(row.fold for row in rows),
            _by_column([row.covariates for row in rows]),
            _by_column([row.subgroups for row in rows]),
        )


def _by_column(rows: Sequence[Mapping[str, str]]) -> dict[str, str]:
    return {name: _all_of(row.get(name, "") for row in rows) for name in max(rows, key=len)}


def _all_of(cells: Iterable[str]) -> str:
    return " + ".join(sorted(set(cells) - {""}))
