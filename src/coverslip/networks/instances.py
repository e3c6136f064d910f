"""The instance loss of CLAM and MCBAT-MIL: attention's extremes serve as labels for tiles."""

import torch
from torch import Tensor, nn

from coverslip.networks.bags import Tiles, hide_padding, rows_of


class InstanceLoss(nn.Module):
    """The classifier of a bag's class tells its most attended tiles from its least attended.

    `margin` 0 gives cross-entropy, and 1 the smooth SVM loss. With `exclusive` classes, the other
    classes' classifiers learn that their own most attended tiles in this bag are negative.
    """

    def __init__(
        self, width: int, classes: int, count: int, *, margin: float, exclusive: bool
    ) -> None:
        super().__init__()
        self.classify = nn.Linear(width, classes)
        self.count, self.margin, self.exclusive = count, margin, exclusive

    def forward(self, tiles: Tiles, scores: Tensor, classes: Tensor) -> Tensor:
        """`scores` (bags, tiles, 1 or classes) rank the tiles. Small bags give half to each end."""
        count = min(self.count, tiles.mask.shape[1])
        usable = torch.arange(count) < (tiles.mask.sum(dim=1, keepdim=True) // 2)
        own = nn.functional.one_hot(classes, self.classify.out_features).bool()[:, None]
        top, bottom = (self._logits(tiles, side * scores.detach(), count) for side in (1, -1))
        losses = nn.functional.softplus(
            self.margin + torch.stack([torch.where(own, -top, top), bottom])
        )
        counted = torch.stack([own | self.exclusive, own]) & usable[..., None]
        of_bags = (losses * counted).sum(dim=(0, 2, 3)) / counted.sum(dim=(0, 2, 3)).clamp(min=1)
        return of_bags.mean()

    def _logits(self, tiles: Tiles, scores: Tensor, count: int) -> Tensor:
        """Each class's logit for its `count` best scored tiles, (bags, count, classes)."""
        best = hide_padding(scores, tiles.mask).topk(count, dim=1).indices
        best = best.expand(-1, -1, self.classify.out_features)
        chosen = rows_of(tiles.features, best.flatten(1)).view(*best.shape, -1)
        return (chosen * self.classify.weight).sum(dim=-1) + self.classify.bias
