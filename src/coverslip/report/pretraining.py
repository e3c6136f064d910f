"""The report of `pretrain`: its loss, and a map of the tiles before and after."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from coverslip.files import write_text
from coverslip.methods.simclr import Tuning
from coverslip.report.canvas import COLOURS, GREY, Plot, legend, plot
from coverslip.report.feature_map import EXAMPLE_SIDE, FeatureMap
from coverslip.report.templating import write_page
from coverslip.slides.slide import resize
from coverslip.units import Floats, Integers, Pixels


@dataclass(frozen=True)
class TileMap:
    """Tiles placed by t-SNE of their features, and coloured by k-means."""

    title: str
    plot: Plot
    examples: list[tuple[str, bytes]]
    """Each cluster's colour, and a strip of its most central tiles."""

    @classmethod
    def of(cls, title: str, features: Floats, tiles: Pixels) -> Self:
        """Map these tiles."""

        def pictures(chosen: Integers) -> list[Pixels]:
            return [resize(tile, EXAMPLE_SIDE, EXAMPLE_SIDE) for tile in tiles[chosen]]

        caption = f"{title} SimCLR. Tiles with like features lie together; the axes mean nothing."
        return cls(
            title, *FeatureMap.of(features).clustered(f"map-{title.lower()}", caption, pictures)
        )


def write_pretraining_report(
    folder: Path, tuning: Tuning, maps: Sequence[TileMap], settings: Mapping[str, object]
) -> None:
    """Write report.html and its figures."""

    def draw(axes: Axes) -> None:
        curve = tuning.curve
        axes.plot(curve.steps, curve.training, ".-", color=GREY)
        axes.plot([0, *curve.steps], [tuning.loss_before, *curve.inner], ".-", color=COLOURS[0])
        axes.scatter(curve.chosen, tuning.loss_after, color=COLOURS[1], zorder=3)
        axes.set(xlabel="Epoch", ylabel="Contrastive loss")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        legend(axes, ["training tiles", "held-out tiles"], "best")

    loss = plot("loss", "The dot marks the epoch that was kept.", draw)
    for figure in (loss, *(tile_map.plot for tile_map in maps)):
        write_text(folder / "figures" / f"{figure.name}.svg", figure.svg)
    shown = {"tuning": tuning, "loss": loss, "maps": maps, "settings": settings}
    write_page(folder / "report.html", "pretraining.html", **shown)
