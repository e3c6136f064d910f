"""The one training loop."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from coverslip.errors import InputError
from coverslip.files import atomic
from coverslip.methods.base import LearningCurve
from coverslip.settings import Record

_MIN_GAIN = 1e-3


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


@dataclass(frozen=True)
class Lesson:
    """What a network is to learn."""

    steps: int
    """Batches in an epoch."""
    batch_losses: Callable[[int], Iterable[Tensor]]
    """Runs the network over the batches of the given epoch, giving each one's loss in turn."""
    inner_loss: Callable[[nn.Module], float]
    """A network's loss on the inner held-out patients."""


@dataclass
class _History:
    training: list[float] = field(default_factory=list)
    inner: list[float] = field(default_factory=list)
    best_epoch: int = 0
    best_state: dict[str, Tensor] = field(default_factory=dict)

    def add(self, training: float, inner: float, network: nn.Module) -> None:
        if not isfinite(training + inner):
            raise InputError("Training diverged. Lower the rate with --set learning_rate=RATE.")
        self.training.append(training)
        self.inner.append(inner)
        if not self.best_epoch or inner < self.inner[self.best_epoch - 1] - _MIN_GAIN:
            self.best_epoch, self.best_state = len(self.inner), deepcopy(network.state_dict())

    def finished(self, schedule: Schedule) -> bool:
        waited = len(self.inner) - max(self.best_epoch, schedule.warmup_epochs)
        return len(self.inner) >= schedule.epochs or 0 < schedule.patience <= waited


@contextmanager
def seeded(*seeds: int) -> Iterator[np.random.Generator]:
    """Seed torch within a block, leaving the caller's random state as it was."""
    rng = np.random.default_rng(seeds)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(rng.integers(2**62)))
        yield rng


def train_network(
    network: nn.Module,
    lesson: Lesson,
    schedule: Schedule,
    advance: Callable[[float], None],
    checkpoint: Path | None = None,
) -> LearningCurve:
    """Train with AdamW, and leave the network as it was at its best epoch.

    A `checkpoint` is written after each epoch, and training goes on from one that is there.
    """
    optimiser = torch.optim.AdamW(
        network.parameters(), weight_decay=schedule.weight_decay, fused=True
    )
    averaged = _running_mean(network, schedule.averaging_epochs * lesson.steps)
    parts: dict[str, Any] = {"network": network, "averaged": averaged, "optimiser": optimiser}
    history = _History()
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        history = _History(**saved["history"])
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        advance(len(history.inner) / schedule.epochs)

    warmup = max(1, schedule.warmup_epochs * lesson.steps)
    while not history.finished(schedule):
        epoch, losses = len(history.inner), []
        network.train()
        for step, loss in enumerate(lesson.batch_losses(epoch), start=epoch * lesson.steps + 1):
            optimiser.param_groups[0]["lr"] = schedule.learning_rate * min(1, step / warmup)
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            averaged.update_parameters(network)
            losses.append(loss.item())
            advance(1 / schedule.epochs / lesson.steps)
        with torch.no_grad():
            inner = lesson.inner_loss(averaged.module.eval())
        history.add(float(np.mean(losses)), inner, averaged.module)
        if checkpoint:
            with atomic(checkpoint) as draft:
                states = {name: part.state_dict() for name, part in parts.items()}
                torch.save({"history": vars(history), **states}, draft)

    advance(1 - len(history.inner) / schedule.epochs)
    network.load_state_dict(history.best_state)
    network.eval().zero_grad()
    return LearningCurve(
        axis="epoch",
        steps=[epoch + 1 for epoch in range(len(history.inner))],
        training=history.training,
        inner=history.inner,
        chosen=history.best_epoch,
    )


def _running_mean(network: nn.Module, steps: float) -> AveragedModel:
    """A plain mean of the weights at first, and an exponential one once there are `steps`."""

    def update(means: Any, weights: Any, count: Tensor | int) -> None:  # noqa: ANN401
        share = 1 / max(1, min(int(count) + 1, steps))
        for mean, weight in zip(means, weights, strict=True):
            mean.lerp_(weight, share)

    return AveragedModel(network, multi_avg_fn=update)
