"""What methods that train a network on bags of features have in common."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import ClassVar, Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from coverslip.features.case import Case
from coverslip.methods.base import (
    Fit,
    LearningCurve,
    Method,
    Model,
    Prediction,
    State,
    Training,
    nested,
    part,
)
from coverslip.methods.batches import TileSampler, batch_of, jittered
from coverslip.methods.loop import Lesson, Schedule, train_network
from coverslip.methods.scaling import Scaling
from coverslip.networks.bags import BagOutput
from coverslip.tasks.base import Task
from coverslip.tasks.folds import deal
from coverslip.units import Floats, Mask

INNER_FOLDS = 5
# A small cohort gets smaller batches, or an epoch would be too few steps to judge.
_MIN_STEPS_PER_EPOCH = 8
_TILES_PER_SCORING_BATCH = 8192


@dataclass(frozen=True)
class BagModel(Model):
    """The mean of one or more networks."""

    scaling: Scaling
    networks: Sequence[nn.Module]

    def predict(self, case: Case) -> Prediction:
        """Score the whole bag."""
        tiles = batch_of([case], self.scaling, [slice(None)])
        with torch.no_grad():
            outputs: list[BagOutput] = [network(tiles) for network in self.networks]
        tile_logits = [each.tile_logits for each in outputs if each.tile_logits is not None]
        return Prediction(
            _mean([each.logits for each in outputs]),
            _mean([each.attention for each in outputs]),
            _mean(tile_logits) if tile_logits else None,
        )

    def state(self) -> State:
        """The scaling, and each network's weights."""
        state = nested("scaling", vars(self.scaling))
        for index, network in enumerate(self.networks):
            weights = {name: values.numpy() for name, values in network.state_dict().items()}
            state |= nested(f"network{index}", weights)
        return state


def _mean(batches_of_one: list[Tensor]) -> Floats:
    return torch.cat(batches_of_one).mean(dim=0).numpy()


class BagMethod(Method, Schedule):
    """Training patients are dealt into inner folds, and each network stops by one of them."""

    heatmap: ClassVar[Literal["attention", "evidence"]] = "attention"

    tiles_per_slide: int = Field(512, ge=0)
    """Tiles of a patient sampled at each step. 0 takes them all, as prediction always does."""
    members: int = Field(3, ge=1, le=INNER_FOLDS)
    """Networks that are averaged, each stopped by a different inner fold."""
    hidden: int = Field(128, ge=8)
    dropout: float = Field(0, ge=0, lt=1)
    jitter: float = Field(1, ge=0)
    """Deviations by which a patient's tiles all shift at each step, as with another stain."""
    balanced: bool = True
    """Whether rare classes weigh as much as common ones."""

    @abstractmethod
    def build(self, width: int, task: Task) -> nn.Module:
        """An untrained network from `Tiles` of this width to a `BagOutput`."""

    def fit(self, training: Training) -> Fit:
        """Train each member."""
        scaling = Scaling.of_tiles([bag for case in training.cases for bag in case.bags])
        folds = min(INNER_FOLDS, len(training.cases))
        inner_fold = deal(training.task.strata(training.targets), folds, training.seed)
        inner_logits = np.full((len(training.cases), training.task.width), np.nan)
        networks, curves = [], []
        for member in range(self.members):
            held = inner_fold == member % folds
            rng = np.random.default_rng([training.seed, member])
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(int(rng.integers(2**62)))
                network = self.build(len(scaling.mean), training.task)
                share = training.as_share(1 / self.members)
                curves.append(self._train(network, share, held, scaling, rng))
            inner_logits[held] = _logits(network, training.only(held).cases, scaling).numpy()
            networks.append(network)
        return Fit(BagModel(scaling, networks), inner_logits, curves)

    def restore(self, state: State, task: Task) -> Model:
        """Build the networks, and put their weights back."""
        scaling = Scaling(**part("scaling", state))
        networks = [self.build(len(scaling.mean), task).eval() for _ in range(self.members)]
        for index, network in enumerate(networks):
            weights = part(f"network{index}", state)
            network.load_state_dict({name: torch.tensor(v) for name, v in weights.items()})
        return BagModel(scaling, networks)

    def _train(
        self,
        network: nn.Module,
        training: Training,
        held: Mask,
        scaling: Scaling,
        rng: np.random.Generator,
    ) -> LearningCurve:
        taught = np.flatnonzero(~held)
        inner = training.only(held)
        targets = torch.tensor(training.targets)
        loss = training.task.loss(training.targets, balanced=self.balanced)
        steps = min(len(taught), max(ceil(len(taught) / self.batch_size), _MIN_STEPS_PER_EPOCH))
        sampler = TileSampler(self.tiles_per_slide, rng)

        def batch_losses() -> Iterator[Tensor]:
            for indices in np.array_split(rng.permutation(taught), steps):
                cases = [training.cases[index] for index in indices]
                samples = [sampler.draw(case) for case in cases]
                output: BagOutput = network(
                    jittered(batch_of(cases, scaling, samples), self.jitter)
                )
                for seen in zip(cases, samples, output.attention.detach().numpy(), strict=True):
                    sampler.remember(*seen)
                yield loss(output.logits, targets[indices])

        def inner_loss(judged: nn.Module) -> float:
            return loss(_logits(judged, inner.cases, scaling), torch.tensor(inner.targets)).item()

        lesson = Lesson(steps, batch_losses, inner_loss)
        return train_network(network, lesson, self, training.advance)


@torch.no_grad()
def _logits(network: nn.Module, cases: Sequence[Case], scaling: Scaling) -> Tensor:
    """Score whole bags, as many at a time as is quick."""
    size = max(1, _TILES_PER_SCORING_BATCH // max(case.tiles for case in cases))
    groups = (cases[start : start + size] for start in range(0, len(cases), size))
    batches = (batch_of(group, scaling, [slice(None)] * len(group)) for group in groups)
    return torch.cat([network(batch).logits for batch in batches])
