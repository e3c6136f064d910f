"""What the check of sites means, in words."""

from collections.abc import Iterator
from dataclasses import dataclass

from coverslip.cohort.tcga import are_site_codes
from coverslip.report.names import FIGURES
from coverslip.report.study import Study
from coverslip.validation.intervals import Figure
from coverslip.validation.sites import SiteCheck

# Site is a suspect if, alone, it gets this share of the way from chance to the result.
_SUSPECT_FROM = 0.5


@dataclass(frozen=True)
class SiteFinding:
    """The first method's `result`, read beside the check."""

    study: Study
    result: Figure
    check: SiteCheck

    @property
    def could_explain(self) -> bool:
        """Site alone does about as well, and nothing is left within sites."""
        chance = self.study.task.chance
        alone = self.check.site_alone
        within = self.check.within_sites
        if self._held_out or self.result.value <= chance or (within and within.low > chance):
            return False
        if not (alone and within):
            return not within
        enough = alone.value - chance >= _SUSPECT_FROM * (self.result.value - chance)
        return enough and max(alone.low, self.result.low) > chance

    @property
    def explains_part(self) -> bool:
        """The result stands within sites, but is surely lower there."""
        alone, within = self.check.site_alone, self.check.within_sites
        return bool(
            alone
            and within
            and alone.low > self.study.task.chance
            and within.high < self.result.value
        )

    @property
    def cleared(self) -> bool:
        """The result stands within sites, or whole sites were held out."""
        within, chance = self.check.within_sites, self.study.task.chance
        stands = self._held_out or bool(within and within.low > chance)
        return stands and self.result.low > chance and not self.explains_part

    @property
    def _held_out(self) -> bool:
        return bool(self.study.design and self.study.design.split == "site")

    def cautions(self) -> Iterator[str]:
        """What to distrust."""
        if self.could_explain:
            yield (
                f"{self._evidence} So site could explain the result: the model may be recognising "
                "each hospital's stain or scanner, and not the disease."
            )
        elif self.explains_part:
            yield f"Site explains part of the result. {self._evidence}"
        elif self.result.low > self.study.task.chance and not self.cleared:
            yield f"The sites are too small to show that the result holds in them. {self._evidence}"
        if are_site_codes({c.patient: self.study.facts[c.name].site for c in self.study.judged}):
            yield (
                "Sites are TCGA's source codes, and a hospital has a different code in each study. "
                "To compare cancer types, add an 'institution' column."
            )

    def assurances(self) -> Iterator[str]:
        """What was checked and found sound."""
        if self.cleared and self._held_out:
            yield f"No {self.study.unit} was scored by a model that had seen their site."
        elif self.cleared:
            yield f"The result holds within sites. {self._evidence}"

    @property
    def _evidence(self) -> str:
        name = FIGURES[self.study.task.headline].in_a_sentence
        alone, within = self.check.site_alone, self.check.within_sites
        if not within:
            return "No site has different labels to compare."
        return (f"Site alone gives {name} of {alone.brief}. " if alone else "") + (
            f"Among {self.study.unit}s of the same site, the model has {within.brief}."
        )
