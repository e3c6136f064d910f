"""Performer attention, linear in the number of tokens (Choromanski et al., ICLR 2021)."""

from math import ceil

import torch
from torch import Tensor, nn


class PerformerAttention(nn.Module):
    """Estimates exp(q · k) as the mean of exp(w · q - |q|²/2) exp(w · k - |k|²/2) over random w.

    The directions w are drawn once and stored with the weights, so predictions repeat.
    """

    directions: Tensor

    def __init__(self, head_width: int, features: int) -> None:
        super().__init__()
        blocks = [
            nn.init.orthogonal_(torch.empty(head_width, head_width))
            for _ in range(ceil(features / head_width))
        ]
        lengths = torch.randn(features, head_width).norm(dim=1, keepdim=True)
        self.register_buffer("directions", torch.cat(blocks)[:features] * lengths)

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        """Mix `values` (bags, heads, tokens, head width) for each query. `mask` is of the keys."""
        pooled, log_totals = self._pool(keys, values, mask)
        scale = queries.shape[-1] ** -0.25
        # A query's own factor exp(-|q|²/2) cancels between the weights and their sum.
        logits = (queries @ (scale * self.directions.T)).add_(log_totals)
        mixed: Tensor = logits.softmax(dim=-1) @ pooled
        return mixed

    def _pool(self, keys: Tensor, values: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Each direction's weighted mean of the values, and the log of its total weight.

        Working in logs keeps the estimate finite without the usual small constant, which biases it.
        """
        scale = keys.shape[-1] ** -0.25
        logits = keys @ (scale * self.directions.T)
        penalty = scale**2 * keys.square().sum(dim=-1, keepdim=True) / 2
        logits.sub_(penalty.masked_fill(~mask[:, None, :, None], torch.inf))
        top = logits.detach().amax(dim=2, keepdim=True)
        weights = logits.sub_(top).exp_()
        totals = weights.sum(dim=2, keepdim=True)
        return weights.mT @ values / totals.mT, top + totals.log()
