"""`context-fusion`: fused scales, a transformer for context and convolutions for detail."""

from dataclasses import replace
from typing import ClassVar, Literal

from pydantic import Field
from torch import nn

from coverslip.methods.bag_method import TransformerMethod, TwoScaleMethod
from coverslip.methods.base import Fit, Model, Needs, State, Training, part
from coverslip.methods.network_method import INNER_FOLDS
from coverslip.methods.simclr import SimclrSettings
from coverslip.methods.tuned_context import ContextEncoder, TunedContextModel
from coverslip.networks.context_fusion import (
    ContextBranch,
    ContextFusionNetwork,
    Fusion,
    LocalBranch,
    Position,
)
from coverslip.tasks.base import Task


class ContextFusion(TransformerMethod, TwoScaleMethod):
    """Each ablation is a setting. With `pretrain_epochs`, all three of the paper's stages run."""

    name: ClassVar[str] = "context-fusion"
    description: ClassVar[str] = (
        "multi-scale context fusion, with a transformer and a convolutional branch"
    )
    heatmap: ClassVar[Literal["evidence"]] = "evidence"

    members: int = Field(INNER_FOLDS, ge=1, le=INNER_FOLDS)
    layers: int = Field(2, ge=1)
    branches: Literal["both", "context", "local"] = "both"
    fusion: Fusion = "similarity"
    position: Position = "conditional"
    pretrain_epochs: int = Field(0, ge=0)
    """Of SimCLR on the training patients' coarse tiles, in each fold. 0 keeps the run's encoder."""
    pretrain_tiles: int = Field(SimclrSettings.model_fields["tiles"].default, ge=4)

    @property
    def needs(self) -> Needs:
        """Coordinates and, for SimCLR, the slides themselves."""
        context = self.scales != "fine"
        return Needs(context, coordinates=True, pixels=context and self.pretrain_epochs > 0)

    def build(self, width: int, task: Task) -> nn.Module:
        """An untrained network."""
        branches: list[nn.Module] = []
        if self.branches != "local":
            shape = {"heads": self.heads, "layers": self.layers}
            branches.append(
                ContextBranch(width, self.hidden, self.position, dropout=self.dropout, **shape)
            )
        if self.branches != "context":
            fusion = self.fusion if self.scales == "both" else "none"
            branches.append(LocalBranch(width, self.hidden, fusion, dropout=self.dropout))
        return ContextFusionNetwork(branches, self.hidden, task.width)

    def fit(self, training: Training) -> Fit:
        """Tune the encoder of the coarse tiles first, if asked."""
        if not self.needs.pixels:
            return super().fit(training)
        settings = SimclrSettings(epochs=self.pretrain_epochs, tiles=self.pretrain_tiles)
        encoder = ContextEncoder.tuned_on(training.as_share(0.9), settings)
        cases = [encoder.encoded(case) for case in training.cases]
        fit = super().fit(replace(training.as_share(0.1), cases=cases))
        return replace(fit, model=TunedContextModel(encoder, fit.model))

    def restore(self, state: State, task: Task) -> Model:
        """The model that gave this state."""
        model = super().restore(state, task)
        if not self.needs.pixels:
            return model
        return TunedContextModel(ContextEncoder.restore(part("encoder", state)), model)
