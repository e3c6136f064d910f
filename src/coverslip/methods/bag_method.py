"""What methods that train a network on bags of features have in common."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import ClassVar, Literal, Self

import numpy as np
import torch
from pydantic import Field, model_validator
from torch import Tensor, nn

from coverslip.features.case import Case
from coverslip.methods.base import (
    Fit,
    LearningCurve,
    Model,
    Needs,
    Prediction,
    State,
    Training,
    nested,
    part,
)
from coverslip.methods.batches import Batcher, Scales
from coverslip.methods.loop import Lesson, seeded, train_network
from coverslip.methods.network_method import (
    INNER_FOLDS,
    NetworkMethod,
    load_weights,
    weights_of,
)
from coverslip.methods.sampling import TileSampler
from coverslip.networks.bags import BagOutput, Supervision
from coverslip.tasks.base import Task
from coverslip.units import Floats, Mask

# A small cohort gets smaller batches, or an epoch would be too few steps to judge.
_MIN_STEPS_PER_EPOCH = 8
_TILES_PER_SCORING_BATCH = 8192
# When to stop is judged on samples too, or it would take longer than the training.
_JUDGED_SAMPLES = 2
# An epoch of samples shows only a little of each bag, so decisive tiles take a while to turn up.
_EPOCHS_OF_GRACE = 15


@dataclass(frozen=True)
class BagModel(Model):
    """The mean of one or more networks."""

    batcher: Batcher
    networks: Sequence[nn.Module]
    coarse_only: bool

    def predict(self, case: Case) -> Prediction:
        """Score the bag. If only coarse tiles are read, children get their parent's score."""
        bags = self.batcher.batch([case.coarse if self.coarse_only else case])
        with torch.no_grad():
            # Without its loss, an output lets go of the network's inner tensors.
            outputs: list[BagOutput] = [replace(net(bags), loss=None) for net in self.networks]
        rows = case.parents if self.coarse_only else slice(None)
        attention = _mean([each.attention for each in outputs])[rows]
        tile_logits = [each.tile_logits for each in outputs if each.tile_logits is not None]
        return Prediction(
            _mean([each.logits for each in outputs]),
            attention / attention.sum(),
            _mean(tile_logits)[rows] if tile_logits else None,
        )

    def state(self) -> State:
        """The scalings, and each network's weights."""
        state = self.batcher.state()
        for index, network in enumerate(self.networks):
            state |= nested(f"network{index}", weights_of(network))
        return state


def _mean(batches_of_one: list[Tensor]) -> Floats:
    return torch.cat(batches_of_one).mean(dim=0).numpy()


class BagMethod(NetworkMethod):
    """One or more networks, each stopped by a different inner fold."""

    heatmap: ClassVar[Literal["attention", "evidence"]] = "attention"

    tiles_per_slide: int = Field(512, ge=0)
    """Tiles of a patient sampled at each step. 0 takes them all, as prediction always does."""
    members: int = Field(3, ge=1, le=INNER_FOLDS)
    """Networks that are averaged, each stopped by a different inner fold."""
    weight_decay: float = Field(3, ge=0)
    hidden: int = Field(128, ge=8)
    jitter: float = Field(1, ge=0)
    """Deviations by which a patient's tiles all shift at each step, as with another stain."""

    @property
    def reads(self) -> Scales:
        """The scales that the network is given."""
        return "fine"

    @property
    def needs(self) -> Needs:
        """Coarse features, unless only fine tiles are read."""
        return Needs(context=self.reads != "fine")

    @abstractmethod
    def build(self, width: int, task: Task) -> nn.Module:
        """An untrained network from `Bags` of this width to a `BagOutput`."""

    def fit_as_set(self, training: Training) -> Fit:
        """Train each member."""
        if self.reads == "coarse":
            training = replace(training, cases=[case.coarse for case in training.cases])
        batcher = Batcher.fit(training.cases, self.needs, two_scales=self.reads == "both")
        inner_fold = training.folds(INNER_FOLDS)
        inner_logits = np.full((len(training.cases), training.task.width), np.nan)
        networks, curves = [], []
        for member in range(self.members):
            held = inner_fold == member % (inner_fold.max() + 1)
            with seeded(training.seed, member) as rng:
                network = self.build(len(batcher.fine.mean), training.task)
                share = training.as_share(1 / self.members)
                curves.append(self._train(network, share, held, batcher, rng))
            inner_logits[held] = _logits(network, training.only(held).cases, batcher).numpy()
            networks.append(network)
        return Fit(BagModel(batcher, networks, self.reads == "coarse"), inner_logits, curves)

    def restore(self, state: State, task: Task) -> Model:
        """Build the networks, and put their weights back."""
        batcher = Batcher.restore(state, self.needs)
        networks = [self.build(len(batcher.fine.mean), task).eval() for _ in range(self.members)]
        for index, network in enumerate(networks):
            load_weights(network, part(f"network{index}", state))
        return BagModel(batcher, networks, self.reads == "coarse")

    def _train(
        self,
        network: nn.Module,
        training: Training,
        held: Mask,
        batcher: Batcher,
        rng: np.random.Generator,
    ) -> LearningCurve:
        taught, inner = np.flatnonzero(~held), training.only(held)
        loss = training.task.loss(training.targets, balanced=self.balanced)
        steps = min(len(taught), max(ceil(len(taught) / self.batch_size), _MIN_STEPS_PER_EPOCH))
        sampler = TileSampler(self.tiles_per_slide, batcher, rng)
        judging = TileSampler(_JUDGED_SAMPLES * self.tiles_per_slide, batcher, rng)

        def batch_loss(indices: np.ndarray) -> Tensor:
            cases = [training.cases[i] for i in indices]
            targets = torch.tensor(training.targets[indices])
            samples = [sampler.draw(case) for case in cases]
            output: BagOutput = network(batcher.batch(cases, samples, self.jitter))
            sampler.remember(cases, samples, output.attention.detach().numpy())
            classes = training.task.classes_of(targets)
            return output.training_loss(Supervision(lambda logits: loss(logits, targets), classes))

        def batch_losses(_: int) -> Iterator[list[Tensor]]:
            return ([batch_loss(part)] for part in np.array_split(rng.permutation(taught), steps))

        def inner_loss(judged: nn.Module) -> float:
            logits = _logits(judged, inner.cases, batcher, judging)
            return loss(logits, torch.tensor(inner.targets)).item()

        sampled = 0 < self.tiles_per_slide < np.median([case.tiles for case in training.cases])
        lesson = Lesson(steps, batch_losses, inner_loss, grace=_EPOCHS_OF_GRACE if sampled else 0)
        return train_network(network, lesson, self, training.advance)


class TransformerMethod(BagMethod):
    """A bag method whose network has heads of attention."""

    learning_rate: float = Field(3e-4, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    members: int = Field(1, ge=1, le=INNER_FOLDS)
    heads: int = Field(4, ge=1)

    @model_validator(mode="after")
    def _heads_divide_the_width(self) -> Self:
        if self.hidden % self.heads:
            raise ValueError(f"hidden ({self.hidden}) must be a multiple of heads ({self.heads})")
        return self


class TwoScaleMethod(BagMethod):
    """A bag method that can read fine tiles with their coarse parents, or either alone."""

    scales: Scales = "both"

    @property
    def reads(self) -> Scales:
        """As set."""
        return self.scales


@torch.no_grad()
def _logits(
    network: nn.Module, cases: Sequence[Case], batcher: Batcher, sampler: TileSampler | None = None
) -> Tensor:
    """Score whole bags or their samples, as many at a time as is quick."""
    size, logits = max(1, _TILES_PER_SCORING_BATCH // max(case.tiles for case in cases)), []
    for start in range(0, len(cases), size):
        group = cases[start : start + size]
        samples = [sampler.draw(case) for case in group] if sampler else None
        output: BagOutput = network(batcher.batch(group, samples))
        if sampler and samples:
            sampler.remember(group, samples, output.attention.numpy())
        logits.append(output.logits)
    return torch.cat(logits)
