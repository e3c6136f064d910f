"""Weighting one or more sets of scores into logits, by the task's own loss."""

import numpy as np
import torch
from scipy.optimize import minimize

from coverslip.methods.base import Training
from coverslip.units import Floats

# Above zero, so that scores with no sign of skill still rank patients and do not all tie.
_MIN_WEIGHT = 0.01


def blend(
    training: Training,
    scores: Floats,
    *,
    expected: float,
    doubt: float,
    balanced: bool,
    offset_doubt: float = np.inf,
) -> tuple[Floats, Floats]:
    """Weights (sets,) and an offset (outputs,) for inner held-out scores (sets, cases, outputs).

    Each weight has a normal prior with mean `expected` and deviation `doubt`, which holds it
    steady in small or perfectly separated cohorts. The offset's prior has mean 0.
    """
    known = ~np.isnan(scores).any(axis=(0, 2))
    sets = len(scores)
    inputs, targets = torch.tensor(scores[:, known]).double(), torch.tensor(training.targets[known])
    loss = training.task.loss(training.targets, balanced=balanced)

    def cost_and_slope(values: Floats) -> tuple[float, Floats]:
        parameters = torch.tensor(values, requires_grad=True)
        weights, offset = parameters[:sets], parameters[sets:]
        logits = torch.tensordot(weights, inputs, dims=1) + offset
        prior = torch.cat([(weights - expected) / doubt, offset / offset_doubt]).square().sum() / 2
        cost = len(targets) * loss(logits, targets) + prior
        return cost.item(), torch.autograd.grad(cost, parameters)[0].numpy()

    start = np.r_[np.full(sets, expected), np.zeros(training.task.width)]
    bounds = [(_MIN_WEIGHT, None)] * sets + [(None, None)] * training.task.width
    best = minimize(cost_and_slope, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return best[:sets], best[sets:]
