"""Dealing patients into folds, for the held-out folds and for those inside training alike."""

import numpy as np

from coverslip.units import Floats, Integers

_DEALS = 20


def deal(strata: Integers, folds: int, seed: int, patients: Integers | None = None) -> Integers:
    """Each case's fold, from 0. Folds differ by at most one patient, in size and in every stratum.

    `patients` numbers each case's patient, from 0. Patients with the same strata are alike.
    """
    if patients is not None:
        present = np.zeros((patients.max() + 1, strata.max() + 1), bool)
        present[patients, strata] = True
        of_patients = np.unique(present[:, ::-1], axis=0, return_inverse=True)[1]
        return deal(of_patients, folds, seed)[patients]
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    by_stratum = shuffled[np.argsort(strata[shuffled], kind="stable")]
    fold_of = np.empty(len(strata), np.int64)
    fold_of[by_stratum] = np.arange(len(strata)) % folds
    return fold_of


def deal_groups(strata: Integers, groups: Integers, folds: int, seed: int) -> Integers:
    """Each case's fold, with each group whole and each stratum spread as evenly as that allows.

    From each of several random deals, groups are moved or swapped for as long as that helps.
    """
    counts = np.zeros((groups.max() + 1, strata.max() + 1))
    np.add.at(counts, (groups, strata), 1)
    # The squared length of a fold's sum of these is then its chi-square, up to a constant.
    counts /= np.sqrt(counts.sum(axis=0).clip(1))
    rng = np.random.default_rng(seed)
    deals = [_settled(counts, rng.permutation(len(counts)) % folds) for _ in range(_DEALS)]
    return min(deals, key=lambda fold_of: (_sums(counts, fold_of) ** 2).sum())[groups]


def _sums(counts: Floats, fold_of: Integers) -> Floats:
    return np.asarray(np.eye(fold_of.max() + 1)[fold_of].T @ counts)


def _settled(counts: Floats, fold_of: Integers) -> Integers:
    """Swapping with the empty group that stands at the end for each fold is a plain move."""
    groups, folds = len(counts), fold_of.max() + 1
    counts = np.r_[counts, np.zeros((folds, counts.shape[1]))]
    fold_of, improved = np.r_[fold_of, np.arange(folds)], True
    while improved:
        improved = False
        for group in range(groups):
            sums, taken = _sums(counts, fold_of), counts - counts[group]
            change = (taken * (sums[fold_of[group]] - sums[fold_of] + taken)).sum(axis=1)
            if change[other := change.argmin()] < -1e-9:
                fold_of[group], fold_of[other] = fold_of[other], fold_of[group]
                fold_of[groups:], improved = np.arange(folds), True
    return np.asarray(fold_of[:groups])
