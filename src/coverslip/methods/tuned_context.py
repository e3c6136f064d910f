"""Coarse features from an encoder that SimCLR tuned on the training patients alone."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Self

import numpy as np

from coverslip.errors import InputError
from coverslip.features.bag import Bag
from coverslip.features.case import Case
from coverslip.methods.base import Model, Prediction, State, Training, nested, part
from coverslip.methods.network_method import load_weights, weights_of
from coverslip.methods.simclr import SimclrSettings, tune
from coverslip.settings import digest
from coverslip.slides.opening import open_slide
from coverslip.slides.tile_cache import TileCache, TiledSlide
from coverslip.slides.tile_pool import TilePool, share_out
from coverslip.tile_encoders.network import TileNetwork
from coverslip.tile_encoders.spec import EncoderSpec
from coverslip.tile_encoders.torch_runtime import TorchEncoder
from coverslip.tile_encoders.weights import fetch_weights


class ContextEncoder:
    """Encodes a case's coarse tiles again, from its slides, and remembers the result."""

    def __init__(self, network: TileNetwork, device: str) -> None:
        self._network = network.eval()
        self._encoded: dict[Case, Case] = {}
        self.move_to(device)

    def move_to(self, device: str) -> None:
        """Encode on this device."""
        self._encoder = TorchEncoder(self._network, device, half=False)

    @classmethod
    def tuned_on(cls, training: Training, settings: SimclrSettings) -> "ContextEncoder":
        """Tune the run's encoder. Methods with the same training patients share the result."""
        signatures = [bag.signature for case in training.cases for bag in case.context]
        key = digest(settings, training.seed, signatures)
        if isinstance(earlier := training.shared.get(key), ContextEncoder):
            training.advance(1)
            return earlier

        identity = training.cases[0].context[0].kind.identity
        assert identity
        if (spec := identity.encoder.spec).own_weights or spec.library != "timm":
            raise InputError(
                f"SimCLR starts only from timm's published weights, which {spec.name} is not. Add "
                "--set pretrain_epochs=0."
            )
        slides = [slide for case in training.cases for slide in case.coarse.tiled_slides()]
        slides = share_out(slides, settings.tiles, np.random.default_rng(training.seed))
        network = TileNetwork(spec, fetch_weights(spec))
        tune(
            network,
            TilePool(slides, TileCache(spec.input_size)),
            settings,
            seed=training.seed,
            device=training.device,
            advance=training.advance,
            checkpoint=training.scratch / f"simclr-{key}.pt" if training.scratch else None,
        )
        training.shared[key] = encoder = cls(network, training.device)
        return encoder

    def encoded(self, case: Case) -> Case:
        """The case with its coarse features replaced."""
        if case not in self._encoded:
            pairs = zip(case.coarse.tiled_slides(), case.context, strict=True)
            self._encoded[case] = replace(case, context=tuple(self._bag(*pair) for pair in pairs))
        return self._encoded[case]

    def _bag(self, tiled: TiledSlide, bag: Bag) -> Bag:
        grid, size = tiled.grid, self._network.spec.input_size
        batches = np.array_split(np.arange(bag.tiles), ceil(bag.tiles / self._encoder.batch_size))
        with open_slide(tiled.source.path) as slide:
            parts = [
                self._encoder.encode(tiled.source.read_tiles(slide, grid.only(b), size))
                for b in batches
            ]
        return bag.holding(np.concatenate(parts))

    def state(self) -> State:
        """The encoder's description and weights."""
        spec = np.frombuffer(self._network.spec.model_dump_json().encode(), np.uint8)
        return {"spec": spec, **nested("weights", weights_of(self._network))}

    @classmethod
    def restore(cls, state: State) -> Self:
        """Undo `state`."""
        network = TileNetwork(EncoderSpec.model_validate_json(state["spec"].tobytes()), None)
        load_weights(network, part("weights", state))
        return cls(network, "cpu")


@dataclass(frozen=True)
class TunedContextModel(Model):
    """A model that reads coarse tiles through its own encoder."""

    encoder: ContextEncoder
    model: Model

    def predict(self, case: Case) -> Prediction:
        """Encode, then score."""
        return self.model.predict(self.encoder.encoded(case))

    def move_to(self, device: str) -> None:
        """Encode on this device."""
        self.encoder.move_to(device)

    def state(self) -> State:
        """The model and its encoder."""
        return self.model.state() | nested("encoder", self.encoder.state())
