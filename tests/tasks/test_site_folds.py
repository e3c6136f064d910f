from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from coverslip.tasks.folds import deal_groups


def unevenness(strata, fold_of, folds):
    counts = (np.bincount(fold_of[strata == s], minlength=folds) for s in np.unique(strata))
    return sum(chisquare(of_stratum).statistic for of_stratum in counts)


def random_sites(seed, sites):
    rng = np.random.default_rng(seed)
    site = np.repeat(np.arange(sites), rng.integers(1, 40, sites))
    return (rng.random(len(site)) < rng.random(sites)[site]).astype(int), site


@given(st.integers(0, 999), st.integers(2, 5), st.integers(0, 30))
def test_sites_stay_whole_and_no_fold_is_empty(seed, folds, more_sites):
    strata, site = random_sites(seed, folds + more_sites)
    fold_of = deal_groups(strata, site, folds, seed)
    assert len(set(zip(site, fold_of, strict=True))) == folds + more_sites
    assert set(fold_of) == set(range(folds))


def test_the_deal_is_as_even_as_the_best_of_all():
    for seed in range(4):
        strata, site = random_sites(seed, 7)
        deals = (np.array([0, *rest])[site] for rest in product(range(3), repeat=6))
        best = min(unevenness(strata, fold_of, 3) for fold_of in deals)
        assert unevenness(strata, deal_groups(strata, site, 3, seed), 3) <= best + 1e-9
