"""What a user asks of features, and the encoder that answers it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import Field

from coverslip.encoders.precision import choose_precision
from coverslip.encoders.stored import StoredEncoder
from coverslip.encoders.table import Precision, find_encoder
from coverslip.features.extraction import sample_tiles
from coverslip.features.identity import FeatureIdentity
from coverslip.features.store import FeatureStore
from coverslip.progress import Reporter
from coverslip.slides.opening import COARSEST_MPP, FINEST_MPP
from coverslip.slides.source import SlideSource
from coverslip.slides.tiling import Tiling


class FeatureOptions(Tiling):
    """The tiling, and how tiles are encoded."""

    encoder: str = "resnet50"
    precision: Precision | Literal["auto"] = "auto"
    mpp: float | None = Field(None, ge=FINEST_MPP, le=COARSEST_MPP)
    """The resolution of slides that state none, or an absurd one."""

    @property
    def tiling(self) -> Tiling:
        """The tiling alone."""
        return Tiling(**self.model_dump(include=set(Tiling.model_fields)))

    def admits(self, identity: FeatureIdentity) -> bool:
        """Whether features of this identity meet every option that was actually given."""
        theirs = self.resolved_as(identity)
        given = self.model_dump(exclude_unset=True)
        return all(value in {getattr(theirs, key), "auto"} for key, value in given.items())

    def resolved_as(self, identity: FeatureIdentity) -> "FeatureOptions":
        """The options that make features of this identity."""
        encoder = identity.encoder
        made_with = {"encoder": encoder.spec.name, "precision": encoder.precision}
        return self.model_copy(update=identity.tiling.model_dump() | made_with)


def choose_encoder(
    options: FeatureOptions,
    sources: Sequence[SlideSource],
    root: Path | None,
    device: str,
    reporter: Reporter,
) -> StoredEncoder:
    """The encoder that already made features under `root`, so that they mix, or else a new one."""
    spec = find_encoder(options.encoder)
    earlier = [
        store
        for store in (FeatureStore.all_under(root) if root else [])
        if store.identity.encoder.spec == spec
        and options.precision in {"auto", store.identity.encoder.precision}
    ]

    def head_start(store: FeatureStore) -> tuple[bool, int]:
        finished = sum(store.path(source.name).exists() for source in sources)
        return store.identity.tiling == options.tiling, finished

    if earlier:
        return max(earlier, key=head_start).encoder
    return choose_precision(
        spec,
        options.precision,
        device,
        lambda: sample_tiles(sources, options.tiling, spec.input_size),
        reporter,
    )
