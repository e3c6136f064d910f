"""The plots of regression and survival."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from coverslip.report.canvas import COLOURS, GREY, Plot, legend, plot
from coverslip.report.metrics import Metrics
from coverslip.report.study import Study, file_name
from coverslip.tasks.regression import Regression
from coverslip.tasks.survival import Survival
from coverslip.units import Floats
from coverslip.validation.risk_groups import RiskGroups


def regression_plots(study: Study, task: Regression) -> Iterator[Plot]:
    """Each method's predictions against the labels."""
    for name, scored in study.scored.items():
        yield plot(
            f"scatter-{file_name(name)}",
            f"Predictions of {name}. A perfect one lies on the diagonal.",
            partial(_scatter, task, study.targets, scored.outputs[:, 0]),
        )


def survival_plots(task: Survival, metrics: Metrics) -> Iterator[Plot]:
    """Each method's Kaplan-Meier curves."""
    for name, split in metrics.risk_groups.items():
        test = "" if split.log_rank_p is None else f" Log-rank p = {split.log_rank_p:.2g}."
        yield plot(
            f"kaplan-meier-{file_name(name)}",
            f"Kaplan-Meier curves, split at the median risk from {name}.{test}",
            partial(_kaplan_meier, task, split),
        )


def _scatter(task: Regression, labels: Floats, predictions: Floats, axes: Axes) -> None:
    both = np.r_[labels, predictions]
    ends = [both.min(), both.max()]
    if task.scale.origin is not None and (both > 0).any():
        linear_below = 10 ** np.ceil(np.log10(np.quantile(both[both > 0], 0.02)))
        for set_scale, axis in ((axes.set_xscale, axes.xaxis), (axes.set_yscale, axes.yaxis)):
            set_scale("symlog", linthresh=linear_below, linscale=0.5)
            axis.set_major_formatter("{x:g}")
    axes.plot(ends, ends, color=GREY, linewidth=0.8, linestyle=":")
    axes.scatter(labels, predictions, s=9, color=COLOURS[0], alpha=0.5, linewidths=0)
    axes.set(xlabel=task.target, ylabel="Prediction")


def _kaplan_meier(task: Survival, split: RiskGroups, axes: Axes) -> None:
    for group, colour in zip(split.groups.values(), COLOURS, strict=False):
        axes.plot([0, *group.times], [1, *group.free], drawstyle="steps-post", color=colour)
    axes.set(
        xlabel=task.time_column,
        ylabel=f"Share free of {task.target}",
        xlim=(0, None),
        ylim=(0, 1.01),
    )
    labels = [f"{name}: {g.events:,} events in {g.patients:,}" for name, g in split.groups.items()]
    legend(axes, labels, "lower left")
