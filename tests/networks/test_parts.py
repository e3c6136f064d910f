"""Parts of networks, against answers that are worked out in another way."""

from math import e, exp, log

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from coverslip.networks import transformer
from coverslip.networks.bags import Bags, Tiles
from coverslip.networks.context_fusion import fuse, fusion_weights
from coverslip.networks.contrastive import contrastive_loss, restained
from coverslip.networks.grid import GridConvolution, neighbours
from coverslip.networks.instances import InstanceLoss
from coverslip.networks.performer import PerformerAttention
from coverslip.networks.transmil import NystromAttention


def one_bag(rows, places=None):
    features = torch.as_tensor(rows, dtype=torch.float32)[None]
    return Tiles(features, torch.ones(features.shape[:2], dtype=torch.bool), places)


def test_fusion_weights_by_hand():
    """One parent's products are 2, 4 and 6, scaled to 0, 1/2 and 1. Another's are equal."""
    children = one_bag([[1, 9], [7, 1], [2, 0], [3, -4], [-5, 1], [1, 1]])
    parents = one_bag([[2, 0], [0, 3], [4, 4]])
    bags = Bags(children, parents, torch.tensor([[0, 1, 0, 0, 1, 2]]))
    low, middle, high = (3 * odds / (1 + e**0.5 + e) for odds in (1, e**0.5, e))
    weights = fusion_weights(bags, bags.of_parents(parents.features))
    assert weights[0].tolist() == pytest.approx([low, 1, middle, high, 1, 1])
    assert fuse(bags, "similarity")[0, 3].tolist() == pytest.approx([2 + 3 * high, -4 * high])
    assert fuse(bags, "add")[0, 3].tolist() == [5, -4]
    assert fuse(bags, "concatenate")[0, 3].tolist() == [2, 0, 3, -4]


def test_the_contrastive_loss_by_hand():
    """Tile A's views have cosine 0.6, and B's -1. Across tiles there are 0, 0, 0.8 and -0.8."""
    first, second = torch.tensor([[5.0, 0], [0, 2]]), torch.tensor([[3.0, 4], [0, -1]])
    twin_and_others = [(0.6, 0, 0), (0.6, 0.8, -0.8), (-1, 0, 0.8), (-1, 0, -0.8)]
    losses = [-log(exp(row[0] / 0.5) / sum(exp(c / 0.5) for c in row)) for row in twin_and_others]
    assert contrastive_loss(first, second, 0.5).item() == pytest.approx(np.mean(losses))


def test_restaining_changes_tissue_and_leaves_glass():
    torch.manual_seed(0)
    image = torch.tensor([[1, 1, 1], [0.8, 0.4, 0.7]]).T[:, None]
    views = torch.stack([restained(image) for _ in range(50)])
    assert (views[..., 0] == 1).all()
    assert (views[..., 1].std(dim=0) > 0.02).all()
    torch.testing.assert_close(views.mean(dim=0), image, atol=0.05, rtol=0)


def relative_error(kernel):
    generator = torch.Generator().manual_seed(0)
    queries, keys, values = 0.6 * torch.randn(3, 2, 2, 64, 8, generator=generator)
    mask = torch.arange(64) < torch.tensor([[64], [40]])
    scores = (queries @ keys.mT / 8**0.5).masked_fill(~mask[:, None, None], -torch.inf)
    exact = scores.softmax(dim=-1) @ values
    real = mask[:, None, :, None]
    return ((kernel(queries, keys, values, mask) - exact) * real).norm() / (exact * real).norm()


def test_performer_approaches_exact_attention():
    torch.manual_seed(0)
    errors = [relative_error(PerformerAttention(8, features)) for features in (16, 256, 16384)]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 0.05


def test_nystrom_approaches_exact_attention():
    errors = [relative_error(NystromAttention(landmarks)) for landmarks in (4, 32, 64)]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 1e-5


def test_updating_only_the_class_token_equals_a_whole_layer():
    torch.manual_seed(0)
    readout, tokens = transformer.Readout(8, 2, 0), one_bag(torch.randn(9, 8))
    whole = transformer.EncoderLayer(8, 2, 0, transformer.ExactAttention())
    whole.load_state_dict(readout.state_dict(), strict=False)
    torch.testing.assert_close(readout(tokens)[0], readout.final_norm(whole(tokens).features[:, 0]))


def test_a_long_bag_is_the_mean_of_its_interleaved_parts(monkeypatch):
    torch.manual_seed(0)
    network, rows = transformer.TileTransformer(8, 2, 2, 0), torch.randn(9, 8)
    even, odd = (network(one_bag(rows[start::2])) for start in (0, 1))
    monkeypatch.setattr(transformer, "MOST_TILES_AT_ONCE", 5)
    summary, attention = network(one_bag(rows))
    torch.testing.assert_close(summary, (even[0] + odd[0]) / 2)
    torch.testing.assert_close(attention[:, 1::2], odd[1] / 2)


@given(st.integers(0, 99), st.integers(1, 2))
def test_a_convolution_on_tissue_alone_equals_a_dense_one_on_each_slide(seed, dilation):
    torch.manual_seed(seed)
    tissue = torch.rand(2, 5, 7) < 0.6
    dense = torch.randn(2, 5, 7, 3) * tissue[..., None]
    tiles, convolution = one_bag(dense[tissue], tissue.nonzero()[None]), GridConvolution(3)
    kernel = convolution.mix.weight.view(3, 3, 3, 3).permute(0, 3, 1, 2)
    expected = functional.conv2d(
        dense.permute(0, 3, 1, 2), kernel, convolution.mix.bias, padding=dilation, dilation=dilation
    )
    ours = convolution(tiles.packed(), neighbours(tiles, dilation))
    torch.testing.assert_close(ours, expected.permute(0, 2, 3, 1)[tissue])


@pytest.mark.parametrize(("count", "top", "bottom"), [(1, [5], [1]), (8, [5, 4], [1, 2])])
def test_the_instance_loss_labels_the_ends_and_at_most_half_a_bag_at_each(count, top, bottom):
    loss = InstanceLoss(1, 2, count, margin=0, exclusive=False)
    loss.classify.load_state_dict({"weight": torch.tensor([[9.0], [1]]), "bias": torch.zeros(2)})
    tiles = one_bag([[3], [5], [1], [4], [2]])
    expected = np.mean([log(1 + exp(-x)) for x in top] + [log(1 + exp(x)) for x in bottom])
    assert loss(tiles, tiles.features, torch.tensor([1])).item() == pytest.approx(expected)
