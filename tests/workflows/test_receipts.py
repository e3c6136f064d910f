"""A repeated command is skipped only while nothing that it read has changed."""

import pytest

from coverslip.workflows.receipts import Receipt
from coverslip.workflows.results import SlideResults

FILES = {
    "a.mrxs": "",
    "a/Data0001.dat": "",
    "b.vms": "[Virtual Microscope Specimen]\nImageFile=b_0.jpg",
    "b_0.jpg": "",
    "recipe.toml": "[table]\nslide_table = 'whose.csv'\n[features]\nencoder = 'uni:weights'",
    "whose.csv": "",
    "weights/model.safetensors": "",
    "run/model/model.json": "",
    "run/slides.csv": "",
    "out/report.html": "",
}
ARGUMENTS = {"inputs": ["a.mrxs", "b.vms"], "recipe": "recipe.toml", "run": "run/model"}


@pytest.mark.parametrize("changed", [*FILES, "unrelated.txt"])
def test_every_file_behind_a_result_is_watched(tmp_path, monkeypatch, changed):
    def receipt():
        return Receipt("train", ARGUMENTS | {"out": "out", "quiet": True})

    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    receipt().keep(SlideResults([]), [(tmp_path / "out").relative_to(tmp_path)])
    assert receipt().finished()
    (tmp_path / changed).write_text(FILES.get(changed, "") + "\n")
    assert bool(receipt().finished()) == (changed not in FILES)
