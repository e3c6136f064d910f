"""MCBAT-MIL (Luo and Liu, 2025; doi:10.12052/gdutxb.240017)."""

import torch
from torch import Tensor, nn

from coverslip.networks.abmil import GatedAttention
from coverslip.networks.bags import BagOutput, Bags, Supervision, Tiles, masked_softmax, projection
from coverslip.networks.instances import InstanceLoss
from coverslip.networks.performer import PerformerAttention
from coverslip.networks.transformer import EncoderLayer, learned_tokens

# Left free, the balance slides to whichever loss is smaller and switches the other off.
_LEAST_BALANCE, _MOST_BALANCE = 0.5, 0.9


class BottleneckTransformer(nn.Module):
    """Several sets of tiles that meet only through a few tokens, which visit each set in turn."""

    def __init__(
        self,
        width: int,
        *,
        sets: int,
        tokens: int,
        layers: int,
        heads: int,
        random_features: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.tokens = learned_tokens(tokens, width)
        self.encoders = nn.ModuleList(
            EncoderLayer(width, heads, dropout, PerformerAttention(width // heads, random_features))
            for _ in range(layers * sets)
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, sets: list[Tiles]) -> Tensor:
        """The mean of the tokens, (bags, width). Tiles carry over from layer to layer."""
        tokens: Tensor = self.tokens
        count, sets = tokens.shape[1], list(sets)
        for step, encoder in enumerate(self.encoders):
            turn, last_visit = step % len(sets), step + len(sets) >= len(self.encoders)
            encoded = encoder(sets[turn].after(tokens), count if last_visit else None).features
            tokens, sets[turn] = encoded[:, :count], sets[turn].holding(encoded[:, count:])
        summary: Tensor = self.norm(tokens).mean(dim=1)
        return summary


class McbatNetwork(nn.Module):
    """The bottleneck predicts. The scorer and the instance loss shape the projection under it."""

    def __init__(
        self,
        width: int,
        outputs: int,
        transformer: BottleneckTransformer,
        instances: InstanceLoss | None,
        *,
        two_scales: bool,
        bottleneck: bool,
        instance_loss: bool,
        dropout: float,
    ) -> None:
        super().__init__()
        hidden = transformer.tokens.shape[-1]
        self.two_scales, self.bottleneck = two_scales, bottleneck
        self.project = projection(width, hidden, dropout)
        self.transformer = transformer
        self.classify = nn.Linear(hidden, outputs)
        self.scorer = GatedAttention(hidden, hidden // 4)
        self.instances = instances if instance_loss else None
        self.balance = nn.Parameter(torch.zeros(())) if instance_loss else None

    def bag_share(self, balance: Tensor) -> Tensor:
        """The bag loss's share of the whole, λ in the paper."""
        return _LEAST_BALANCE + (_MOST_BALANCE - _LEAST_BALANCE) * balance.sigmoid()

    def forward(self, bags: Bags) -> BagOutput:
        """Coarse tiles are visited first, then fine ones."""
        fine = bags.fine.through(self.project)
        sets = [bags.coarse.through(self.project), fine] if self.two_scales else [fine]
        if not self.bottleneck:
            features = torch.cat([tiles.features for tiles in sets], dim=1)
            sets = [Tiles(features, torch.cat([tiles.mask for tiles in sets], dim=1))]
        logits = self.classify(self.transformer(sets))

        # Without the instance loss the scorer only draws heatmaps, and must not teach the rest.
        scored = fine if self.balance is not None else fine.holding(fine.features.detach())
        scores = scored.through(self.scorer).features
        attention = masked_softmax(scores, fine.mask)

        def loss(supervision: Supervision) -> Tensor:
            # Ranking passes no gradient, so the scorer learns by classifying its weighted mean.
            pooled = (attention.mT @ scored.features)[:, 0]
            if self.balance is None:
                frozen = nn.functional.linear(
                    pooled, *(p.detach() for p in self.classify.parameters())
                )
                return supervision.loss(logits) + supervision.loss(frozen)
            of_tiles = supervision.loss(self.classify(pooled))
            if self.instances:
                of_tiles = of_tiles + self.instances(fine, scores, supervision.classes)
            share = self.bag_share(self.balance)
            return share * supervision.loss(logits) + (1 - share) * of_tiles

        return BagOutput(logits, attention[..., 0], loss=loss)
