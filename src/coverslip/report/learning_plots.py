"""Learning curves."""

from collections.abc import Iterator
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from coverslip.methods.base import LearningCurve
from coverslip.report.canvas import COLOURS, GREY, Plot, legend, plot
from coverslip.report.study import Study, file_name


def learning_plots(study: Study) -> Iterator[Plot]:
    """Each method's fits, a line for each."""
    for name, result in study.results.items():
        for axis in dict.fromkeys(curve.axis for curve in result.curves):
            yield plot(
                f"learning-{file_name(name)}-{axis}",
                f"{name}: a line for each fit, and a dot at the {axis} that it kept.",
                partial(_learning, [curve for curve in result.curves if curve.axis == axis]),
            )


def _learning(curves: list[LearningCurve], axes: Axes) -> None:
    for curve in curves:
        axes.plot(curve.steps, curve.training, color=GREY, linewidth=0.9, alpha=0.6)
        axes.plot(curve.steps, curve.inner, color=COLOURS[0], linewidth=0.9, alpha=0.6)
        kept = curve.inner[curve.steps.index(curve.chosen)]
        axes.scatter(curve.chosen, kept, s=12, color=COLOURS[1], zorder=3)
    if curves[0].axis == "penalty":
        axes.set(xscale="log", xlabel="Ridge penalty", ylabel="Squared error (1 is guessing)")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_major_locator(LogLocator(100))
        axes.minorticks_off()
    else:
        axes.set(xlabel="Epoch", ylabel="Loss")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_ylim(bottom=min(0, *axes.get_ylim()))
    legend(axes, ["training patients", "inner held-out patients"], "best")
