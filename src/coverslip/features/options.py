"""What a user asks of features."""

from typing import Literal

from pydantic import Field

from coverslip.errors import InputError
from coverslip.features.identity import FeatureIdentity
from coverslip.slides.opening import COARSEST_MPP, FINEST_MPP
from coverslip.slides.tiling import TileOptions, Tiling
from coverslip.tile_encoders.lookup import find_encoder
from coverslip.tile_encoders.spec import Precision


class FeatureOptions(TileOptions):
    """The tiling, and how tiles are encoded."""

    context_magnification: float | None = Field(None, ge=0.5)
    """The coarser scale of methods that read two. A quarter of the magnification, unless given."""
    encoder: str = "resnet50"
    """A name, `timm:NAME`, a folder, or `NAME:FOLDER`."""
    precision: Precision | Literal["auto"] = "auto"
    mpp: float | None = Field(None, ge=FINEST_MPP, le=COARSEST_MPP)
    """The resolution of slides that state none, or an absurd one."""

    @property
    def tiling(self) -> Tiling:
        """The tiling alone."""
        return Tiling(**self.model_dump(include=set(TileOptions.model_fields)))

    @property
    def context_tiling(self) -> Tiling:
        """The tiling of the coarser scale."""
        if self.stride:
            raise InputError("Tiles of two scales nest only without a stride. Leave out --stride.")
        coarse = self.context_magnification or self.magnification / 4
        if not (tiling := self.tiling.over(coarse)):
            raise InputError(
                f"Tiles at {coarse:g}x do not hold whole tiles at {self.magnification:g}x. Give "
                "--context-magnification a half, a third or a quarter of --magnification."
            )
        return tiling

    def admits(self, identity: FeatureIdentity) -> bool:
        """Whether features of this identity meet every option that was actually given."""
        theirs = self.resolved_as(identity)
        given = self.model_dump(exclude_unset=True)
        return all(value in {getattr(theirs, key), "auto"} for key, value in given.items())

    def resolved_as(self, identity: FeatureIdentity) -> "FeatureOptions":
        """The options that make features of this identity."""
        spec, encoder = identity.encoder.spec, self.encoder
        if encoder != spec.name and find_encoder(encoder).spec != spec:
            encoder = spec.name
        tiling = identity.tiling.model_dump(include=set(TileOptions.model_fields))
        made_with = {"encoder": encoder, "precision": identity.encoder.precision}
        return self.model_copy(update=tiling | made_with)
