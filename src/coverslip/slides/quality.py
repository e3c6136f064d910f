"""Measuring a slide's look, and finding the slides of a cohort that stand out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from coverslip.slides.tissue import TissueMap
from coverslip.units import Floats, Mask

_NOTABLE_SHARE, _FEWEST_TO_COMPARE = 0.05, 8
# In robust deviations from the cohort's median.
_FAR = 4


@dataclass(frozen=True)
class Quality:
    """What a slide's overview shows."""

    mpp: float
    tissue_mm2: float
    lost: Mapping[str, float]
    """The share of what looked like tissue that each kind of artefact took."""
    colour: Floats
    """The tissue's median red, green and blue."""
    sharpness: float | None

    @classmethod
    def of(cls, tissue: TissueMap, mpp: float) -> Self:
        """From the slide's tissue."""
        kept, areas = int(tissue.mask.sum()), {k: int(m.sum()) for k, m in tissue.artefacts.items()}
        pixels = tissue.overview[::2, ::2][tissue.mask[::2, ::2]]
        return cls(
            mpp,
            kept * (tissue.downsample * mpp / 1000) ** 2,
            {kind: area / (kept + sum(areas.values())) for kind, area in areas.items() if area},
            np.median(pixels, axis=0) if len(pixels) else np.full(3, np.nan),
            tissue.sharpness,
        )


def standing_out(slides: Mapping[str, Quality]) -> dict[str, list[str]]:
    """The reasons to look at each slide that has any."""
    reasons: dict[str, list[str]] = defaultdict(list)
    for name, slide in slides.items():
        reasons[name] += [
            f"{share:.0%} is left out as {kind}"
            for kind, share in slide.lost.items()
            if share >= _NOTABLE_SHARE
        ]
        reasons[name] += [] if slide.tissue_mm2 else ["it has no tissue"]
    stained = {name: slide for name, slide in slides.items() if np.isfinite(slide.colour).all()}
    if len(stained) >= _FEWEST_TO_COMPARE:
        for reason, odd in _comparisons(list(stained.values())):
            for name in np.array(list(stained))[odd].tolist():
                reasons[name].append(reason)
    return {name: found for name, found in reasons.items() if found}


def _comparisons(slides: list[Quality]) -> Iterator[tuple[str, Mask]]:
    colours = np.array([slide.colour for slide in slides])
    lightness = _deviations(colours.mean(axis=1), least=6)
    yield "it is much paler than the others", lightness > _FAR
    yield "it is much darker than the others", lightness < -_FAR
    hues = [_deviations(colours[:, other] - colours[:, 1], least=6) for other in (0, 2)]
    yield "its colour is unlike the others'", np.maximum(*np.abs(hues)) > _FAR
    areas = _deviations(np.log([slide.tissue_mm2 for slide in slides]), least=0.4)
    yield "it has far less tissue than the others", areas < -_FAR
    scales = _deviations(np.log([slide.mpp for slide in slides]), least=0.1)
    yield "it was scanned at another resolution than the others", np.abs(scales) > _FAR
    if any(slide.sharpness for slide in slides):
        sharpness = np.log([slide.sharpness or np.nan for slide in slides])
        yield "it is much less sharp than the others", _deviations(sharpness, least=0.1) < -_FAR


def _deviations(values: Floats, least: float) -> Floats:
    """`least` is the smallest deviation that counts, since a uniform cohort has none."""
    offsets = values - np.nanmedian(values)
    return np.asarray(offsets / max(least, 1.48 * float(np.nanmedian(np.abs(offsets)))))
