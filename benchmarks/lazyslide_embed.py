"""Encoding with LazySlide at its defaults. Run it with the Python of LazySlide's own environment.

Usage: lazyslide_embed.py SLIDE_FOLDER OUT_FOLDER
"""

import sys
from pathlib import Path

import h5py
import lazyslide
from wsidata import open_wsi


def main(slides: Path, out: Path) -> None:
    """Write a feature file for each slide. LazySlide runs the whole of ResNet-50."""
    for path in sorted(slides.iterdir()):
        slide = open_wsi(path, store=str(out / f"{path.stem}.zarr"), reader="openslide")
        lazyslide.pp.find_tissues(slide)
        lazyslide.pp.tile_tissues(slide, 256, mpp=0.5)
        lazyslide.tl.feature_extraction(slide, "resnet50", device="cpu")
        with h5py.File(out / f"{path.stem}.h5", "w") as file:
            file["features"] = slide.tables["resnet50_tiles"].X


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
