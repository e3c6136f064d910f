"""The plots of how far probabilities and calls can be relied on."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from coverslip.report.canvas import GREY, Plot, legend, line_styles, plot
from coverslip.report.metrics import Metrics
from coverslip.report.study import Study
from coverslip.validation.reliability import ReliabilityCurve, accuracy_by_sureness

# The accuracy of fewer calls than this jumps about, and tells nothing.
_FEWEST_CALLS = 10


def reliability_plots(study: Study, metrics: Metrics) -> Iterator[Plot]:
    """In tasks with classes."""
    if metrics.reliability:
        yield plot(
            "reliability",
            f"Probabilities from {study.first}, in tenths. Honest ones lie on the diagonal. A "
            f"larger dot has more {study.unit}s.",
            partial(_reliability, metrics.reliability[study.first].curves),
        )
        yield plot(
            "accuracy-by-share-answered",
            "Accuracy if only the surest calls are made, and the rest are left to a person.",
            partial(_abstention, study),
        )


def _reliability(curves: Mapping[str, ReliabilityCurve], axes: Axes) -> None:
    for curve, style in zip(curves.values(), line_styles(), strict=False):
        axes.plot(curve.predicted, curve.observed, linewidth=1, **style)  # type: ignore[arg-type]
        sizes = 6 + 90 * np.array(curve.cases) / max(curve.cases)
        axes.scatter(curve.predicted, curve.observed, sizes, style["color"], linewidths=0)
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    axes.set(xlabel="Predicted probability", ylabel="Share with the label")
    legend(axes, list(curves), "upper left")


def _abstention(study: Study, axes: Axes) -> None:
    cases = len(study.judged)
    shown = slice(min(_FEWEST_CALLS, cases // 2) - 1, None)
    for scores, style in zip(study.scores.values(), line_styles(), strict=False):
        accuracy = accuracy_by_sureness(study.targets, scores)
        axes.plot(np.arange(1, cases + 1)[shown] / cases, accuracy[shown], **style)  # type: ignore[arg-type]
    axes.set(xlabel=f"Share of {study.unit}s answered", ylabel="Accuracy", xlim=(0, 1))
    axes.set_ylim(min(0.5, axes.get_ylim()[0]), 1.01)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend(axes, list(study.scores), "lower left")
