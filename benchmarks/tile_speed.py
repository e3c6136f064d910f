"""Times the tile networks beside a plain PyTorch loop, on the same networks and tiles."""

import argparse
import time
from collections.abc import Callable
from copy import deepcopy
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.utils.flop_counter import FlopCounterMode

from coverslip.features.case import Case, pixels_of
from coverslip.methods.base import Training
from coverslip.methods.registry import make_method
from coverslip.methods.tile_method import TileMethod
from coverslip.progress import Reporter
from coverslip.slides.slide import resize
from coverslip.slides.tiling import Tiling
from coverslip.tasks.classification import Classification
from coverslip.workflows.intake import Intake

PAPERS_BATCH = {"fca-former": 64, "rca-msag": 128, "secanet": 80}
TASK = Classification(target="any", kind="multiclass", classes=("a", "b"))
PREDICTED_TILES = 256
# A GPU gets this many times the work.
GPU_REPEATS = 40


def seconds(work: Callable[[], object]) -> float:
    """Of one call, with whatever it left for a GPU to finish."""
    started = time.perf_counter()
    work()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - started


def plain_rates(network: torch.nn.Module, tiles: Tensor, batch_size: int) -> tuple[float, float]:
    """Tiles a second in training and in prediction: float32, and whole batches already decoded."""
    network = deepcopy(network).to(memory_format=torch.contiguous_format)
    images = tiles[:batch_size].permute(0, 3, 1, 2).contiguous() / 255
    optimiser = torch.optim.AdamW(network.parameters())

    def step(count: int) -> None:
        optimiser.zero_grad()
        targets = torch.arange(count, device=images.device) % 2
        torch.nn.functional.cross_entropy(network(images[:count]), targets).backward()
        optimiser.step()

    warming, repeats = (2, 1) if tiles.is_cpu else (batch_size, GPU_REPEATS)
    network.train()
    seconds(lambda: step(warming))
    training = seconds(lambda: [step(batch_size) for _ in range(repeats)])
    with torch.inference_mode():
        seconds(lambda: network.eval()(images[:warming]))
        prediction = seconds(lambda: [network(images) for _ in range(repeats)])
    return repeats * batch_size / training, repeats * batch_size / prediction


def compare(method: TileMethod, case: Case, batch_size: int, device: str) -> str:
    """A row of the table. Our fit includes building the network, augmenting and its inner check."""
    training = Training([case] * 10, np.arange(10) % 2, TASK, seed=0, device=device)
    fits = []
    fitting = seconds(lambda: fits.append(method.fit(training)))
    scorer, tiles = fits[0].model.scorer, list(islice(pixels_of(case), PREDICTED_TILES))
    tiles *= 1 if device == "cpu" else GPU_REPEATS
    scorer.logits(tiles[: len(tiles) // 16])
    ours = (
        8 * method.tiles_per_slide / fitting,
        len(tiles) / seconds(lambda: scorer.logits(tiles)),
    )

    side = method.input_size
    resized = np.stack([resize(tile, side, side) for tile in tiles[:batch_size]])
    resized = torch.from_numpy(resized).to(device)
    with (
        FlopCounterMode(display=False) as counter,
        torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH),
    ):
        scorer.network(resized[:1])
    size = (
        sum(p.numel() for p in scorer.network.parameters()) / 1e6,
        counter.get_total_flops() / 2e9,
    )
    plain = plain_rates(scorer.network.network, resized, batch_size)
    rates = [f"{a:.1f} / {b:.1f} = {a / b:.1f}" for a, b in zip(ours, plain, strict=True)]
    return f"| {method.name} | {size[0]:.1f} | {size[1]:.1f} | {' | '.join(rates)} |"


def main() -> None:
    """Print each network's size, and its tiles a second over the plain loop's."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slide", type=Path, help="a slide with at least 256 tiles")
    parser.add_argument("--method", action="append", choices=PAPERS_BATCH)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    intake = Intake.find(options.slide, lambda _: True, Reporter(quiet=True))
    intake.check_slides(Tiling(), None, None)
    intake.cut()
    print("| Network | Million parameters | Billion multiply-adds | Training | Prediction |")
    print("|---|---|---|---|---|")
    for name in options.method or PAPERS_BATCH:
        batch = PAPERS_BATCH[name]
        tiles = batch // 4 * (1 if options.device == "cpu" else GPU_REPEATS)
        budget = {"epochs": 1, "batch_size": batch, "tiles_per_slide": tiles}
        method = make_method({"method": name, **budget})
        print(compare(method, intake.cases()[0], batch, options.device), flush=True)


if __name__ == "__main__":
    main()
