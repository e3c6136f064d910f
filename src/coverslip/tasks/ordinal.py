"""Ordered grades. Each logit is that of being above one of the cuts between them."""

from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from coverslip.tasks.base import Scored, Targets, share
from coverslip.tasks.classification import Classification
from coverslip.units import Floats, Integers, Mask

if TYPE_CHECKING:
    from torch import Tensor


class Ordinal(Classification):
    """The classes run from lowest to highest."""

    headline: ClassVar[str] = "kappa"
    chance: ClassVar[float] = 0
    maps_probability: ClassVar[bool] = False

    kind: Literal["ordinal"] = "ordinal"  # type: ignore[assignment]

    @property
    def width(self) -> int:
        """One logit for each cut."""
        return len(self.classes) - 1

    def calls(self, outputs: Floats) -> Integers:
        """The median grade. The likeliest one can jump from the lowest to the highest."""
        return np.asarray((outputs.cumsum(axis=-1)[..., :-1] < 0.5).sum(axis=-1))

    def contrasts(self, targets: Targets, outputs: Floats) -> list[tuple[str, Mask, Floats]]:
        """One for each cut."""
        return [
            (f"{name} or above", targets >= grade, outputs[:, grade:].sum(axis=1))
            for grade, name in enumerate(self.classes)
            if grade
        ]

    def plausible(self, likely: Mask) -> Mask:
        """Every grade between two likely ones too."""
        return np.maximum.accumulate(likely) & np.maximum.accumulate(likely[::-1])[::-1]

    def _losses(self, logits: "Tensor", targets: "Tensor") -> "Tensor":
        import torch

        above = targets[:, None] > torch.arange(self.width)
        return torch.nn.functional.softplus(torch.where(above, -logits, logits)).mean(dim=1)

    def least_squares_targets(self, targets: Targets) -> Floats:
        """The grade for every cut, so that all cuts share one direction."""
        return np.repeat(targets[:, None].astype(np.float64), self.width, axis=1)

    def outputs(self, logits: Floats) -> Floats:
        """Each grade's probability. Cuts that cross are put in order, so none is negative."""
        at_or_below = np.sort(1 - np.tanh(logits.astype(np.float64) / 2), axis=-1) / 2
        return np.asarray(np.diff(at_or_below, axis=-1, prepend=0, append=1))

    def _logits_of(self, shares: Floats) -> Floats:
        return np.asarray(np.log(shares[::-1].cumsum()[-2::-1]) - np.log(shares.cumsum()[:-1]))

    def evidence(self, tile_logits: Floats, call: int) -> Floats:  # noqa: ARG002
        """The mean over the cuts."""
        return np.asarray(tile_logits.mean(axis=1))

    def evidence_name(self, call: int) -> str:  # noqa: ARG002
        """The same for every case."""
        return f"a higher {self.target}"

    def figures(self, targets: Targets, scored: Scored, weights: Floats) -> dict[str, Floats]:
        """Quadratically weighted kappa, and the figures of classes."""
        calls, shares = scored.calls, weights / weights.sum(axis=1, keepdims=True)
        observed = shares @ (targets - calls) ** 2
        by_chance = shares @ (targets**2 + calls**2) - 2 * (shares @ targets) * (shares @ calls)
        kappa = share(by_chance - observed, np.where(by_chance > 1e-12, by_chance, 0))
        return {"kappa": kappa, **super().figures(targets, scored, weights)}
