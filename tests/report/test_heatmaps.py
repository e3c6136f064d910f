import numpy as np
from PIL import Image

from coverslip.explain.colour_scale import ColourScale
from coverslip.explain.heatmaps import Backdrop
from coverslip.features.layout import Layout


def test_a_tile_in_the_far_corner_of_a_long_slide_is_drawn_where_it_lies():
    layout = Layout(
        np.array([[97_200, 29_160]]), side=1944, width=100_003, height=33_301, step=1944
    )
    picture = np.asarray(
        Backdrop(Image.new("RGB", (70, 23), "white"), layout).overlay(np.zeros((1, 3)), {})
    )
    rows, columns = np.nonzero(picture[..., 0] < 255)
    drawn = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    np.testing.assert_allclose(
        drawn, np.array([97_200, 29_160, 99_144, 31_104]) / 100.003, atol=0.6
    )


def test_evidence_for_is_red_against_is_blue_and_none_is_pale():
    scale = ColourScale(shows="evidence", evidence_limit=2)
    against, neutral, towards = scale.colours(scale.positions(np.array([-9, 0, 9.0]))).astype(int)
    assert against[2] > against[0] + 50
    assert towards[0] > towards[2] + 50
    assert neutral.min() > 230


def test_average_attention_is_the_middle_of_the_bar():
    assert ColourScale(shows="attention").positions(np.array([0, 1 / 8, 1, 8, 99])).tolist() == [
        0,
        0,
        0.5,
        1,
        1,
    ]
