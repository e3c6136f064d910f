"""Dealing patients into folds, for the held-out folds and for those inside training alike."""

import numpy as np

from coverslip.units import Integers


def deal(strata: Integers, folds: int, seed: int) -> Integers:
    """Each patient's fold, from 0. Folds differ by at most one, in size and in every stratum."""
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    by_stratum = shuffled[np.argsort(strata[shuffled], kind="stable")]
    fold_of = np.empty(len(strata), np.int64)
    fold_of[by_stratum] = np.arange(len(strata)) % folds
    return fold_of
