"""SimCLR: tuning an encoder on tiles, without labels."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from math import ceil
from pathlib import Path

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from coverslip.errors import InputError
from coverslip.methods.base import LearningCurve
from coverslip.methods.hardware import mixed_precision, place
from coverslip.methods.loop import Lesson, Schedule, seeded, train_network
from coverslip.networks.contrastive import RandomView, contrastive_loss, with_projection_head
from coverslip.slides.tile_pool import TilePool
from coverslip.tile_encoders.network import TileNetwork
from coverslip.units import Integers, Mask

_HELD_OUT_SHARE = 0.1
_FEWEST_TO_CONTRAST = 2
_SPLIT, _HEAD, _HELD_OUT_VIEWS, _EPOCH_VIEWS = range(4)


class SimclrSettings(Schedule):
    """A batch is of tiles, each seen in two views."""

    epochs: int = Field(20, ge=1)
    patience: int = Field(0, ge=0)
    learning_rate: float = Field(3e-4, gt=0)
    batch_size: int = Field(32, ge=4)
    averaging_epochs: float = Field(0, ge=0)
    tiles: int = Field(4096, ge=4, le=200_000)
    """The most tiles that are sampled from the slides."""
    temperature: float = Field(0.5, gt=0)
    mixed_precision: bool = True
    view_size: int | None = Field(None, ge=32)
    """The side of a view, if not the encoder's own. Half the side takes a quarter of the time."""


@dataclass(frozen=True)
class Tuning:
    """How SimCLR went, by the loss on held-out tiles."""

    loss_before: float
    curve: LearningCurve

    @property
    def loss_after(self) -> float:
        """At the epoch that was kept."""
        return self.curve.inner[int(self.curve.chosen) - 1]


def tune(
    encoder: TileNetwork,
    pool: TilePool,
    settings: SimclrSettings,
    *,
    seed: int,
    device: str,
    advance: Callable[[float], None],
    checkpoint: Path | None,
) -> Tuning:
    """Train `encoder` in place. Each epoch has its own seed, so resuming changes nothing."""
    held = _held_out(pool.patients(), np.random.default_rng([seed, _SPLIT]))
    if settings.view_size not in {None, encoder.spec.input_size} and encoder.has_fixed_size:
        raise InputError(
            f"{encoder.spec.name} takes only its own size of tile. Leave out view_size."
        )
    view = RandomView(settings.view_size or encoder.spec.input_size)
    with seeded(seed, _HEAD):
        network = with_projection_head(encoder, encoder.spec.width)
    place(network, device)
    # Recomputing activations costs a third more time, and a batch then fits a laptop's memory.
    with suppress(AssertionError, AttributeError):
        encoder.backbone.set_grad_checkpointing(device == "cpu")

    def losses(judged: nn.Module, chosen: Mask, *seeds: int) -> Iterator[list[Tensor]]:
        with seeded(seed, *seeds, device=device) as rng:
            order = rng.permutation(np.flatnonzero(chosen))
            unread = pool.read(order)
            for rows in np.array_split(order, steps(chosen)):
                tiles = torch.from_numpy(np.stack(list(islice(unread, len(rows)))))
                views = torch.stack([view(tile) for _ in range(2) for tile in tiles])
                with mixed_precision(device, wanted=settings.mixed_precision):
                    first, second = judged(views.to(device)).float().chunk(2)
                yield [contrastive_loss(first, second, settings.temperature)]

    def steps(chosen: Mask) -> int:
        return ceil(int(chosen.sum()) / settings.batch_size)

    @torch.no_grad()
    def held_out_loss(judged: nn.Module) -> float:
        return float(np.mean([loss.item() for (loss,) in losses(judged, held, _HELD_OUT_VIEWS)]))

    before = held_out_loss(network.eval())
    lesson = Lesson(
        steps(~held), lambda epoch: losses(network, ~held, _EPOCH_VIEWS, epoch), held_out_loss
    )
    return Tuning(before, train_network(network, lesson, settings, advance, checkpoint))


def _held_out(patients: Integers, rng: np.random.Generator) -> Mask:
    """About a tenth of the tiles: whole patients', unless there are too few patients for that."""
    if len(patients) < 2 * _FEWEST_TO_CONTRAST:
        raise InputError(f"SimCLR needs at least 4 tiles, and the slides have {len(patients)}.")
    count = max(_FEWEST_TO_CONTRAST, round(_HELD_OUT_SHARE * len(patients)))
    rank = rng.permutation(patients.max() + 1)[patients]
    held = rank <= np.sort(rank)[count - 1]
    return np.asarray(held if held.mean() <= 0.5 else rng.permutation(len(patients)) < count)
