"""Counting each sample's non-synonymous calls, once each, over any number of files."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from coverslip.errors import InputError
from coverslip.mutations.calls import Calls, FileOptions
from coverslip.mutations.consequences import changes_protein
from coverslip.mutations.maf import read_maf
from coverslip.mutations.regions import Regions
from coverslip.mutations.vcf import read_vcf
from coverslip.wording import listing

_IDENTITY = ["chromosome", "position", "reference", "alternative"]


@dataclass
class Sample:
    """What the files hold of one tumour sample."""

    files: list[Path] = field(default_factory=list)
    germline_told_apart: bool = True
    from_vcf: bool = False
    _calls: list[np.ndarray] = field(default_factory=list)

    def add(self, calls: np.ndarray) -> None:
        """Note calls, each as a number that is the same wherever it appears."""
        self._calls.append(calls)

    @property
    def mutations(self) -> int:
        """The distinct calls that count."""
        return len(np.unique(np.concatenate(self._calls))) if self._calls else 0


@dataclass
class Count:
    """Reads files into `samples`."""

    options: FileOptions
    regions: Regions | None
    listed: Collection[str]
    samples: dict[str, Sample] = field(default_factory=dict)
    unknown_effects: Counter[str] = field(default_factory=Counter)
    nameless_files: list[Path] = field(default_factory=list)
    """MAFs with a header alone. Their sample had no call, but they do not say whose it is."""
    all_failed_files: list[Path] = field(default_factory=list)

    def read(self, path: Path) -> None:
        """Add a MAF or VCF file."""
        named, passed, failed, unknown_before = False, 0, 0, self.unknown_effects.total()
        with self.options.open(path) as file:
            is_vcf = file.readline().startswith("##fileformat=VCF")
            file.seek(0)
            parts = (
                read_vcf(file, path, self.options, self.listed)
                if is_vcf
                else read_maf(file, path, self.options)
            )
            for calls in parts:
                named |= bool(calls.samples)
                self._note_samples(calls, path, is_vcf=is_vcf)
                self._count(calls.rows)
                passed, failed = passed + len(calls.rows), failed + calls.failed
        if not named:
            self.nameless_files.append(path)
        if failed and not passed:
            self.all_failed_files.append(path)
        if self.unknown_effects.total() - unknown_before > passed / 2:
            raise InputError(
                f"Most calls in {path} have a consequence that coverslip does not know, such as "
                f"'{listing(self.unknown_effects, 3)}'. Annotate them with VEP or SnpEff."
            )

    def _note_samples(self, calls: Calls, path: Path, *, is_vcf: bool) -> None:
        for name, told_apart in calls.samples.items():
            sample = self.samples.setdefault(name, Sample(from_vcf=is_vcf))
            if sample.from_vcf != is_vcf:
                raise InputError(
                    f"{name} is in both {sample.files[0]} and {path}. MAF and VCF write indels "
                    "differently, so they would count twice. Give one of the two."
                )
            sample.files += [] if path in sample.files else [path]
            sample.germline_told_apart &= told_apart

    def _count(self, rows: pd.DataFrame) -> None:
        effects = rows.effect.value_counts()
        verdicts = {str(effect): changes_protein(str(effect)) for effect in effects.index}
        unknown = {
            effect or "none": int(effects[effect])
            for effect, verdict in verdicts.items()
            if verdict is None
        }
        self.unknown_effects += Counter(unknown)
        kept = rows.effect.isin([effect for effect, verdict in verdicts.items() if verdict])
        kept &= ~(rows.germline_frequency > self.options.max_frequency)
        counted = rows[kept & self.regions.hold(rows) if self.regions else kept]
        codes = pd.util.hash_pandas_object(counted[_IDENTITY], index=False).to_numpy()
        for name, positions in counted.groupby("sample", observed=True).indices.items():
            self.samples[str(name)].add(codes[positions])
