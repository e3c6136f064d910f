"""The look that all plots share, and their way into SVG."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, product

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
GREY = "#8a8f98"
_STYLE = {
    # Text stays text, so the browser finds a font for any script and "$" is not mathematics.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "coverslip",
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
}
_MOST_LEGEND_ENTRIES_INSIDE = 5


@dataclass(frozen=True)
class Plot:
    """A finished plot."""

    name: str
    caption: str
    svg: str


def plot(name: str, caption: str, draw: Callable[[Axes], None]) -> Plot:
    """Draw on new axes."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(3.7, 3.4))
        draw(figure.subplots())
        svg = io.StringIO()
        figure.savefig(svg, format="svg", bbox_inches="tight", metadata={"Date": None})
    return Plot(name, caption, svg.getvalue())


def line_styles() -> Iterator[dict[str, str]]:
    """A style for each line, all different up to 28."""
    dashes_and_colours = product(("-", "--", ":", "-."), COLOURS)
    return cycle({"linestyle": dash, "color": colour} for dash, colour in dashes_and_colours)


def legend(axes: Axes, labels: Sequence[str], corner: str) -> None:
    """Labels are given outright, or matplotlib would hide those that start with an underscore."""
    lines = axes.lines[: len(labels)]
    if len(labels) > _MOST_LEGEND_ENTRIES_INSIDE:
        axes.legend(lines, labels, loc="upper center", bbox_to_anchor=(0.45, -0.17), ncols=2)
    else:
        axes.legend(lines, labels, loc=corner)  # type: ignore[call-overload]
