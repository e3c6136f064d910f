"""The sequenced regions of a BED file."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from coverslip.errors import InputError
from coverslip.mutations.calls import FileOptions, plain_chromosome
from coverslip.units import Integers, Mask


@dataclass(frozen=True)
class Regions:
    """For each chromosome, the rising starts and ends of regions that do not overlap."""

    edges: dict[str, Integers]

    @classmethod
    def read(cls, path: Path, options: FileOptions) -> Self:
        """Overlapping regions are joined, so that no base counts twice."""
        spans = defaultdict(list)
        with options.open(path) as file:
            for number, cells in enumerate(map(str.split, file), start=1):
                if not cells or cells[0].startswith(("#", "track", "browser")):
                    continue
                if (
                    len(cells) > 2
                    and (cells[1] + cells[2]).isdecimal()
                    and int(cells[1]) <= int(cells[2])
                ):
                    spans[plain_chromosome(cells[0])].append((int(cells[1]), int(cells[2])))
                elif spans:
                    raise InputError(f"Line {number} of {path} is not a chromosome, start and end.")
        regions = cls({name: _joined(of_chromosome) for name, of_chromosome in spans.items()})
        if not regions.megabases:
            raise InputError(f"{path} has no line of a chromosome, start and end, as BED files do.")
        return regions

    @property
    def megabases(self) -> float:
        """Their whole length."""
        return sum(int(np.diff(edges)[::2].sum()) for edges in self.edges.values()) / 1e6

    def hold(self, calls: pd.DataFrame) -> Mask:
        """Which calls start inside. BED counts from 0, and calls from 1."""
        inside = np.zeros(len(calls), bool)
        for name in calls.chromosome.cat.categories.intersection(list(self.edges)):
            here = (calls.chromosome == name).to_numpy()
            inside[here] = np.searchsorted(self.edges[name], calls.position.to_numpy()[here]) % 2
        return inside


def _joined(spans: list[tuple[int, int]]) -> Integers:
    edges: list[int] = []
    for start, end in sorted(spans):
        if edges and start <= edges[-1]:
            edges[-1] = max(edges[-1], end)
        else:
            edges += [start, end]
    return np.array(edges)
