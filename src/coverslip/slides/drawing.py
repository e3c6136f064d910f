"""Draws H&E-like tissue: for the demo, the tests and the calibration of int8 encoders.

Two maps of stain amount, haematoxylin and eosin, are drawn and then mixed by the Beer-Lambert law.
Lengths are in pixels at 20x.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from coverslip.units import Floats, Mask, Pixels

_HAEMATOXYLIN = (0.65, 0.70, 0.29)
_EOSIN = (0.10, 0.95, 0.28)
_SUBPIXEL_BITS = 3
_SHARE_WITH_UNSCANNED_AREA = 0.12


@dataclass(frozen=True)
class Nuclei:
    """A population of nuclei."""

    density: float = 12
    """Nuclei in 100 x 100 pixels."""
    radius: float = 5
    elongation: float = 1.6
    darkness: float = 1.2


@dataclass(frozen=True)
class Stain:
    """How a laboratory and its scanner render the two dyes."""

    haematoxylin: tuple[float, ...] = _HAEMATOXYLIN
    """Absorption of red, green and blue."""
    eosin: tuple[float, ...] = _EOSIN
    glass: float = 244

    @classmethod
    def varied(cls, rng: np.random.Generator, spread: float) -> Self:
        """A stain whose hues and strengths stray from the usual by `spread`, 0 to 1."""

        def dye(usual: tuple[float, ...]) -> tuple[float, ...]:
            hue = np.clip(usual + rng.normal(0, 0.11 * spread, 3), 0.02, None)
            return tuple(hue * np.exp(rng.normal(0, 0.4 * spread)))

        return cls(dye(_HAEMATOXYLIN), dye(_EOSIN), 244 + spread * rng.uniform(-14, 11))

    def scaled(self, strength: float) -> Self:
        """The same stain, paler below 1 and deeper above."""
        return type(self)(
            tuple(strength * part for part in self.haematoxylin),
            tuple(strength * part for part in self.eosin),
            self.glass,
        )


def smooth_noise(
    rng: np.random.Generator, shape: tuple[int, int], grain: float, stretch: float = 1
) -> Floats:
    """Noise of about unit deviation, in patches `grain` high and `stretch` times as wide."""
    height, width = shape
    coarse = (int(height / grain) + 2, int(width / grain / stretch) + 2)
    noise = rng.standard_normal(coarse, dtype=np.float32)
    return np.asarray(cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC), np.float32)


def draw_tissue(
    rng: np.random.Generator,
    tissue: Mask,
    populations: list[tuple[Nuclei, Mask]],
    stain: Stain,
    gaps: float = 0.15,
) -> Pixels:
    """Draw stroma where `tissue` is set, and each population of nuclei within its own mask.

    `gaps`, from 0 to 1, opens clefts and lumens in the stroma.
    """
    shape = (tissue.shape[0], tissue.shape[1])
    openings = smooth_noise(rng, shape, 34) + 0.4 * smooth_noise(rng, shape, 9)
    solid = np.clip(4 * (2.1 - 4 * gaps - openings), 0, 1) * tissue
    eosin = np.clip(0.5 + 0.15 * _fibres(rng, shape) + 0.1 * smooth_noise(rng, shape, 70), 0, None)
    nuclei = np.zeros(shape, np.uint8)
    for population, region in populations:
        _scatter(rng, nuclei, population, region & (solid > 0.5))
    chromatin = nuclei * np.clip(1 + 0.25 * smooth_noise(rng, shape, 2), 0.2, None) / 100
    haematoxylin = chromatin + 0.22 * eosin * solid + 0.25 * cv2.blur(chromatin, (21, 21)) * solid
    amounts = np.dstack([haematoxylin, eosin * solid * np.where(nuclei, 0.4, 1)]).astype(np.float32)
    absorption = np.array([stain.haematoxylin, stain.eosin], np.float32).T
    light = stain.glass * np.exp(-cv2.transform(cv2.GaussianBlur(amounts, (0, 0), 0.7), absorption))
    light += 1.5 * rng.standard_normal((*shape, 1), dtype=np.float32)
    return np.asarray(np.clip(light, 0, 255), np.uint8)


def _fibres(rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
    """Streaks that bend like collagen."""
    streaks = smooth_noise(rng, shape, 2.5, stretch=7) + 0.5 * smooth_noise(rng, shape, 2)
    rows, columns = np.indices(shape, np.float32)
    angle = rng.uniform(0, np.pi)
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    along = cos * columns + sin * rows + 25 * smooth_noise(rng, shape, 130)
    across = cos * rows - sin * columns + 25 * smooth_noise(rng, shape, 130)
    bent = cv2.remap(streaks, along, across, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return np.asarray(bent, np.float32)


def _scatter(rng: np.random.Generator, canvas: Pixels, nuclei: Nuclei, region: Mask) -> None:
    """Paint nuclei on `canvas`, as a hundred times their amount of haematoxylin."""
    centres = rng.integers(0, region.shape, (rng.poisson(nuclei.density * region.size / 1e4), 2))
    centres = centres[region[centres[:, 0], centres[:, 1]]] << _SUBPIXEL_BITS
    radii = nuclei.radius * rng.lognormal(0, 0.2, len(centres)) * (1 << _SUBPIXEL_BITS)
    stretches = np.sqrt(rng.uniform(1, 2 * nuclei.elongation - 1, len(centres)))
    amounts = np.minimum(100 * nuclei.darkness * rng.lognormal(0, 0.25, len(centres)), 255)
    for (y, x), radius, stretch, amount in zip(centres, radii, stretches, amounts, strict=True):
        axes = (round(radius * stretch), round(radius / stretch))
        outline = ((int(x), int(y)), axes, rng.uniform(0, 180), 0, 360)
        cv2.ellipse(canvas, *outline, (0.8 * amount,), cv2.FILLED, cv2.LINE_8, _SUBPIXEL_BITS)
        cv2.ellipse(canvas, *outline, (amount,), 1, cv2.LINE_8, _SUBPIXEL_BITS)


def varied_tiles(count: int, side: int, seed: int) -> Pixels:
    """Tiles that span what slides show: crowded to bare, deep to pale, some nearly blank."""
    rng = np.random.default_rng(seed)
    tiles = []
    for _ in range(count):
        glass_level = rng.choice([-9, -9, -9, -9, -0.5, 0.3, 1])
        tissue = smooth_noise(rng, (side, side), side / 1.5) > glass_level
        populations = [
            (
                Nuclei(
                    density=np.exp(rng.uniform(0, 3.8)),
                    radius=rng.uniform(2.5, 9),
                    elongation=rng.uniform(1, 2.5),
                    darkness=rng.uniform(0.6, 2),
                ),
                tissue & (smooth_noise(rng, (side, side), 80) > rng.uniform(-2, 0.5)),
            )
            for _ in range(2)
        ]
        stain = Stain.varied(rng, 1).scaled(rng.choice([0.35, 0.7, 1, 1, 1.5]))
        tile = draw_tissue(rng, tissue, populations, stain, gaps=rng.uniform(0, 0.6))
        if rng.random() < _SHARE_WITH_UNSCANNED_AREA:
            tile[smooth_noise(rng, (side, side), side) > 0.3] = rng.choice([0, 0, 255])
        tiles.append(tile)
    return np.stack(tiles)
