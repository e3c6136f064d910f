"""Times the viewer's tiles over HTTP, beside only reading the same regions."""

import argparse
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import openslide

import coverslip
from coverslip.slides.opening import open_slide
from coverslip.viewer.library import Library
from coverslip.viewer.world import TILE, World

TILES = 60


def main() -> None:
    """Print the milliseconds for a tile of tissue that has not been read before."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a run or a prediction, made from slides")
    library = Library(folder := parser.parse_args().run, {})
    entry = library.atlas.slides[0]
    world, theirs = World(entry), openslide.OpenSlide(entry.file)
    print(
        "| Downsample | Viewer, ms | Our reader | Ratio | OpenSlide | Ratio |\n" + "|---" * 6 + "|"
    )
    with coverslip.view(folder) as viewer, open_slide(entry.file) as slide:
        address = urlsplit(viewer.url)
        connection = HTTPConnection(address.netloc)
        for zoom in range(world.native_zoom, world.native_zoom - 3, -1):
            downsample = round(world.downsample(zoom))
            level = theirs.get_best_level_for_downsample(1.01 * downsample)
            size = (round(TILE * downsample / theirs.level_downsamples[level]),) * 2
            times = []
            for column, row in np.unique(library.scores(0).coords // (TILE * downsample), axis=0)[
                :TILES
            ].tolist():
                box, marks = world.box(zoom, column, row), [time.perf_counter()]
                connection.request("GET", f"{address.path}slide/0/{zoom}/{column}/{row}")
                connection.getresponse().read()
                marks.append(time.perf_counter())
                slide.read(box, TILE, TILE)
                marks.append(time.perf_counter())
                theirs.read_region(box[:2], level, size)
                times.append(np.diff([*marks, time.perf_counter()]))
            served, *read = 1000 * np.median(times, axis=0)
            ratios = " | ".join(f"{alone:.1f} | {served / alone:.1f}" for alone in read)
            print(f"| {downsample} | {served:.1f} | {ratios} |")


if __name__ == "__main__":
    main()
