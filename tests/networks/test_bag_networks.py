"""What holds for every bag network, in each of its forms."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from cohorts import WIDTH, case_of, task_of

from coverslip.methods.bag_method import BagMethod
from coverslip.methods.batches import Batcher
from coverslip.methods.registry import METHODS, make_method
from coverslip.networks.bags import Supervision
from coverslip.workflows.recipes import SHIPPED, read_recipe

FORMS = {name: {"method": name} for name in METHODS} | {
    f"{recipe} {name}": {"method": name} | settings
    for recipe in SHIPPED
    for name, settings in read_recipe(recipe)["methods"].items()
}
FORMS = {name: form for name, form in FORMS.items() if isinstance(make_method(form), BagMethod)}


@pytest.fixture(params=FORMS)
def setting(request):
    """A small network, a batcher, and cases on either side of TransMIL's landmarks."""
    method = make_method(FORMS[request.param])
    smaller = {"hidden": 16, "landmarks": 16}
    method = method.model_copy(update={k: v for k, v in smaller.items() if hasattr(method, k)})
    rng = np.random.default_rng(0)
    cases = [case_of(rng.normal(size=(tiles, WIDTH))) for tiles in (150, 1, 7, 40)]
    batcher = Batcher.fit(cases, method.needs, two_scales=method.reads == "both")
    torch.manual_seed(0)
    return method.build(WIDTH, task_of(3)), batcher, cases


def test_every_parameter_receives_a_gradient(setting):
    network, batcher, cases = setting
    classes = torch.tensor([0, 1, 2, 1])
    supervision = Supervision(lambda x: torch.nn.functional.cross_entropy(x, classes), classes)
    network(batcher.batch(cases)).training_loss(supervision).backward()
    idle = [n for n, p in network.named_parameters() if p.grad is None or p.grad.abs().max() < 1e-8]
    assert idle == []


def test_padding_and_the_rest_of_the_batch_change_nothing(setting):
    network, batcher, cases = setting
    bags = batcher.batch(cases)

    def with_junk(tiles):
        return tiles.holding(tiles.features.masked_fill(~tiles.mask[..., None], 77))

    with torch.no_grad():
        network.eval()
        together = network(replace(bags, fine=with_junk(bags.fine), coarse=with_junk(bags.coarse)))
        for row, case in enumerate(cases):
            alone = network(batcher.batch([case]))
            torch.testing.assert_close(together.logits[row], alone.logits[0], atol=1e-4, rtol=0)
            shares = together.attention[row, : case.tiles]
            torch.testing.assert_close(shares, alone.attention[0], atol=1e-4, rtol=0)
            assert shares.sum() == pytest.approx(1, abs=1e-4)
