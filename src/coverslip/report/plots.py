"""The plots of a study's report."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator
from sklearn.metrics import precision_recall_curve, roc_curve

from coverslip.methods.base import LearningCurve
from coverslip.report.canvas import COLOURS, GREY, Plot, legend, line_styles, plot
from coverslip.report.metrics import Metrics
from coverslip.report.study import Study, file_name
from coverslip.units import Floats, Integers, Mask


def performance_plots(study: Study, metrics: Metrics) -> Iterator[Plot]:
    """ROC and precision-recall curves with methods overlaid, and each one's confusion matrix."""
    task, targets, outputs = study.task, study.targets, study.outputs
    lines = [
        (name if task.positive else f"{task.classes[c]} ({name})", targets == c, of_method[:, c])
        for name, of_method in outputs.items()
        for c in task.scored_classes
    ]
    subject = f"for {task.positive}" if task.positive else "of each class against the rest"
    yield plot("roc", f"ROC curve {subject}. The diagonal is chance.", partial(_roc, lines))
    yield plot(
        "precision-recall",
        f"Precision against recall {subject}. The level line is chance.",
        partial(_precision_recall, lines),
    )
    for name, of_method in outputs.items():
        yield plot(
            f"confusion-{file_name(name)}",
            f"Confusion matrix of {name}: patients, and their share of each label.",
            partial(_confusion, task.confusion(targets, of_method), task.classes),
        )

    for name, of_tiles in metrics.tile_level.items():
        yield plot(
            f"confusion-of-tiles-{file_name(name)}",
            f"Confusion matrix of {name}: tiles, and their share of each label.",
            partial(_confusion, np.array(of_tiles.confusion), task.classes),
        )


def learning_plots(study: Study) -> Iterator[Plot]:
    """Each method's fits, a line for each."""
    for name, result in study.results.items():
        for axis in dict.fromkeys(curve.axis for curve in result.curves):
            yield plot(
                f"learning-{file_name(name)}-{axis}",
                f"{name}: a line for each fit, and a dot at the {axis} that it kept.",
                partial(_learning, [curve for curve in result.curves if curve.axis == axis]),
            )


def _roc(lines: list[tuple[str, Mask, Floats]], axes: Axes) -> None:
    for (_, actual, scores), style in zip(lines, line_styles(), strict=False):
        axes.plot(*roc_curve(actual, scores)[:2], **style)  # type: ignore[arg-type]
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    axes.set(
        xlabel="1 - specificity", ylabel="Recall (sensitivity)", xlim=(-0.01, 1), ylim=(0, 1.01)
    )
    legend(axes, [label for label, _, _ in lines], "lower right")


def _precision_recall(lines: list[tuple[str, Mask, Floats]], axes: Axes) -> None:
    for (_, actual, scores), style in zip(lines, line_styles(), strict=False):
        precision, recall, _ = precision_recall_curve(actual, scores)
        axes.plot(recall, precision, drawstyle="steps-post", **style)  # type: ignore[arg-type]
    for share in {actual.mean() for _, actual, _ in lines}:
        axes.axhline(share, color=GREY, linewidth=0.8, linestyle=":")
    axes.set(xlabel="Recall (sensitivity)", ylabel="Precision", xlim=(0, 1.01), ylim=(0, 1.01))
    legend(axes, [label for label, _, _ in lines], "lower left")


def _confusion(counts: Integers, classes: Sequence[str], axes: Axes) -> None:
    shares = counts / counts.sum(axis=1, keepdims=True)
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1.15, edgecolor="white")
    for (row, column), share in np.ndenumerate(shares):
        axes.text(
            column + 0.5,
            row + 0.5,
            f"{counts[row, column]:,}\n{share:.0%}",
            ha="center",
            va="center",
            color="white" if share > 0.6 else "black",
            fontsize=min(11, 48 / len(classes)),
        )
    middles, crowded = np.arange(len(classes)) + 0.5, len("".join(classes)) > 30
    axes.set_xticks(middles, classes, rotation=40 * crowded, ha="right" if crowded else "center")
    axes.set_yticks(middles, classes)
    axes.set(xlabel="Prediction", ylabel="Label", ylim=(len(classes), 0))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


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
    axes.set_ylim(bottom=0)
    legend(axes, ["training patients", "inner held-out patients"], "best")
