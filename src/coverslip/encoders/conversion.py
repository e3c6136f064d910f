"""Turning a torch encoder into an OpenVINO graph, and that into int8."""

import coverslip.encoders.privacy  # noqa: F401  # isort: skip

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import openvino

from coverslip.encoders.table import EncoderSpec
from coverslip.slides.drawing import varied_tiles

if TYPE_CHECKING:
    from torch import nn

_CALIBRATION_TILES, _CALIBRATION_SEED = 128, 0
_ATTENTION = {"ScaledDotProductAttention", "Softmax"}


def to_graph(network: "nn.Module", side: int) -> openvino.Model:
    """A float32 graph of a network that takes bytes, for one tile at a time."""
    import torch

    tile = torch.zeros((1, side, side, 3), dtype=torch.uint8)
    with _silence():
        return openvino.convert_model(network, example_input=tile, input=list(tile.shape))


def export(spec: EncoderSpec, weights: Path, graph: Path) -> None:
    """Save the encoder's graph."""
    from coverslip.encoders.network import TileNetwork

    model = to_graph(TileNetwork(spec, weights), spec.input_size)
    openvino.save_model(model, graph, compress_to_fp16=False)


def quantise(spec: EncoderSpec, float_graph: Path, graph: Path) -> None:
    """Calibrate on drawn tiles, so that features never depend on anyone's slides."""
    with _silence():
        import nncf

        tiles = varied_tiles(_CALIBRATION_TILES, spec.input_size, _CALIBRATION_SEED)
        model = openvino.Core().read_model(float_graph)
        attends = any(step.get_type_name() in _ATTENTION for step in model.get_ops())
        model = nncf.quantize(
            model,
            nncf.Dataset(list(tiles[:, None])),
            subset_size=len(tiles),
            # A transformer's few very large channels would otherwise leave no range for the rest.
            model_type=nncf.ModelType.TRANSFORMER if attends else None,
            # Seven-bit weights cannot saturate the 16-bit sums of CPUs without VNNI, so old and
            # new CPUs do the same arithmetic.
            advanced_parameters=nncf.AdvancedQuantizationParameters(
                overflow_fix=nncf.OverflowFix.ENABLE
            ),
        )
    openvino.save_model(model, graph, compress_to_fp16=False)


@contextmanager
def _silence() -> Iterator[None]:
    """The converters' bars and warnings are about their own internals."""
    previous = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
            yield
    finally:
        logging.disable(previous)
