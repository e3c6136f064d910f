"""The plots of tasks with classes."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from sklearn.metrics import precision_recall_curve, roc_curve

from coverslip.report.canvas import GREY, Plot, legend, line_styles, plot
from coverslip.report.metrics import Metrics
from coverslip.report.study import Study, file_name
from coverslip.tasks.classification import Classification
from coverslip.units import Floats, Integers, Mask


def class_plots(study: Study, task: Classification, metrics: Metrics) -> Iterator[Plot]:
    """ROC and precision-recall curves with methods overlaid, and each one's confusion matrix."""
    lines = [
        (name if task.positive else f"{asked} ({name})", actual, scores)
        for name, scored in study.scored.items()
        for asked, actual, scores in task.contrasts(study.targets, scored.outputs)
    ]
    subject = f"for {task.positive}" if task.positive else "of each against the rest"
    yield plot("roc", f"ROC curve {subject}. The diagonal is chance.", partial(_roc, lines))
    yield plot(
        "precision-recall",
        f"Precision against recall {subject}. The level line is chance.",
        partial(_precision_recall, lines),
    )
    matrices = [("", f"{study.unit}s", name, counts) for name, counts in metrics.confusion.items()]
    matrices += [
        ("-of-tiles", "tiles", name, of.confusion) for name, of in metrics.tile_level.items()
    ]
    for suffix, units, name, counts in matrices:
        yield plot(
            f"confusion{suffix}-{file_name(name)}",
            f"Confusion matrix of {name}: {units}, and their share of each label.",
            partial(_confusion, np.array(counts), task.classes),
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
