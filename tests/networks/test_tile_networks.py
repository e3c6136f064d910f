"""The three tile networks at their published size, and their attention against NumPy."""

import numpy as np
import pytest
import torch
import torchvision
from safetensors.torch import load_file
from scipy.ndimage import correlate, correlate1d
from scipy.special import erf, expit

from coverslip.methods.registry import make_method
from coverslip.networks.attention import MultiScaleGuidance, ShuffledEca, make_attention
from coverslip.networks.fca_former import FcaMbConv
from coverslip.networks.grad_cam import grad_cam
from coverslip.tile_encoders.weights import fetch


def build(name, *, pretrained=False, **settings):
    torch.manual_seed(1)
    return make_method({"method": name, **settings}).build(3, pretrained=pretrained).eval()


def shapes_after(network, modules, side):
    shapes = []
    for module in modules:
        module.register_forward_hook(lambda _m, _i, output: shapes.append(tuple(output.shape[1:])))
    with torch.no_grad():
        network(torch.zeros(1, 3, side, side))
    return shapes


def kinds(modules):
    return [type(module).__name__ for module in modules]


def test_fca_former_has_the_published_stages():
    network = build("fca-former")
    shapes = shapes_after(network, [network.stem, *network.stages, network.head], 224)
    assert shapes == [(64, 112, 112), (96, 56, 56), (192, 28, 28), (384, 14, 14), (768, 7, 7), (3,)]
    blocks = [
        ("FcaMbConv", 3),
        ("FcaMbConv", 6),
        ("TransformerBlock2d", 9),
        ("TransformerBlock2d", 3),
    ]
    expected = [["MaxPool2d", "Conv2d", *[kind] * count] for kind, count in blocks]
    expected[1].append("Explained")
    assert [kinds(stage) for stage in network.stages] == expected
    block = network.stages[0][2]
    assert block.expand[0].weight.shape == (384, 96, 3, 3)
    assert block.attention.conv1.weight.shape == (96, 384, 1, 1)
    assert [stage[2].attn.num_heads for stage in network.stages[2:]] == [12, 24]
    assert kinds(network.head).count("Linear") == 2


@pytest.mark.parametrize(
    ("name", "attention", "guidance", "before_head"),
    [("rca-msag", "CoordAttn", 1, 1000), ("secanet", "ShuffledEca", 0, 2048)],
)
def test_the_resnets_have_the_published_stages(name, attention, guidance, before_head):
    network = build(name)
    body = network.body
    stages = [body.layer1, body.layer2, body.layer3, body.layer4]
    shapes = shapes_after(network, [body.maxpool, *stages, body], 224)
    assert shapes == [
        (64, 56, 56),
        (256, 56, 56),
        (512, 28, 28),
        (1024, 14, 14),
        (2048, 7, 7),
        (before_head,),
    ]
    assert [kinds(block.se for block in stage) for stage in stages] == [
        [attention] * count for count in (3, 4, 6, 3)
    ]
    assert kinds(network.modules()).count("MultiScaleGuidance") == guidance


@pytest.fixture(scope="module")
def images_and_features():
    """From torchvision's own ResNet-50, which shares no code with ours."""
    reference = torchvision.models.resnet50().eval()
    reference.load_state_dict(load_file(fetch("timm/resnet50.tv_in1k")))
    images = torch.randn(2, 3, 96, 96, generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        return images, torch.nn.Sequential(*list(reference.children())[:8])(images)


@pytest.mark.parametrize(
    "form",
    [
        {"name": "rca-msag"},
        {"name": "rca-msag", "gate": "sigmoid"},
        {"name": "rca-msag", "gate": "gelu"},
        *({"name": "secanet", "attention": kind} for kind in ("seca", "eca", "se", "cbam")),
    ],
    ids=lambda form: " ".join(form.values()),
)
def test_the_resnets_start_out_computing_imagenets_features(images_and_features, form):
    images, expected = images_and_features
    with torch.no_grad():
        features = build(pretrained=True, **form).body.forward_features(images)
    torch.testing.assert_close(features, expected, atol=1e-3, rtol=1e-3)


def test_an_fca_block_starts_as_the_identity_with_open_gates():
    block, maps = FcaMbConv(8, "coordinate", "gelu", 4), torch.randn(2, 8, 5, 5)
    wide = torch.randn(2, 32, 5, 5)
    torch.testing.assert_close(block(maps), maps)
    torch.testing.assert_close(block.attention(wide), wide)


def randomised(module):
    """The module with random weights and statistics, those as arrays, and an input."""
    torch.manual_seed(0)
    for name, values in module.state_dict().items():
        if values.is_floating_point():
            values.uniform_(0.5, 1) if name.endswith("running_var") else values.normal_(0, 0.4)
    arrays = {name: values.numpy().squeeze() for name, values in module.state_dict().items()}
    return module.eval(), arrays, torch.randn(16, 5, 7).numpy()


def assert_computes(module, maps, expected):
    with torch.no_grad():
        np.testing.assert_allclose(
            module(torch.tensor(maps)[None])[0], expected, atol=1e-4, rtol=1e-4
        )


def batch_norm(values, weights, name):
    """Channels are last."""
    mean, variance = weights[f"{name}.running_mean"], weights[f"{name}.running_var"]
    return (values - mean) / np.sqrt(variance + 1e-5) * weights[f"{name}.weight"] + weights[
        f"{name}.bias"
    ]


FUNCTIONS = {"relu": lambda x: np.maximum(x, 0), "gelu": lambda x: x * (1 + erf(x / 2**0.5)) / 2}


def attention(kind, function="relu"):
    return randomised(make_attention(kind, 16, reduction=2, activation=function, gate=function)[0])


@pytest.mark.parametrize("function", FUNCTIONS)
def test_coordinate_attention(function):
    module, weights, maps = attention("coordinate", function)

    def gate(strip, restoring):
        hidden = FUNCTIONS[function](
            batch_norm(strip.T @ weights["conv1.weight"].T, weights, "bn1")
        )
        return FUNCTIONS[function](
            hidden @ weights[f"{restoring}.weight"].T + weights[f"{restoring}.bias"]
        ).T

    of_rows, of_columns = gate(maps.mean(axis=2), "conv_h"), gate(maps.mean(axis=1), "conv_w")
    assert_computes(module, maps, maps * of_rows[:, :, None] * of_columns[:, None, :])


def test_eca_and_shuffled_eca():
    module, weights, maps = attention("eca")
    pooled = maps.mean(axis=(1, 2))
    gate = expit(correlate1d(pooled, weights["conv.weight"], mode="constant"))
    assert_computes(module, maps, maps * gate[:, None, None])

    module, weights, maps = attention("seca")
    pooled, order, shuffled = maps.mean(axis=(1, 2)), weights["order"], np.empty(16)
    shuffled[order] = correlate1d(pooled[order], weights["shuffled.weight"], mode="constant")
    plain = correlate1d(pooled, weights["plain.weight"], mode="constant")
    assert_computes(module, maps, maps * expit(weights["mix"] @ [plain, shuffled])[:, None, None])
    assert sorted(order) == list(range(16)) != list(order)
    assert [ShuffledEca(width).plain.kernel_size for width in (256, 2048)] == [(5,), (7,)]


def test_squeeze_and_excitation():
    module, weights, maps = attention("se")
    hidden = np.maximum(weights["fc1.weight"] @ maps.mean(axis=(1, 2)) + weights["fc1.bias"], 0)
    gate = expit(weights["fc2.weight"] @ hidden + weights["fc2.bias"])
    assert_computes(module, maps, maps * gate[:, None, None])


def cbam(maps, weights, prefix=""):
    first, second = (weights[f"{prefix}channel.fc{layer}.weight"] for layer in (1, 2))
    pools = (maps.mean(axis=(1, 2)), maps.max(axis=(1, 2)))
    maps = maps * expit(sum(second @ np.maximum(first @ pool, 0) for pool in pools))[:, None, None]
    planes = zip(
        (maps.mean(axis=0), maps.max(axis=0)),
        weights[f"{prefix}spatial.conv.conv.weight"],
        strict=True,
    )
    plane = sum(correlate(*pair, mode="constant") for pair in planes)
    return maps * expit(batch_norm(plane, weights, f"{prefix}spatial.conv.bn"))


def test_cbam():
    module, weights, maps = attention("cbam")
    assert_computes(module, maps, cbam(maps, weights))


def test_multi_scale_guidance():
    module, weights, maps = randomised(MultiScaleGuidance(16))
    scales = []
    for index, size in enumerate((1, 3, 5)):
        kernels = weights[f"scales.{index}.0.weight"].reshape(16, size, size)
        depthwise = [correlate(*pair, mode="constant") for pair in zip(maps, kernels, strict=True)]
        scales.append(np.tensordot(weights[f"scales.{index}.1.weight"], depthwise, axes=1))
    joined = np.tensordot(weights["join.weight"], np.concatenate(scales), axes=1)
    assert_computes(module, maps, maps + cbam(joined, weights, "attention."))


def test_grad_cam_under_average_pooling_is_the_class_activation_map():
    torch.manual_seed(0)
    layers = [
        torch.nn.Conv2d(3, 4, 3),
        torch.nn.AdaptiveAvgPool2d(1),
        torch.nn.Flatten(),
        torch.nn.Linear(4, 2),
    ]
    images = torch.randn(2, 3, 8, 8)
    with torch.no_grad():
        heat = torch.einsum(
            "c,nchw->nhw", layers[3].weight[1] - layers[3].weight[0], layers[0](images)
        ).relu()
    maps = grad_cam(torch.nn.Sequential(*layers), images, torch.tensor([-1.0, 1]))
    torch.testing.assert_close(maps, heat / heat.amax(dim=(1, 2), keepdim=True))


@pytest.mark.parametrize(
    ("name", "side"),
    [
        ("timm:test_vit", 14),
        ("timm:swin_tiny_patch4_window7_224", 7),
        ("torchvision:squeezenet1_1", 13),
        ("torchvision:inception_v3", 5),
        ("torchvision:shufflenet_v2_x0_5", 7),
    ],
)
def test_a_stock_classifier_of_any_family_gives_logits_and_grad_cam(name, side):
    network, images = build(name, dropout=0.5), torch.randn(2, 3, 224, 224)
    assert network(images).shape == (2, 3)
    assert torch.equal(network(images), network(images))
    assert grad_cam(network, images, torch.tensor([1.0, 0, -1])).shape == (2, side, side)


def test_a_torchvision_classifier_gets_its_weights_and_a_new_head(monkeypatch):
    """The weights stand in for the download."""
    published = torchvision.models.resnet18().state_dict()
    monkeypatch.setattr(
        torchvision.models.WeightsEnum, "get_state_dict", lambda *_, **__: published
    )
    network = build("torchvision:resnet18", pretrained=True)
    assert torch.equal(network.layer4[1].conv2.weight, published["layer4.1.conv2.weight"])
    assert network.fc.out_features == 3
