"""Tiles or patients in two dimensions, so that those with like features lie together."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize

from coverslip.explain.jpeg import as_jpeg
from coverslip.report.canvas import COLOURS, GREY, Plot, plot
from coverslip.units import Floats, Integers, Pixels

EXAMPLE_SIDE = 112
_AXES, _STEPS = 30, 400
_CLUSTERS, _EXAMPLES = 6, 6
_LONGEST_NAME = 36


@dataclass(frozen=True)
class FeatureMap:
    """Placed by t-SNE."""

    directions: Floats
    points: Floats

    @classmethod
    def of(cls, features: Floats) -> Self:
        """Of at least four rows that are not all alike."""
        directions = normalize(features)
        directions = PCA(min(_AXES, *directions.shape), random_state=0).fit_transform(directions)
        perplexity = min(30, (len(features) - 1) / 3)
        placing = TSNE(perplexity=perplexity, max_iter=_STEPS, angle=0.8, random_state=0)
        return cls(directions, placing.fit_transform(directions))

    def coloured(
        self, name: str, caption: str, groups: Sequence[str], cohort: Iterable[str]
    ) -> Plot:
        """The `cohort`'s largest groups get a colour each. The rest, and empty names, are grey."""
        named = sorted(
            group for group, _ in Counter(filter(None, cohort)).most_common(len(COLOURS))
        )
        colours = dict(zip(named, COLOURS, strict=False))

        def draw(axes: Axes) -> None:
            self._scatter([colours.get(group, GREY) for group in groups], axes)
            marks = [axes.scatter([], [], s=20, color=colour) for colour in colours.values()]
            labels = [group[:_LONGEST_NAME] for group in named]
            axes.legend(
                marks,
                labels,
                loc="upper center",
                bbox_to_anchor=(0.5, 0),
                ncols=1 if max(map(len, labels), default=0) > _LONGEST_NAME // 2 else 2,
                columnspacing=0.5,
                handletextpad=0,
            )

        return plot(name, caption, draw)

    def clustered(
        self, name: str, caption: str, pictures: Callable[[Integers], Sequence[Pixels]]
    ) -> tuple[Plot, list[tuple[str, bytes]]]:
        """Coloured by k-means, and each cluster's colour with a strip of its most central tiles."""
        count = min(_CLUSTERS, len(np.unique(self.directions.round(4), axis=0)) // 2 or 1)
        clusters = KMeans(count, n_init=4, random_state=0).fit(self.directions)
        order = np.argsort(clusters.transform(self.directions).min(axis=1))
        central = (pictures(order[clusters.labels_[order] == c][:_EXAMPLES]) for c in range(count))
        strips = [(COLOURS[c], as_jpeg(np.hstack(of))) for c, of in enumerate(central) if len(of)]
        colours = [COLOURS[cluster] for cluster in clusters.labels_]
        return plot(name, caption, lambda axes: self._scatter(colours, axes)), strips

    def _scatter(self, colours: Sequence[str], axes: Axes) -> None:
        size = np.clip(6000 / len(colours), 7, 30)
        axes.scatter(
            self.points[:, 0], self.points[:, 1], s=size, c=colours, alpha=0.8, linewidths=0
        )
        axes.set_axis_off()
