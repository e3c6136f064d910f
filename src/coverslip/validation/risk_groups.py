"""Kaplan-Meier curves of the patients below and above the median risk."""

import numpy as np
from scipy import stats

from coverslip.settings import Record
from coverslip.tasks.base import Targets
from coverslip.units import Floats


class RiskGroup(Record):
    """A half of the patients, and their share that is free of the event after each time."""

    patients: int
    events: int
    times: list[float]
    free: list[float]


class RiskGroups(Record):
    """The split uses no outcome, and no other is tried."""

    groups: dict[str, RiskGroup]
    log_rank_p: float | None


def split_by_risk(targets: Targets, risks: Floats) -> RiskGroups:
    """Patients who all have one risk make one group."""
    higher = risks > np.median(risks)
    groups, samples = {}, []
    for name, own in (("lower risk", targets[~higher]), ("higher risk", targets[higher])):
        if len(own):
            samples.append(stats.CensoredData.right_censored(own[:, 0], own[:, 1] == 0))
            curve = stats.ecdf(samples[-1]).sf
            times, free = curve.quantiles.tolist(), curve.probabilities.tolist()
            groups[name] = RiskGroup(
                patients=len(own), events=own[:, 1].sum(), times=times, free=free
            )
    with np.errstate(invalid="ignore", divide="ignore"):
        p_value = stats.logrank(samples[0], samples[1]).pvalue if len(samples) == 2 else np.nan
    return RiskGroups(groups=groups, log_rank_p=None if np.isnan(p_value) else float(p_value))
