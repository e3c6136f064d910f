"""`embed` beside its own encoder and beside its peers."""

import os
import shutil
import sys
import time
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
from mosaics import tissue_squares, write_mosaic, write_strips
from timing import COVERSLIP, Cost, line, measure

import coverslip
from coverslip.jobs import in_threads
from coverslip.progress import Reporter
from coverslip.slides.drawing import varied_tiles
from coverslip.tile_encoders.lookup import find_encoder
from coverslip.tile_encoders.spec import Precision
from coverslip.tile_encoders.stored import StoredEncoder

HERE = Path(__file__).parent
BASELINE = [sys.executable, HERE / "baseline_embed.py"]


def tiles_and_cost(*command: object) -> tuple[int, Cost]:
    """Run a command whose "{out}" is a new folder, and count the tiles that it encoded."""
    with TemporaryDirectory() as out:
        cost = measure([out if part == "{out}" else part for part in command])
        tiles = 0
        for path in Path(out).rglob("*.h5"):
            with h5py.File(path) as file:
                tiles += len(file["features"])
    return tiles, cost


def ours(slides: Path, *options: object, device: str = "cpu") -> tuple[float, Cost]:
    """Tiles a second of the whole command."""
    command = [*COVERSLIP, "embed", slides, "--out", "{out}", "--device", device, *options]
    tiles, cost = tiles_and_cost(*command)
    return tiles / cost.seconds, cost


def peer(command: list[object], slides: Path, tiny: Path, *options: object) -> tuple[float, Cost]:
    """Tiles a second without the start-up, which is what a very large slide would show."""
    (few, start), (many, cost) = (
        tiles_and_cost(*command, folder, "{out}", *options) for folder in (tiny, slides)
    )
    return (many - few) / (cost.seconds - start.seconds), cost


def own_rate(name: str = "resnet50", precision: Precision = "int8", device: str = "cpu") -> float:
    """Of an encoder, on tiles in memory. It is left prepared, with the float32 that checks it."""
    origin, quiet = find_encoder(name), Reporter(quiet=True)
    StoredEncoder.prepare(origin, "float32", quiet)
    encoder = StoredEncoder.prepare(origin, precision, quiet).start(device)
    batches = [varied_tiles(encoder.batch_size, 224, seed=0)] * 150
    started = time.perf_counter()
    return sum(map(len, in_threads(encoder.encode, batches))) / (time.perf_counter() - started)


def compare(what: str, own: tuple[float, Cost], other: tuple[float, Cost]) -> None:
    """A row with both rates and their ratio."""
    theirs = f"{other[0]:.1f} tiles/s in {other[1].gigabytes:.2f} GB"
    line(what, f"{own[0]:.1f} tiles/s", theirs, own[0] / other[0], own[1])


def _mosaics(
    options: Namespace, work: Path, own: tuple[int, int], *, jpeg2000: bool = False
) -> list[Path]:
    """Folders with a slide for coverslip, and with a small and a tiny one for its slower peers."""
    coverslip.encoders(fetch=["resnet50", "dinov2-small"], quiet=True)
    squares = tissue_squares(sorted(options.slides.iterdir()))[: 2 if jpeg2000 else None]
    return [
        write_mosaic(work / str(at) / "a.svs", squares, size, jpeg2000=jpeg2000).parent
        for at, size in enumerate([own, (6, 4), (1, 1)])
    ]


def against_peers(options: Namespace, work: Path) -> None:
    """On a large JPEG slide."""
    large, small, tiny = _mosaics(options, work, (20, 16))
    limit, whole = own_rate(), ours(large)
    rate = f"{whole[0]:.1f} tiles/s"
    line(
        "5,120 tiles, to the encoder alone",
        rate,
        f"{limit:.1f} tiles/s",
        whole[0] / limit,
        whole[1],
    )
    compare("The same, to the baseline", whole, baseline := peer(BASELINE, small, tiny, 32))
    tried = {size: peer(BASELINE, small, tiny, size) for size in options.batch_sizes} | {
        32: baseline
    }
    best = max(tried, key=lambda size: tried[size][0])
    compare(f"To the baseline at its best batch size, {best}", whole, tried[best])
    if options.lazyslide:
        command = [options.lazyslide, HERE / "lazyslide_embed.py"]
        compare("To LazySlide", whole, peer(command, small, tiny))
    if "vnni" in Path("/proc/cpuinfo").read_text():
        os.environ["ONEDNN_MAX_CPU_ISA"] = "AVX2"
        compare("To the baseline, both held to AVX2", ours(large), peer(BASELINE, small, tiny, 32))
        del os.environ["ONEDNN_MAX_CPU_ISA"]


def other_inputs(options: Namespace, work: Path) -> None:
    """Two scales, a transformer, JPEG 2000 and small images."""
    medium, small, tiny = _mosaics(options, work, (8, 8))
    one, both = ours(medium)[1], ours(medium, "--magnification", 20, "--magnification", 5)[1]
    times = (f"{cost.seconds:.1f} s" for cost in (both, one))
    line("1,024 tiles with 5x, to 20x alone", *times, both.seconds / one.seconds, both)
    compare(
        "`dinov2-small`, 1,024 tiles, to its baseline",
        ours(medium, "--encoder", "dinov2-small"),
        peer(BASELINE, small, tiny, 32, "dinov2-small"),
    )
    medium, small, tiny = _mosaics(options, work, (8, 8), jpeg2000=True)
    compare(
        "JPEG 2000, 1,024 tiles, to the baseline", ours(medium), peer(BASELINE, small, tiny, 32)
    )

    images, limit = sorted(options.images.iterdir()), own_rate()
    (tenth := work / "tenth").mkdir()
    for image in images[::10]:
        shutil.copy(image, tenth)
    (rate, cost), (_, few) = (ours(folder, "--mpp", 0.5) for folder in (options.images, tenth))
    what = f"{len(images)} small images, to the encoder alone"
    line(what, f"{rate:.1f} tiles/s", f"{limit:.1f} tiles/s", rate / limit, cost)
    times = (f"{each.seconds:.1f} s" for each in (cost, few))
    line("The same, to a tenth as many", *times, cost.seconds / few.seconds)


def huge_slides(options: Namespace, work: Path) -> None:
    """Memory on 150,000 x 100,000 pixels. The slides are mostly glass, to keep the run short."""
    squares, canvas = tissue_squares(sorted(options.slides.iterdir())), (150_000, 100_000)
    slides = {
        "a pyramid": write_mosaic(work / "a.svs", squares, (4, 4), canvas=canvas),
        "flat tiles": write_mosaic(work / "b.svs", squares, (4, 4), canvas=canvas, downsamples=[1]),
        "flat strips": write_strips(work / "c.tif", squares[0], canvas),
    }
    for name, path in slides.items():
        cost = ours(path, "--mpp", 0.25, "--precision", "int8")[1]
        line(f"15 gigapixels as {name}", f"{cost.seconds:.0f} s", "", None, cost)
