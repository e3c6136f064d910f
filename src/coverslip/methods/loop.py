"""The one training loop."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from math import cos, isfinite, pi
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from coverslip.errors import InputError
from coverslip.files import atomic
from coverslip.methods.base import LearningCurve
from coverslip.settings import Record

_MIN_GAIN, _CLEAR_GAIN = 1e-3, 0.8


class Schedule(Record):
    """How long and how fast a network is trained."""

    epochs: int = Field(60, ge=1)
    """The most passes over the training patients."""
    patience: int = Field(5, ge=0)
    """Stop after this many epochs with no gain on the inner held-out patients. 0 never stops."""
    warmup_epochs: float = Field(0, ge=0)
    """Epochs over which the rate rises from nothing."""
    learning_rate: float = Field(1e-3, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    batch_size: int = Field(16, ge=1)
    optimiser: Literal["adamw", "sgd"] = "adamw"
    """SGD has a momentum of 0.9."""
    decay: Literal["none", "cosine", "steps"] = "none"
    """How the rate falls: to nothing by the last epoch, or tenfold every `decay_epochs`."""
    decay_epochs: int = Field(30, ge=1)
    averaging_epochs: float = Field(3, ge=0)
    """The kept weights are a running mean over about this many epochs. 0 keeps a single step's."""

    def rate_at(self, step: int, steps_per_epoch: int) -> float:
        """The learning rate of a step, counted from 0."""
        falls = {
            "none": 1,
            "cosine": (1 + cos(pi * step / (self.epochs * steps_per_epoch))) / 2,
            "steps": 0.1 ** (step // (self.decay_epochs * steps_per_epoch)),
        }
        warmth = min(1, (step + 1) / max(1, self.warmup_epochs * steps_per_epoch))
        return self.learning_rate * warmth * falls[self.decay]


class DivergedError(InputError):
    """The loss is no longer a number."""


@dataclass(frozen=True)
class Lesson:
    """What a network is to learn."""

    steps: int
    """Batches in an epoch."""
    batch_losses: Callable[[int], Iterable[Iterable[Tensor]]]
    """Runs the network over an epoch's batches, giving each one's loss in one or more parts."""
    inner_loss: Callable[[nn.Module], float]
    """A network's loss on the inner held-out patients."""
    haste: Callable[[str], float] = lambda _: 1
    """By how much a parameter, given its name, learns faster than the schedule says."""
    grace: int = 0
    """Epochs that a network which has found nothing gets before its patience counts."""


@dataclass
class _History:
    training: list[float] = field(default_factory=list)
    inner: list[float] = field(default_factory=list)
    best_epoch: int = 0
    best_state: dict[str, Tensor] = field(default_factory=dict)

    def add(self, training: float, inner: float, network: nn.Module) -> None:
        if not isfinite(training + inner):
            raise DivergedError("Training diverged. Lower the rate with --set learning_rate=RATE.")
        self.training.append(training)
        self.inner.append(inner)
        if not self.best_epoch or inner < self.inner[self.best_epoch - 1] - _MIN_GAIN:
            self.best_epoch, self.best_state = len(self.inner), deepcopy(network.state_dict())

    def finished(self, schedule: Schedule, lesson: Lesson) -> bool:
        has_learnt = self.inner and min(self.inner) < _CLEAR_GAIN * self.inner[0]
        grace = max(schedule.warmup_epochs, 0 if has_learnt else lesson.grace)
        waited = len(self.inner) - max(self.best_epoch, grace)
        return len(self.inner) >= schedule.epochs or 0 < schedule.patience <= waited


@contextmanager
def seeded(*seeds: int, device: str = "cpu") -> Iterator[np.random.Generator]:
    """Seed the CPU and the device within a block, leaving the caller's random state as it was."""
    rng = np.random.default_rng(seeds)
    seed, gpus = int(rng.integers(2**62)), [] if device == "cpu" else [torch.device(device)]
    with torch.random.fork_rng(gpus, device_type=torch.device(device).type):
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            state = torch.Generator(gpu).manual_seed(seed).get_state()
            torch.get_device_module(gpu).set_rng_state(state, gpu)
        yield rng


def train_network(
    network: nn.Module,
    lesson: Lesson,
    schedule: Schedule,
    advance: Callable[[float], None],
    checkpoint: Path | None = None,
) -> LearningCurve:
    """Train, and leave the network as it was at its best epoch.

    A `checkpoint` is written after each epoch, and training goes on from one that is there.
    """
    optimiser = make_optimiser(network, schedule, lesson.haste)
    parts: dict[str, Any] = {"network": network, "optimiser": optimiser}
    kept, averaged = network, None
    if schedule.averaging_epochs:
        parts["averaged"] = averaged = _running_mean(
            network, schedule.averaging_epochs * lesson.steps
        )
        kept = averaged.module
    history = _History()
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        history = _History(**saved["history"])
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        advance(len(history.inner) / schedule.epochs)

    while not history.finished(schedule, lesson):
        epoch, losses = len(history.inner), []
        network.train()
        for step, batch in enumerate(lesson.batch_losses(epoch), start=epoch * lesson.steps):
            losses.append(take_step(optimiser, batch, schedule.rate_at(step, lesson.steps)))
            if averaged:
                averaged.update_parameters(network)
            advance(1 / schedule.epochs / lesson.steps)
        with torch.no_grad():
            inner = lesson.inner_loss(kept.eval())
        history.add(float(np.mean(losses)), inner, kept)
        if checkpoint:
            with atomic(checkpoint) as draft:
                states = {name: part.state_dict() for name, part in parts.items()}
                # Torch would report a full disk as a fault of its own.
                torch.save({"history": vars(history), **states}, buffer := io.BytesIO())
                draft.write_bytes(buffer.getbuffer())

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


def make_optimiser(
    network: nn.Module, schedule: Schedule, haste: Callable[[str], float]
) -> torch.optim.Optimizer:
    """The schedule's optimiser, with a group of parameters for each haste."""
    by_haste = defaultdict(list)
    for name, parameter in network.named_parameters():
        by_haste[haste(name)].append(parameter)
    groups = [{"params": parameters, "haste": factor} for factor, parameters in by_haste.items()]
    if schedule.optimiser == "sgd":
        return torch.optim.SGD(groups, momentum=0.9, weight_decay=schedule.weight_decay)
    return torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)


def take_step(optimiser: torch.optim.Optimizer, parts: Iterable[Tensor], rate: float) -> float:
    """Learn from one batch, whose loss is the sum of `parts`."""
    for group in optimiser.param_groups:
        group["lr"] = rate * group["haste"]
    optimiser.zero_grad()
    total = 0.0
    for loss in parts:
        loss.backward()  # type: ignore[no-untyped-call]
        total += loss.item()
    optimiser.step()
    return total


def _running_mean(network: nn.Module, steps: float) -> AveragedModel:
    """A plain mean of the weights at first, and an exponential one once there are `steps`."""

    def update(means: Any, weights: Any, count: Tensor | int) -> None:  # noqa: ANN401
        share = 1 / max(1, min(int(count) + 1, steps))
        for mean, weight in zip(means, weights, strict=True):
            mean.lerp_(weight, share)

    return AveragedModel(network, multi_avg_fn=update)
