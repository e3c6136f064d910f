"""What all methods that train a network share: their settings, their weights, and tuning."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np
import torch
from pydantic import Field
from torch import nn

from coverslip.methods.base import Fit, Method, State, Training
from coverslip.methods.loop import DivergedError, Schedule

INNER_FOLDS = 5
# Trials are drawn in rounds of this size, so that a cluster and one process try the same ones.
_TRIALS_AT_ONCE = 5


class NetworkMethod(Method, Schedule):
    """Training patients are dealt into inner folds, which decide when to stop and what to tune."""

    dropout: float = Field(0, ge=0, lt=1)
    tune: int = Field(0, ge=0, le=1000)
    """Trials of a Bayesian search in each fit, over the rate, weight decay, dropout and batch."""

    @abstractmethod
    def fit_as_set(self, training: Training) -> Fit:
        """Learn with exactly these settings."""

    def fit(self, training: Training) -> Fit:
        """Learn, with the best of the trials if there is a search."""
        return self._search(training) if self.tune else self.fit_as_set(training)

    def _search(self, training: Training) -> Fit:
        """The first trial is of the settings as given. None changes the network's shape."""
        import optuna
        from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution

        space: dict[str, BaseDistribution] = {
            "learning_rate": FloatDistribution(
                self.learning_rate / 10, self.learning_rate * 10, log=True
            ),
            "weight_decay": FloatDistribution(1e-6, max(self.weight_decay, 0.1), log=True),
            "dropout": FloatDistribution(0, max(self.dropout, 0.6)),
            "batch_size": IntDistribution(
                max(1, self.batch_size // 2), 2 * self.batch_size, log=True
            ),
        }
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        sampler = optuna.samplers.TPESampler(
            n_startup_trials=_TRIALS_AT_ONCE, seed=training.seed % 2**32
        )
        study = optuna.create_study(sampler=sampler)
        study.enqueue_trial(
            {key: getattr(self, key) for key in space}
            | {"weight_decay": max(self.weight_decay, 1e-6)}
        )
        best, share = None, training.as_share(1 / self.tune)
        for first in range(0, self.tune, _TRIALS_AT_ONCE):
            trials = [study.ask(space) for _ in range(min(_TRIALS_AT_ONCE, self.tune - first))]
            tried = [self.model_copy(update=trial.params) for trial in trials]
            results = [method.start_fit(share, method.fit_as_set) for method in tried]
            for trial, result in zip(trials, results, strict=True):
                try:
                    fit = result()
                except DivergedError:
                    study.tell(trial, np.inf)
                    continue
                study.tell(trial, self._inner_loss(fit, training))
                if study.best_trial.number == trial.number:
                    curves = [one.model_copy(update={"tuned": trial.params}) for one in fit.curves]
                    best = replace(fit, curves=curves)
        if not best:
            raise DivergedError(
                "Every trial diverged. Lower the rate with --set learning_rate=RATE."
            )
        return best

    def _inner_loss(self, fit: Fit, training: Training) -> float:
        known = ~np.isnan(fit.inner_logits).any(axis=1)
        loss = training.task.loss(training.targets, balanced=self.balanced)
        return loss(
            torch.tensor(fit.inner_logits[known]), torch.tensor(training.targets[known])
        ).item()


def weights_of(network: nn.Module) -> State:
    """A network's weights as arrays."""
    return {name: values.cpu().numpy() for name, values in network.state_dict().items()}


def load_weights(network: nn.Module, state: State) -> None:
    """Undo `weights_of`."""
    network.load_state_dict({name: torch.tensor(values) for name, values in state.items()})
