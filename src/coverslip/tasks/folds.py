"""Dealing patients into folds, for the held-out folds and for those inside training alike."""

import numpy as np

from coverslip.units import Integers


def deal(strata: Integers, folds: int, seed: int, patients: Integers | None = None) -> Integers:
    """Each case's fold, from 0. Folds differ by at most one patient, in size and in every stratum.

    `patients` numbers each case's patient, from 0. Patients with the same strata are alike.
    """
    if patients is not None:
        present = np.zeros((patients.max() + 1, strata.max() + 1), bool)
        present[patients, strata] = True
        return deal(np.unique(present[:, ::-1], axis=0, return_inverse=True)[1], folds, seed)[
            patients
        ]
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    by_stratum = shuffled[np.argsort(strata[shuffled], kind="stable")]
    fold_of = np.empty(len(strata), np.int64)
    fold_of[by_stratum] = np.arange(len(strata)) % folds
    return fold_of
