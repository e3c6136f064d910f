"""The distribution of mutation burden."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from coverslip.mutations.burden import Burden, Thresholds
from coverslip.report.canvas import COLOURS, GREY, Plot, plot


def burden_plot(burdens: Sequence[Burden], thresholds: Thresholds) -> Plot:
    """Every patient in order of burden, which shows zeros and outliers alike."""
    ranked = sorted(burdens, key=lambda one: one.tmb)
    counts = Counter(one.tmb_class for one in ranked)

    def draw(axes: Axes) -> None:
        for level, colour in zip(
            ("high", "mid", "low"), (COLOURS[1], GREY, COLOURS[0]), strict=True
        ):
            points = np.array(
                [(rank, one.tmb) for rank, one in enumerate(ranked, 1) if one.tmb_class == level]
            )
            axes.plot(
                *points.reshape(-1, 2).T, ".", color=colour, label=f"{level}: {counts[level]:,}"
            )
        for threshold in (thresholds.low, thresholds.high):
            axes.axhline(threshold, color=GREY, linewidth=0.8, linestyle=":")
        axes.set_yscale("symlog", linthresh=1, linscale=0.5)
        axes.yaxis.set_major_formatter("{x:g}")
        axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        axes.set(
            xlabel="Patients, in order of burden",
            ylabel="Mutations per megabase",
            ylim=(-0.1, 1.5 * max(ranked[-1].tmb, thresholds.high)),
        )
        axes.legend(loc="upper left")

    return plot("burden", "Mutation burden", draw)
