"""Cohorts of large bags whose signal is known."""

from pathlib import Path

import numpy as np

from coverslip.features.bag import Bag
from coverslip.features.case import Case
from coverslip.features.layout import Layout

WIDTH, SIDE, TISSUES = 1024, 256, 12
_WORLD = np.random.default_rng(0)
# Like an encoder's, the features vary mostly along a few dozen directions.
_AXES = _WORLD.standard_normal((48, WIDTH), np.float32) / 7
_KINDS = _WORLD.standard_normal((TISSUES, 48), np.float32)
_LESION = _WORLD.standard_normal(WIDTH, np.float32)
_NOISE = _WORLD.standard_normal((40_000, WIDTH), np.float32) / 2


def square(tiles: int, side: int = SIDE) -> np.ndarray:
    """The corners of a square of tissue."""
    return (
        side * np.column_stack(np.divmod(np.arange(tiles), int(np.ceil(np.sqrt(tiles)))))[:, ::-1]
    )


def features_of(seed: int, tiles: int, lesion_share: float, strength: float) -> np.ndarray:
    """A slide has its own mix of tissues and its own stain. Odd seeds have a lesion."""
    rng = np.random.default_rng(seed)
    kinds = rng.choice(TISSUES, tiles, p=rng.dirichlet(np.ones(TISSUES)))
    latent = _KINDS[kinds] + rng.standard_normal((tiles, 48), np.float32) + rng.normal(0, 0.5, 48)
    features = latent.astype(np.float32) @ _AXES + _NOISE[rng.integers(len(_NOISE), size=tiles)]
    features += rng.normal(0, 0.2, WIDTH).astype(np.float32)
    if seed % 2:
        features[rng.choice(tiles, round(lesion_share * tiles), replace=False)] += (
            strength * _LESION
        )
    return features


def case_of(features: np.ndarray) -> Case:
    """At two scales. A coarse tile has the features of one of its children."""
    fine = square(len(features))
    coarse, first = np.unique(fine // (4 * SIDE) * 4 * SIDE, axis=0, return_index=True)
    bags = (
        Bag.of("slide", Path(), features, Layout.around(fine, SIDE)),
        Bag.of("slide", Path(), features[first], Layout.around(coarse, 4 * SIDE)),
    )
    return Case("patient", bags[:1], bags[1:])
