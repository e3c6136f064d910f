"""The two things that the rest of coverslip knows about learning: a method and its model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, TypeAlias, TypeVar

import torch
from numpy.typing import NDArray

from coverslip.cluster import Cluster
from coverslip.features.case import Case, patient_numbers
from coverslip.machine import usable_cores
from coverslip.methods.hardware import with_threads
from coverslip.methods.heatmap import Heatmap
from coverslip.settings import Record
from coverslip.tasks.base import Targets, Task
from coverslip.tasks.folds import deal
from coverslip.units import Floats, Integers, Mask

Result = TypeVar("Result")

GRAD_CAM_TILES = 4
"""Of each slide."""

State: TypeAlias = dict[str, NDArray[Any]]
"""A model as named arrays, which is how it is saved."""


def _ignore(_: float) -> None:
    pass


def _on_own_cores(work: Callable[[Any], Result], training: "Training") -> Result:
    """Sums depend on the number of threads, so a worker uses as many as one process would."""
    with with_threads(usable_cores()):
        return work(training)


@dataclass(frozen=True)
class Needs:
    """What a method needs of each case."""

    context: bool = False
    """Features of the coarser tiles that hold them."""
    coordinates: bool = False
    pixels: bool = False
    """The slides themselves."""
    features: bool = True


@dataclass(frozen=True)
class Training:
    """All that a method may see. Held-out patients are never in it."""

    cases: Sequence[Case]
    targets: Targets
    task: Task
    seed: int
    advance: Callable[[float], None] = _ignore
    """Told each further share of the work that is done, adding up to 1."""
    device: str = "cpu"
    """For work on pixels."""
    scratch: Path | None = None
    """A folder for checkpoints that methods share, which lasts until the run is finished."""
    checkpoints: Path | None = None
    """A folder for this fit alone."""
    shared: dict[str, object] = field(default_factory=dict)
    """Results that a run's methods share. Each key must name all that its result came from."""
    cluster: Cluster | None = None

    def delegate(self, work: Callable[[Self], Result], *, gpu: bool) -> Callable[[], Result]:
        """Hand `work` on this training to any cluster. What comes back gives its result."""
        if not self.cluster:
            return partial(work, self)
        gpu = gpu and self.device != "cpu"
        # A job that held a GPU while it waited for others could wait for ever.
        inner = None if gpu else self.cluster
        portable = replace(
            self, advance=_ignore, shared={}, cluster=inner, device=self.device if gpu else "cpu"
        )
        job = partial(_on_own_cores, work, portable)
        result = self.cluster.submit(job, cores=torch.get_num_threads(), gpu=gpu)

        def counted() -> Result:
            outcome = result()
            self.advance(1)
            return outcome

        return counted

    def only(self, chosen: Mask) -> Self:
        """The same training with the chosen cases alone."""
        return replace(self, cases=list(compress(self.cases, chosen)), targets=self.targets[chosen])

    def with_fitted_task(self) -> Self:
        """The same training, with any scale of the task taken from these cases."""
        return replace(self, task=self.task.fitted_to(self.targets))

    def folds(self, count: int) -> Integers:
        """Each case's fold, by patient."""
        return deal(self.task.strata(self.targets), count, self.seed, patient_numbers(self.cases))

    def as_share(self, share: float) -> Self:
        """The same training, for a step that is only a share of the work."""
        return replace(self, advance=lambda done: self.advance(share * done))


@dataclass(frozen=True)
class Prediction:
    """A model's answer for one case."""

    logits: Floats
    """(outputs,)."""
    attention: Floats | None = None
    """(tiles,), summing to 1."""
    tile_logits: Floats | None = None
    """(tiles, outputs), from models that judge each tile."""


class Model(ABC):
    """What a method has learnt."""

    @abstractmethod
    def predict(self, case: Case) -> Prediction:
        """Score one case, from nothing but its own tiles."""

    def move_to(self, device: str) -> None:  # noqa: B027
        """Do any work on pixels on this device from now on."""

    def grad_cam(self, case: Case, rows: Integers, direction: Floats) -> Floats:
        """Maps (rows, side, side) of what moves these tiles' logits along `direction`."""
        raise NotImplementedError("only networks that are trained on tiles have Grad-CAM")

    @abstractmethod
    def state(self) -> State:
        """All that `Method.restore` needs to make this model again."""


class LearningCurve(Record):
    """The error on training patients and on inner held-out ones, along a fit."""

    axis: Literal["epoch", "penalty"]
    steps: list[float]
    training: list[float]
    inner: list[float]
    chosen: float
    tuned: dict[str, float] = {}
    """The settings that a search chose for this fit."""


@dataclass(frozen=True)
class Fit:
    """A model, and what its training showed."""

    model: Model
    inner_logits: Floats
    """(cases, outputs): each training case's, from a fit that left it out, or else NaN."""
    curves: list[LearningCurve] = field(default_factory=list)


class Method(Record):
    """A way of learning. Its fields are its settings."""

    name: ClassVar[str]
    description: ClassVar[str]
    """For a paper's methods."""
    heatmap: ClassVar[Heatmap]

    balanced: bool = True
    """Whether rare classes weigh as much as common ones, in training and in the calls."""

    @property
    def needs(self) -> Needs:
        """What cases must have for these settings."""
        return Needs()

    def seconds_for(self, cohort: Training, folds: int) -> float | None:  # noqa: ARG002
        """The most that cross-validation and the final fit take here, if the method is slow."""
        return None

    @abstractmethod
    def fit(self, training: Training) -> Fit:
        """Learn. The same training gives the same model."""

    @abstractmethod
    def restore(self, state: State, task: Task) -> Model:
        """The model that gave this state."""

    def start_fit(
        self, training: Training, fit: Callable[[Training], Fit] | None = None
    ) -> Callable[[], Fit]:
        """Hand a fit to any cluster. What comes back gives the result."""
        fit = fit or self.fit
        if not training.cluster:
            return partial(fit, training)
        result = training.delegate(partial(_as_arrays, fit), gpu=self.needs.pixels)

        def restored() -> Fit:
            state, inner_logits, curves = result()
            return Fit(self.restore(state, training.task), inner_logits, curves)

        return restored


def _as_arrays(
    fit: Callable[[Training], Fit], training: Training
) -> tuple[State, Floats, list[LearningCurve]]:
    """A model crosses between processes as it is saved."""
    done = fit(training)
    return done.model.state(), done.inner_logits, done.curves


def nested(prefix: str, state: State) -> State:
    """A part's state, named for its place in a larger one."""
    return {f"{prefix}.{name}": values for name, values in state.items()}


def part(prefix: str, state: State) -> State:
    """Undo `nested`."""
    start = f"{prefix}."
    return {name.removeprefix(start): v for name, v in state.items() if name.startswith(start)}
