"""The one training loop."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass
from math import inf, isfinite
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from coverslip.errors import InputError
from coverslip.methods.base import LearningCurve
from coverslip.settings import Record


class Schedule(Record):
    """How long and how fast a network is trained."""

    epochs: int = Field(60, ge=1)
    """The most passes over the training patients."""
    patience: int = Field(5, ge=0)
    """Stop after this many epochs with no gain on the inner held-out patients. 0 never stops."""
    warmup_epochs: int = Field(0, ge=0)
    """Epochs over which the rate rises from nothing."""
    learning_rate: float = Field(1e-3, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    batch_size: int = Field(16, ge=1)
    averaging_epochs: float = Field(3, ge=0)
    """The kept weights are a running mean over about this many epochs. 0 keeps a single step's."""


_MIN_GAIN = 1e-3


@dataclass(frozen=True)
class Lesson:
    """What a network is to learn."""

    steps: int
    """Batches in an epoch."""
    batch_losses: Callable[[], Iterable[Tensor]]
    """Runs the network over one epoch's batches, giving each one's loss in turn."""
    inner_loss: Callable[[nn.Module], float]
    """A network's loss on the inner held-out patients."""


def train_network(
    network: nn.Module, lesson: Lesson, schedule: Schedule, advance: Callable[[float], None]
) -> LearningCurve:
    """Train with AdamW, and leave the network as it was at its best epoch."""
    optimiser = torch.optim.AdamW(
        network.parameters(), schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    warmup = max(1, schedule.warmup_epochs * lesson.steps)
    rate = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min(1, (step + 1) / warmup))
    averaged = _running_mean(network, schedule.averaging_epochs * lesson.steps)
    training: list[float] = []
    inner: list[float] = []
    best_loss, best_epoch, best_state = inf, 0, network.state_dict()
    for epoch in range(1, schedule.epochs + 1):
        network.train()
        losses = []
        for loss in lesson.batch_losses():
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            rate.step()
            averaged.update_parameters(network)
            losses.append(loss.item())
        with torch.no_grad():
            inner.append(lesson.inner_loss(averaged.module.eval()))
        training.append(float(np.mean(losses)))
        if not isfinite(training[-1] + inner[-1]):
            raise InputError("Training diverged. Lower the rate with --set learning_rate=RATE.")
        advance(1 / schedule.epochs)
        if inner[-1] < best_loss - _MIN_GAIN:
            best_loss, best_epoch, best_state = (
                inner[-1],
                epoch,
                deepcopy(averaged.module.state_dict()),
            )
        if 0 < schedule.patience <= epoch - max(best_epoch, schedule.warmup_epochs):
            break
    advance(1 - len(inner) / schedule.epochs)
    network.load_state_dict(best_state)
    network.eval()
    epochs = [float(epoch + 1) for epoch in range(len(inner))]
    return LearningCurve(
        axis="epoch", steps=epochs, training=training, inner=inner, chosen=best_epoch
    )


def _running_mean(network: nn.Module, steps: float) -> AveragedModel:
    """A plain mean of the weights at first, and an exponential one once there are `steps`."""

    def update(means: Any, weights: Any, count: Tensor | int) -> None:  # noqa: ANN401
        share = 1 / max(1, min(int(count) + 1, steps))
        for mean, weight in zip(means, weights, strict=True):
            mean.lerp_(weight, share)

    return AveragedModel(network, multi_avg_fn=update)
