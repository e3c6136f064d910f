"""`embed` on a GPU, beside its own encoder and beside the baseline on that GPU. It needs Linux."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import safetensors.torch
from baseline_embed import network_of
from encoding_speed import BASELINE, compare, ours, own_rate, peer
from mosaics import tissue_squares, write_mosaic
from timing import HEADER, line

BASELINE_BATCH = 128


def main() -> None:
    """Print a table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slides", type=Path, help="a folder of slides that were scanned at 40x")
    parser.add_argument("--device", default="cuda")
    options = parser.parse_args()
    squares = tissue_squares(sorted(options.slides.iterdir()))
    print(HEADER)
    with TemporaryDirectory() as folder:
        work = Path(folder)
        large, tiny = (
            write_mosaic(work / str(at) / "a.svs", squares, size).parent
            for at, size in enumerate([(32, 25), (1, 1)])
        )
        (cohort := work / "cohort").mkdir()
        for number in range(4):
            (cohort / f"{number}.svs").hardlink_to(large / "a.svs")
        safetensors.torch.save_file(network_of("uni").state_dict(), work / "model.safetensors")
        for name, encoder in {"resnet50": "resnet50", "uni": f"uni:{work}"}.items():
            limit = own_rate(encoder, "float16", options.device)
            whole = ours(cohort, "--encoder", encoder, device=options.device)
            rates = (f"{rate:.0f} tiles/s" for rate in (whole[0], limit))
            line(f"`{name}`, 51,200 tiles, to the encoder alone", *rates, whole[0] / limit)
            baseline = peer(BASELINE, large, tiny, BASELINE_BATCH, name, options.device)
            compare("The same, to the baseline", whole, baseline)


if __name__ == "__main__":
    main()
