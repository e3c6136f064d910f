"""Turning a torch encoder into an OpenVINO graph, and that into int8."""

import coverslip.tile_encoders.privacy  # noqa: F401  # isort: skip

import errno
import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import openvino

from coverslip.slides.drawing import varied_tiles
from coverslip.tile_encoders.spec import EncoderSpec

if TYPE_CHECKING:
    from torch import nn

_CALIBRATION_TILES, _SMOOTHING_TILES, _CALIBRATION_SEED = 128, 24, 0
_ATTENTION = {"ScaledDotProductAttention", "Softmax"}


def to_graph(network: "nn.Module", side: int) -> openvino.Model:
    """A float32 graph of a network that takes bytes, for one tile at a time."""
    import torch

    tile = torch.zeros((1, side, side, 3), dtype=torch.uint8)
    with _silence():
        # Given the module itself, OpenVINO would use the tracer that torch 2.16 no longer has.
        program = torch.export.export(network, (tile,))
        return openvino.convert_model(program, input=list(tile.shape))


def export(spec: EncoderSpec, weights: Path, graph: Path) -> None:
    """Save the encoder's graph."""
    from coverslip.tile_encoders.network import TileNetwork
    from coverslip.tile_encoders.pointwise import make_pointwise

    network = TileNetwork(spec, weights)
    make_pointwise(network, varied_tiles(_SMOOTHING_TILES, spec.input_size, _CALIBRATION_SEED))
    _save(to_graph(network, spec.input_size), graph)


def quantise(spec: EncoderSpec, float_graph: Path, graph: Path) -> None:
    """Calibrate on drawn tiles, so that features never depend on anyone's slides."""
    with _silence():
        import nncf

        tiles = varied_tiles(_CALIBRATION_TILES, spec.input_size, _CALIBRATION_SEED)
        model = openvino.Core().read_model(float_graph)
        kinds = [(step.get_type_name(), step.friendly_name) for step in model.get_ordered_ops()]
        attends = any(kind in _ATTENTION for kind, _ in kinds)
        # Attention and the cutting into patches are a small part of the work, and fragile.
        patches = [name for kind, name in kinds if kind == "Convolution"][:1]
        fragile = nncf.IgnoredScope(names=patches, types=[*_ATTENTION, "MatMul"], validate=False)
        model = nncf.quantize(
            model,
            nncf.Dataset(list(tiles[:, None])),
            subset_size=len(tiles),
            model_type=nncf.ModelType.TRANSFORMER if attends else None,
            ignored_scope=fragile if attends else None,
            # Seven-bit weights cannot saturate the 16-bit sums of CPUs without VNNI, so old and
            # new CPUs do the same arithmetic.
            advanced_parameters=nncf.AdvancedQuantizationParameters(
                overflow_fix=nncf.OverflowFix.ENABLE
            ),
        )
    _save(model, graph)


def _save(model: openvino.Model, graph: Path) -> None:
    try:
        openvino.save_model(model, graph, compress_to_fp16=False)
    except RuntimeError as error:
        raise OSError(errno.EIO, "it could not be written", str(graph.parent.parent)) from error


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
