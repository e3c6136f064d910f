"""From tile scores to colours, and what those colours mean."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from matplotlib import colormaps

from coverslip.methods.heatmap import Heatmap
from coverslip.settings import Record
from coverslip.units import Floats, Pixels

# Attention is drawn on a log scale, from this many times below average to as many above.
_ATTENTION_RANGE = 8


class ColourScale(Record):
    """One scale serves all of a method's slides, so that their colours can be compared."""

    shows: Heatmap
    evidence_limit: float = 1
    """The evidence that gets the strongest colour."""

    @classmethod
    def of(cls, shows: Heatmap, cohort_scores: Sequence[Floats]) -> Self:
        """Only the strongest twentieth of a cohort's evidence reaches the ends."""
        sample = np.concatenate([scores[:: len(scores) // 500 + 1] for scores in cohort_scores])
        return cls(shows=shows, evidence_limit=float(np.quantile(np.abs(sample), 0.95)) or 1.0)

    def positions(self, scores: Floats) -> Floats:
        """Where scores lie on the colour bar, from 0 to 1."""
        if self.shows == "probability":
            return scores
        if self.shows == "evidence":
            signed = scores / self.evidence_limit
        else:
            signed = np.log(np.maximum(scores, 1e-9)) / np.log(_ATTENTION_RANGE)
        return np.asarray(np.clip(signed, -1, 1) / 2 + 0.5)

    def colours(self, positions: Floats) -> Pixels:
        """Both colour maps suit colour-blind readers."""
        colour_map = colormaps["viridis" if self.shows == "attention" else "RdBu_r"]
        return np.asarray(colour_map(0.05 + 0.9 * positions, bytes=True)[..., :3], np.uint8)

    @property
    def gradient(self) -> str:
        """The colour bar in CSS."""
        stops = ", ".join(f"#{bytes(rgb).hex()}" for rgb in self.colours(np.linspace(0, 1, 9)))
        return f"linear-gradient(to right, {stops})"

    def wording(self, subject: str) -> tuple[str, tuple[str, str, str]]:
        """What the colours show, and the labels of the bar's ends and middle."""
        if self.shows == "probability":
            return f"Each tile's probability of {subject}", ("0", "0.5", "1")
        if self.shows == "evidence":
            limit = self.evidence_limit
            ends = (f"against (-{limit:.2g})", "neutral", f"for (+{limit:.2g})")
            return f"Evidence for {subject}", ends
        ends = (f"1/{_ATTENTION_RANGE} of average", "average", f"{_ATTENTION_RANGE} times average")
        return "Attention: where the model looks, not what it concludes", ends
