"""Training on samples of large bags, beside training on whole ones."""

import time
from argparse import Namespace
from pathlib import Path

import numpy as np
from made_up_bags import case_of, features_of
from sklearn.metrics import roc_auc_score
from timing import line

from coverslip.methods.base import Method, Training
from coverslip.methods.registry import METHODS
from coverslip.tasks.classification import Classification

TILES, TRAINING_SLIDES, NEW_SLIDES = 8000, 160, 100
TASK = Classification(target="label", kind="binary", classes=("no", "yes"), positive="yes")
WHOLE_BAGS = {"tiles_per_slide": 0, "batch_size": 1}
# Gated attention as CLAM trains it.
USUAL = WHOLE_BAGS | {"hidden": 512, "learning_rate": 2e-4, "weight_decay": 1e-5}
USUAL |= {"members": 1, "sharpness": 1, "jitter": 0, "averaging_epochs": 0}
SIGNALS = {"10% of tiles": (0.1, 0.3), "0.2% of tiles": (0.002, 1.0)}


def _cohort(slides: int, signal: tuple[float, float]) -> Training:
    cases = [case_of(features_of(seed, TILES, *signal)) for seed in range(slides)]
    return Training(cases, np.arange(slides) % 2, TASK, seed=0)


def _timed_fit(method: Method, training: Training) -> tuple[float, object]:
    started = time.perf_counter()
    model = method.fit(training).model
    return time.perf_counter() - started, model


def sampled_bags(_: Namespace, __: Path) -> None:
    """One of five folds of 200 slides. The AUC is on new slides, as one fold has too few."""
    for name, signal in SIGNALS.items():
        training = _cohort(TRAINING_SLIDES, signal)
        fits = [_timed_fit(METHODS["abmil"](**settings), training) for settings in ({}, USUAL)]
        del training
        new = (case_of(features_of(1000 + n, TILES, *signal)) for n in range(NEW_SLIDES))
        logits = np.array([[model.predict(case).logits for _, model in fits] for case in new])
        aucs = [roc_auc_score(np.arange(NEW_SLIDES) % 2, s) for s in np.diff(logits)[..., 0].T]
        texts = (
            f"{seconds:.0f} s, AUC {a:.3f}" for (seconds, _), a in zip(fits, aucs, strict=True)
        )
        line(f"`abmil`, signal in {name}, to the usual recipe", *texts, fits[1][0] / fits[0][0])

    training = _cohort(20, SIGNALS["10% of tiles"])
    for name in ("mcbat", "context-fusion"):
        budget = {"members": 1, "patience": 0, "epochs": 3}
        sampled, whole = (
            _timed_fit(METHODS[name](**budget, **settings), training)[0]
            for settings in ({}, WHOLE_BAGS)
        )
        line(
            f"`{name}`, 3 epochs, to whole bags",
            f"{sampled:.1f} s",
            f"{whole:.1f} s",
            whole / sampled,
        )
