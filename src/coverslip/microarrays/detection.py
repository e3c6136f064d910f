"""Finding the cores on a small picture of a slide."""

import cv2
import numpy as np

from coverslip.units import Floats, Mask, Pixels

# Levels below the glass. Immunostained cores can be a pale grey, so colour is not asked for.
_FAINTEST, _BLACK_BELOW = 5, 30
_SMALLEST_RADIUS = 4
_LEAST_FILL, _MOST_ONE_WAY = 0.2, 0.7
# Of the usual core's.
_LEAST_GRAIN = 0.4
# Of the radius: cores of one array can touch, but their centres come no closer than this.
_CLOSEST = 1.5


def find_cores(picture: Pixels) -> tuple[Floats, float]:
    """The centres (x, y) and the usual radius, in the picture's pixels."""
    tissue = _tissue(picture)
    if not (radius := _usual_radius(tissue)):
        return np.empty((0, 2)), 0
    # Specks and scratches go, and a core's own gaps close.
    solid = _reshaped(_reshaped(tissue, cv2.MORPH_CLOSE, radius / 8), cv2.MORPH_OPEN, radius / 8)
    fill, wider = (_share_within(solid, reach * radius) for reach in (1, 1.3))
    # A core is fuller than its surroundings, even where it touches others.
    roundness = cv2.GaussianBlur(fill - 0.7 * wider, (0, 0), radius / 5)
    peaks = np.argwhere(
        (roundness == cv2.dilate(roundness, _disc(radius / 2))) & (fill >= _LEAST_FILL)
    )
    centres = np.empty((0, 2))
    for row, column in peaks[np.argsort(-roundness[tuple(peaks.T)], kind="stable")]:
        centre = np.array([column, row]) + 0.5
        if (np.linalg.norm(centres - centre, axis=1) >= _CLOSEST * radius).all():
            centres = np.vstack([centres, centre])
    return centres[_looks_like_tissue(picture, centres, radius)], radius


def _looks_like_tissue(picture: Pixels, centres: Floats, radius: float) -> Mask:
    """Dust on the coverslip is a smooth blur, and its edge or a hair runs one way."""
    grey = picture.min(axis=2).astype(np.float32)
    columns, rows = centres.astype(int).T

    def at_cores(values: cv2.typing.MatLike) -> Floats:
        return _share_within(np.asarray(values, np.float32), radius)[rows, columns]

    smooth = cv2.GaussianBlur(grey, (0, 0), max(1, radius / 12))
    across, down = (cv2.Sobel(smooth, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    slope = at_cores(across**2 + down**2) + 1e-6
    one_way = np.hypot(at_cores(across**2 - down**2), at_cores(2 * across * down)) / slope
    grain = np.sqrt(at_cores((grey - smooth) ** 2).clip(0) / slope)
    usual = np.median(grain) if len(grain) else 0
    return np.asarray((one_way < _MOST_ONE_WAY) & (grain >= _LEAST_GRAIN * usual))


def _tissue(picture: Pixels) -> Mask:
    """Whatever is darker than the glass nearby, in any channel."""
    darkest = cv2.GaussianBlur(picture.min(axis=2), (0, 0), 0.8).astype(np.float32)
    # Padding is pure white and unscanned areas are black. Neither is glass.
    scanned = picture.max(axis=2) >= _BLACK_BELOW
    plain = darkest[scanned & (darkest < 255)] if (darkest < 255).mean() > 0.6 else darkest[scanned]
    glass = np.quantile(plain, 0.8) if plain.size else 0
    noise = np.median(np.abs(plain[plain > glass - 3 * _FAINTEST] - glass)) if plain.size else 0
    return np.asarray((darkest < glass - max(_FAINTEST, 4 * noise)) & scanned)


def _usual_radius(tissue: Mask) -> float:
    """The median, by area, of the largest circles that fit in each piece."""
    closed = _reshaped(tissue, cv2.MORPH_CLOSE, 1).astype(np.uint8)
    contours, _ = cv2.findContours(closed, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    # A frame around the scan, or the coverslip's edge, must not be filled.
    small = [contour for contour in contours if cv2.contourArea(contour) < tissue.size / 200]
    for contour in small:
        cv2.drawContours(closed, [contour], -1, 1, cv2.FILLED)
    depth = cv2.distanceTransform(np.pad(closed, 1), cv2.DIST_L2, 5)
    centres = (depth == cv2.dilate(depth, _disc(_SMALLEST_RADIUS * 2))) & (
        depth >= _SMALLEST_RADIUS
    )
    if not len(radii := depth[centres]):
        return 0
    return float(np.quantile(radii, 0.6, weights=radii**2, method="inverted_cdf"))


def _disc(radius: float) -> Pixels:
    side = 2 * max(1, round(radius)) + 1
    return np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)), np.uint8)


def _reshaped(mask: Mask, operation: int, radius: float) -> Mask:
    return np.asarray(cv2.morphologyEx(mask.astype(np.uint8), operation, _disc(radius)) > 0)


def _share_within(mask: Mask | Floats, radius: float) -> Floats:
    kernel = _disc(radius).astype(np.float32)
    return np.asarray(
        cv2.filter2D(
            mask.astype(np.float32), -1, kernel / kernel.sum(), borderType=cv2.BORDER_CONSTANT
        ),
        np.float32,
    )
