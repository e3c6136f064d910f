"""Encoding as CLAM and TRIDENT do it: OpenSlide, a DataLoader with workers, float32 PyTorch.

On a GPU it takes float16 and pinned memory.

Usage: baseline_embed.py SLIDE_FOLDER OUT_FOLDER [BATCH_SIZE [ENCODER [DEVICE]]]
"""

import os
import sys
from pathlib import Path

import cv2
import h5py
import numpy as np
import openslide
import timm
import torch
from torchvision import transforms

TILE_MICRONS = 128
NETWORKS = {
    "resnet50": ("resnet50.tv_in1k", {"features_only": True, "out_indices": (3,)}),
    "dinov2-small": ("vit_small_patch14_dinov2.lvd142m", {"img_size": 224, "num_classes": 0}),
    "uni": ("vit_large_patch16_224", {"init_values": 1e-5, "num_classes": 0}),
}
PREPARE = transforms.Compose(
    [
        transforms.Resize(224),
        transforms.ToTensor(),
        transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
    ]
)


class Tiles(torch.utils.data.Dataset):
    """A slide's tissue tiles at 20x, found by Otsu's threshold on saturation."""

    def __init__(self, path: Path) -> None:
        self.path, self.slide = path, None
        with openslide.OpenSlide(path) as slide:
            self.side = round(TILE_MICRONS / float(slide.properties["openslide.mpp-x"]))
            across, down = (length // self.side for length in slide.dimensions)
            small = np.asarray(slide.get_thumbnail((2048, 2048)).convert("RGB"))
        saturation = cv2.medianBlur(cv2.cvtColor(small, cv2.COLOR_RGB2HSV)[..., 1], 7)
        _, mask = cv2.threshold(saturation, 0, 255, cv2.THRESH_OTSU)
        shares = cv2.resize(mask, (across, down), interpolation=cv2.INTER_AREA) / 255
        self.coords = np.argwhere(shares > 0.1)[:, ::-1] * self.side

    def __len__(self) -> int:
        """The number of tiles."""
        return len(self.coords)

    def __getitem__(self, index: int) -> torch.Tensor:
        """Each worker opens its own handle."""
        self.slide = self.slide or openslide.OpenSlide(self.path)
        region = self.slide.read_region(tuple(self.coords[index]), 0, (self.side, self.side))
        return PREPARE(region.convert("RGB"))


def network_of(encoder: str) -> torch.nn.Module:
    """UNI's weights are gated, so it gets random ones."""
    name, options = NETWORKS[encoder]
    return timm.create_model(name, pretrained=encoder != "uni", **options).eval()


def main(
    slides: Path, out: Path, batch_size: str = "32", encoder: str = "resnet50", device: str = "cpu"
) -> None:
    """Write a feature file for each slide."""
    network, on_gpu = network_of(encoder).to(device), device != "cpu"
    for path in sorted(slides.iterdir()):
        tiles = Tiles(path)
        loader = torch.utils.data.DataLoader(
            tiles, int(batch_size), num_workers=os.cpu_count(), pin_memory=on_gpu
        )
        with torch.inference_mode(), torch.autocast(device, torch.float16, enabled=on_gpu):
            outputs = (network(batch.to(device, non_blocking=True)) for batch in loader)
            features = torch.cat(
                [o[0].mean(dim=(2, 3)) if isinstance(o, list) else o for o in outputs]
            )
        with h5py.File(out / f"{path.stem}.h5", "w") as file:
            file["features"], file["coords"] = features.float().cpu().numpy(), tiles.coords


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
