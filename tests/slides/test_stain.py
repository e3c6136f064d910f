import h5py
import numpy as np
import pytest
from PIL import Image

import coverslip
from coverslip.errors import SlideError
from coverslip.slides.stain import fit_correction

DYES = np.array([[0.65, 0.70, 0.29], [0.15, 0.90, 0.40]])
OTHER_DYES = np.array([[0.55, 0.76, 0.35], [0.30, 0.80, 0.52]]) * [[1.3], [0.7]]


def stained(dyes, side=128, seed=0):
    """One tissue, by Beer and Lambert's law: nuclei, stroma and mixtures of the two."""
    rng = np.random.default_rng(seed)
    amounts = rng.uniform(1, 1.6, (side, side, 1)) * rng.dirichlet([0.3, 0.3], (side, side))
    return (255 * np.exp(-amounts @ dyes)).round().astype(np.uint8)


def corrected(method, picture):
    return fit_correction(method, picture.reshape(-1, 3))(picture).astype(float)


@pytest.mark.parametrize(("method", "dyes"), [("macenko", OTHER_DYES), ("reinhard", 1.4 * DYES)])
def test_two_stainings_of_one_tissue_come_together(method, dyes):
    """Macenko's method undoes other dyes. Reinhard's undoes only a change that all pixels share."""
    first, second = stained(DYES), stained(dyes)
    before = np.abs(first.astype(float) - second).mean()
    assert np.abs(corrected(method, first) - corrected(method, second)).mean() < before / 3
    assert corrected(method, first).std(axis=(0, 1))[0] > 15


def test_macenko_leaves_glass_white():
    correct = fit_correction("macenko", stained(OTHER_DYES).reshape(-1, 3))
    assert (correct(np.full((2, 2, 3), 255, np.uint8)) == 255).all()


def test_one_dye_is_not_taken_for_two():
    with pytest.raises(SlideError, match="two dyes"):
        corrected("macenko", stained(DYES[[0, 0]]))


def test_a_failed_fit_costs_only_its_slide_and_normalised_features_stand_apart(tmp_path):
    for name, dyes in {"first": DYES, "second": OTHER_DYES, "one dye": DYES[[0, 0]]}.items():
        Image.fromarray(stained(dyes).repeat(4, 0).repeat(4, 1)).save(tmp_path / f"{name}.png")
    gaps = {}
    for stain in ("none", "macenko"):
        made = coverslip.embed(tmp_path, out=tmp_path / "features", mpp=0.5, stain=stain)
        first, second = (
            h5py.File(made.folder / f"{n}.h5")["features"][:] for n in ("first", "second")
        )
        gaps[stain] = np.linalg.norm(first - second)
    assert [outcome.slide for outcome in made.failed] == ["one dye"]
    assert gaps["macenko"] < gaps["none"] / 3
