"""What methods that train a network on the pixels of tiles have in common."""

import time
from abc import abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import ceil
from typing import ClassVar, Literal, TypeAlias

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from coverslip.features.case import Case, pixels_of
from coverslip.methods.augmentation import Change, augmented
from coverslip.methods.base import GRAD_CAM_TILES, Fit, Needs, State, Training
from coverslip.methods.hardware import mixed_precision
from coverslip.methods.loop import Lesson, make_optimiser, seeded, take_step, train_network
from coverslip.methods.network_method import INNER_FOLDS, NetworkMethod, load_weights
from coverslip.methods.tile_model import TileModel
from coverslip.methods.tile_scorer import TileScorer
from coverslip.networks.normalised import Normalise
from coverslip.settings import Several, digest
from coverslip.tasks.base import Loss, Task, Vote
from coverslip.units import Floats, Integers, Pixels

Colours: TypeAlias = tuple[Sequence[float], Sequence[float]]
"""The mean and deviation of red, green and blue, on a scale of 0 to 1."""

# Larger ones spill out of the cache, and smaller ones starve batch norm.
_CPU_MICRO_BATCH = 8
_TILES_FOR_COLOURS = 256
_START, _INNER_TILES, _EPOCH = range(3)


class TileMethod(NetworkMethod):
    """Each tile inherits its patient's label. One inner fold of patients decides when to stop."""

    heatmap: ClassVar[Literal["probability"]] = "probability"

    epochs: int = Field(10, ge=1)
    patience: int = Field(4, ge=0)
    warmup_epochs: float = Field(0.5, ge=0)
    learning_rate: float = Field(1e-4, gt=0)
    weight_decay: float = Field(0.05, ge=0)
    batch_size: int = Field(32, ge=2)
    decay: Literal["none", "cosine", "steps"] = "cosine"
    averaging_epochs: float = Field(0, ge=0)
    tiles_per_slide: int = Field(32, ge=0)
    """Tiles of a patient drawn afresh for each epoch. 0 draws as many as there are in all."""
    equal_patients: bool = True
    """Whether every patient gives as many tiles, repeating some if need be."""
    input_size: int = Field(224, ge=32, le=1024)
    """The side that tiles are resized to."""
    augment: Several[Change] = ("zoom", "flip", "rotate")
    vote: Vote = "mean"
    pretrained: bool = True
    """Whether training starts from ImageNet weights."""
    new_layer_haste: float = Field(10, gt=0)
    """How much faster the layers without pretrained weights learn."""
    mixed_precision: bool = True
    """Bfloat16, on devices that have it."""
    compiled: bool = True
    """Whether an x86 CPU predicts through OpenVINO, which takes some seconds to start."""
    micro_batch_size: int = Field(0, ge=0)
    """Tiles that go through the network together. 0 is 8 on a CPU, and the batch on a GPU."""

    @property
    def needs(self) -> Needs:
        """The slides, and no features."""
        return Needs(pixels=True, features=False)

    @abstractmethod
    def build(self, outputs: int, *, pretrained: bool) -> nn.Module:
        """A network from normalised images (tiles, 3, side, side) to logits."""

    def pretrained_colours(self) -> Colours:
        """What the pretrained weights expect."""
        return (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

    def new_parameters(self, network: nn.Module) -> Callable[[str], bool]:  # noqa: ARG002
        """Tells, by name, which parameters of `build`'s network have no pretrained weights."""
        return lambda _: True

    def fit_as_set(self, training: Training) -> Fit:
        """Train one network."""
        held = training.folds(INNER_FOLDS) == 0
        taught, inner = training.only(~held), training.only(held)
        model = self._start(taught)
        loss, pool = self._loss(taught), pixels_of(*taught.cases)
        steps = ceil(self._shares(taught.cases).sum() / self.batch_size)

        def batch_losses(epoch: int) -> Iterator[Iterator[Tensor]]:
            # Each epoch has its own seed, so resuming changes nothing.
            with seeded(training.seed, _EPOCH, epoch, device=training.device) as rng:
                owners, numbers = self._draw(taught.cases, rng)
                order = rng.permutation(len(owners))
                tiles = pool.read(numbers[order])
                for targets in np.array_split(taught.targets[owners[order]], steps):
                    yield self._losses(
                        model.scorer.network, tiles, targets, loss, training.device, rng
                    )

        def inner_loss(judged: nn.Module) -> float:
            logits = torch.tensor(self._inner_logits(judged, inner))
            of_patients = training.task.loss(training.targets, balanced=self.balanced)
            return of_patients(logits, torch.tensor(inner.targets)).item()

        lesson = Lesson(steps, batch_losses, inner_loss, self._haste(model.scorer.network))
        checkpoint = training.checkpoints / f"{digest(self)}.pt" if training.checkpoints else None
        curve = train_network(model.scorer.network, lesson, self, training.advance, checkpoint)
        inner_logits = np.full((len(training.cases), training.task.width), np.nan)
        inner_logits[held] = self._inner_logits(model.scorer.network, inner)
        return Fit(model, inner_logits, [curve])

    def restore(self, state: State, task: Task) -> TileModel:
        """Build the network, with no download, and put its weights back."""
        network = self._assemble(task, self.pretrained_colours(), pretrained=False)
        load_weights(network, state)
        return self._model(network.eval(), task, "cpu")

    def seconds_for(self, cohort: Training, folds: int) -> float:
        """From the time of a few real steps, after one to warm up."""
        model, rng = self._start(cohort), np.random.default_rng(0)
        count = self._micro_batch(cohort.device)
        tiles = list(pixels_of(*cohort.cases).read(self._draw(cohort.cases, rng)[1][:count]))
        targets, loss = cohort.targets[np.zeros(len(tiles), int)], self._loss(cohort)
        optimiser = make_optimiser(model.scorer.network, self, lambda _: 1)

        def learn() -> None:
            take_step(
                optimiser,
                self._losses(model.scorer.network, iter(tiles), targets, loss, cohort.device, rng),
                0,
            )

        learning = _seconds(learn) / len(tiles)
        model.scorer.network.eval()
        scoring = _seconds(lambda: model.scorer.logits(tiles)) / len(tiles)
        # The folds' training patients and the final fit's add up to the cohort, `folds` times.
        drawn = folds * self._shares(cohort.cases).sum() * self.epochs * max(1, self.tune)
        fitting = drawn * ((INNER_FOLDS - 1) * learning + scoring) / INNER_FOLDS
        # Grad-CAM goes forwards and backwards, as learning does.
        explained = sum(min(GRAD_CAM_TILES, bag.tiles) for c in cohort.cases for bag in c.bags)
        return float(
            fitting + scoring * sum(case.tiles for case in cohort.cases) + learning * explained
        )

    def _assemble(self, task: Task, colours: Colours, *, pretrained: bool) -> nn.Module:
        body = self.build(task.width, pretrained=pretrained)
        return nn.Sequential(OrderedDict(normalise=Normalise(*colours), network=body))

    def _model(self, network: nn.Module, task: Task, device: str) -> TileModel:
        scorer = TileScorer(
            network, self.input_size, device, mixed=self.mixed_precision, compiled=self.compiled
        )
        return TileModel(scorer, task, self.vote)

    def _start(self, training: Training) -> TileModel:
        with seeded(training.seed, _START) as rng:
            colours = (
                self.pretrained_colours() if self.pretrained else _colours(training.cases, rng)
            )
            network = self._assemble(training.task, colours, pretrained=self.pretrained)
        return self._model(network, training.task, training.device)

    def _haste(self, network: nn.Module) -> Callable[[str], float]:
        is_new = self.new_parameters(network.get_submodule("network"))
        haste = self.new_layer_haste if self.pretrained else 1
        return lambda name: haste if is_new(name.removeprefix("network.")) else 1

    def _loss(self, training: Training) -> Loss:
        """Classes are balanced by the tiles that are drawn of them."""
        drawn = np.repeat(training.targets, self._shares(training.cases), axis=0)
        return training.task.loss(drawn, balanced=self.balanced)

    def _shares(self, cases: Sequence[Case]) -> Integers:
        """How many tiles each patient gives to an epoch."""
        tiles = np.array([case.tiles for case in cases])
        if self.equal_patients:
            return np.full(len(cases), self.tiles_per_slide or ceil(tiles.mean()))
        return tiles.clip(max=self.tiles_per_slide) if self.tiles_per_slide else tiles

    def _draw(self, cases: Sequence[Case], rng: np.random.Generator) -> tuple[Integers, Integers]:
        """An epoch's tiles, patient after patient: whose each is, and its number among all."""
        shares, starts = self._shares(cases), np.cumsum([0, *(case.tiles for case in cases)])
        numbers = [
            start + np.resize(rng.permutation(case.tiles), share)
            for case, start, share in zip(cases, starts, shares, strict=False)
        ]
        return np.repeat(np.arange(len(cases)), shares), np.concatenate(numbers)

    def _micro_batch(self, device: str) -> int:
        return self.micro_batch_size or (_CPU_MICRO_BATCH if device == "cpu" else self.batch_size)

    def _losses(
        self,
        network: nn.Module,
        tiles: Iterator[Pixels],
        targets: np.ndarray,
        loss: Loss,
        device: str,
        rng: np.random.Generator,
    ) -> Iterator[Tensor]:
        """One batch's loss in parts, taking a tile for each target."""
        for part in np.array_split(targets, ceil(len(targets) / self._micro_batch(device))):
            views = [
                augmented(t, self.augment, self.input_size, rng) for t in islice(tiles, len(part))
            ]
            with mixed_precision(device, wanted=self.mixed_precision):
                logits = network(torch.from_numpy(np.stack(views)).to(device))
            yield loss(logits.float().cpu(), torch.tensor(part)) * len(part) / len(targets)

    def _inner_logits(self, network: nn.Module, inner: Training) -> Floats:
        """Each inner patient's logits, from the same sample of their tiles at every epoch."""
        owners, drawn = self._draw(inner.cases, np.random.default_rng([inner.seed, _INNER_TILES]))
        numbers, first = np.unique(drawn, return_index=True)
        scorer = TileScorer(network, self.input_size, inner.device, mixed=self.mixed_precision)
        logits = scorer.logits(pixels_of(*inner.cases).read(numbers))
        of_patients = np.split(logits, np.flatnonzero(np.diff(owners[first])) + 1)
        return np.array([inner.task.pool(tile_logits, "mean") for tile_logits in of_patients])


def _colours(cases: Sequence[Case], rng: np.random.Generator) -> Colours:
    pool = pixels_of(*cases)
    tiles = pool.read(rng.integers(0, len(pool), _TILES_FOR_COLOURS))
    pixels = np.concatenate([tile[::4, ::4].reshape(-1, 3) for tile in tiles]) / 255
    return pixels.mean(axis=0).tolist(), pixels.std(axis=0).clip(0.01).tolist()


def _seconds(work: Callable[[], object]) -> float:
    work()
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
