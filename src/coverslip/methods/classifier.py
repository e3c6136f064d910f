"""`timm:NAME` and `torchvision:NAME`: any stock classifier, trained on tiles."""

import coverslip.tile_encoders.privacy  # noqa: F401  # isort: skip

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Self

import timm
import torchvision
from pydantic import model_validator
from torch import Tensor, nn

from coverslip.errors import InputError
from coverslip.methods.tile_method import Colours, TileMethod
from coverslip.tile_encoders.describing import timm_spec
from coverslip.tile_encoders.weights import fetch_weights, read_tensors

LIBRARIES = ("timm", "torchvision")
# These two have side outputs for ImageNet's training, and their weights expect other colours.
_INCEPTIONS = {"googlenet", "inception_v3"}


class Classifier(TileMethod):
    """The last layer is replaced by one for the task, with dropout before it."""

    name: ClassVar[str] = "classifier"
    description: ClassVar[str] = "an image classifier on single tiles"

    network: str = "timm:resnet50.tv_in1k"

    @property
    def _architecture(self) -> str:
        return self.network.partition(":")[2]

    @property
    def _of_timm(self) -> bool:
        return self.network.startswith("timm:")

    @model_validator(mode="after")
    def _exists(self) -> Self:
        library, _, name = self.network.partition(":")
        if library == "timm":
            tagged = timm.list_pretrained(name if "." in name else f"{name}.*")
            known = timm.is_model(name) and bool(tagged or not (self.pretrained or "." in name))
        else:
            known = library == "torchvision" and name in torchvision.models.list_models(
                torchvision.models
            )
        if not known:
            kind = "pretrained classifier" if self.pretrained else "classifier"
            raise ValueError(f"neither timm nor torchvision has the {kind} '{self.network}'")
        return self

    def build(self, outputs: int, *, pretrained: bool) -> nn.Module:
        """The network, with its library's default weights or from nothing."""
        make = self._from_timm if self._of_timm else self._from_torchvision
        network = make(outputs, pretrained=pretrained)
        _last_layer(network)[1].register_forward_pre_hook(partial(_drop, self.dropout))
        return network

    def pretrained_colours(self) -> Colours:
        """What the pretrained weights expect."""
        config = self._timm_config()
        return (config.mean, config.std) if config else super().pretrained_colours()

    def new_parameters(self, network: nn.Module) -> Callable[[str], bool]:
        """The last layer."""
        last, _ = _last_layer(network)
        return lambda name: name.startswith(f"{last}.")

    def _timm_config(self) -> timm.models.PretrainedCfg | None:
        return timm.models.get_pretrained_cfg(self._architecture) if self._of_timm else None

    def _from_timm(self, outputs: int, *, pretrained: bool) -> nn.Module:
        options: dict[str, Any] = {"num_classes": outputs, "pretrained": pretrained}
        if pretrained:
            state = read_tensors(fetch_weights(timm_spec(self._architecture)))
            options["pretrained_cfg_overlay"] = {"state_dict": state, "custom_load": False}
        if (config := self._timm_config()) and config.fixed_input_size:
            options["img_size"] = self.input_size
        return timm.create_model(self._architecture, **options)

    def _from_torchvision(self, outputs: int, *, pretrained: bool) -> nn.Module:
        options: dict[str, Any] = {"num_classes": outputs}
        if self._architecture in _INCEPTIONS:
            options |= {
                "aux_logits": False,
                "init_weights": True,
                "transform_input": self.pretrained,
            }
        if self._architecture.startswith("vit_"):
            options["image_size"] = self.input_size
        network: nn.Module = torchvision.models.get_model(self._architecture, **options)
        if pretrained:
            published = torchvision.models.get_model_weights(self._architecture).DEFAULT
            try:
                weights = published.get_state_dict(
                    progress=False, check_hash=True, weights_only=True
                )
            except OSError as error:
                raise InputError(
                    f"The weights of {self.network} could not be downloaded from pytorch.org. "
                    "Connect to the internet once, or add --set pretrained=false."
                ) from error
            # Old DenseNet files write "norm.1" for "norm1".
            by_name = {name.replace(".", ""): values for name, values in weights.items()}
            is_new, own = self.new_parameters(network), network.state_dict()
            wanted = [name for name in own if not is_new(name) and "num_batches" not in name]
            try:
                network.load_state_dict(own | {n: by_name[n.replace(".", "")] for n in wanted})
            except RuntimeError as error:
                raise InputError(
                    f"The weights of {self.network} do not fit this input_size."
                ) from error
        return network


def _last_layer(network: nn.Module) -> tuple[str, nn.Module]:
    layers: list[tuple[str, nn.Module]] = [
        pair for pair in network.named_modules() if isinstance(pair[1], nn.Linear | nn.Conv2d)
    ]
    return layers[-1]


def _drop(share: float, layer: nn.Module, inputs: tuple[Tensor]) -> Tensor:
    return nn.functional.dropout(inputs[0], share, layer.training)
