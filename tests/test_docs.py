"""The manual's examples work as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import typer
from cohorts import write_feature_cohort, write_slide_cohort, write_table
from PIL import Image
from typer.testing import CliRunner

import coverslip
from coverslip.cli.app import app
from coverslip.methods.registry import METHODS
from coverslip.slides.slide import Box
from coverslip.tile_encoders.table import ENCODERS
from coverslip.viewer.library import Library
from coverslip.workflows.run_settings import RunSettings

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = typer.main.get_command(app).commands


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("coverslip ")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_parses_and_every_link_leads_somewhere(page):
    for name, *arguments in commands(page):
        given = COMMANDS[name].make_context(name, arguments).params
        if name == "train":
            settings = dict(setting.split("=") for setting in given["settings"] or ())
            asked = {"target": "t", "method": given["method"] or (), "recipe": given["recipe"]}
            assert RunSettings.of_arguments(asked | {"settings": settings}).methods
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_option_and_encoder_is_in_the_manual():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    options = {opt for of in COMMANDS.values() for param in of.params for opt in param.opts}
    assert not {option for option in options if option[0] == "-" and option not in text}
    assert not [name for name in ENCODERS if f"`{name}`" not in text]


def test_the_tutorial(slide_cohort, slide_run, tmp_path, monkeypatch):
    """A smaller cohort stands in for the demo's. The demo and the viewer have their own tests."""
    monkeypatch.chdir(tmp_path)
    demo, new = Path("coverslip-demo"), write_slide_cohort(tmp_path / "new", 4, first_seed=100)
    for name, cohort in (("slides", slide_cohort), ("new_slides", new)):
        shutil.copytree(cohort / "slides", demo / name)
        shutil.copy(cohort / "labels.csv", demo / f"{name}.csv")
    shutil.copytree(slide_run.folder, demo / "run")
    steps = [step for step in commands("docs/tutorial.md") if step[0] not in {"demo", "view"}]
    assert [step[0] for step in steps] == ["inspect", "train", "predict"]
    for step in steps:
        assert CliRunner().invoke(app, step, catch_exceptions=False).exit_code == 0
    for page in ("docs/tutorial.md", "docs/commands.md"):
        (program,) = blocks(page, "python")
        exec(program, names := {})
        assert names["run"].report.exists()


def test_the_example_of_a_recipe(tmp_path):
    (tmp_path / "r.toml").write_text(*blocks("docs/commands.md", "toml"))
    run = RunSettings.of_arguments({"recipe": tmp_path / "r.toml", "target": "t"})
    assert [method.epochs for method in run.make_methods().values()] == [30, 30]


@pytest.mark.parametrize(
    "question",
    [
        {"target": "label"},
        {"target": "grade", "task": "multiclass"},
        {"target": "grade", "task": "ordinal"},
        {"target": "size"},
        {"target": "label", "time_column": "size"},
    ],
    ids=["binary", "multiclass", "ordinal", "regression", "survival"],
)
def test_the_example_of_a_new_method_needs_only_its_registry_line(tmp_path, monkeypatch, question):
    exec(blocks("docs/architecture.md", "python")[0], names := {"__name__": __name__})
    monkeypatch.setitem(METHODS, "mean-pooling", names["MeanPooling"])
    features, sizes = write_feature_cohort(tmp_path) / "features", np.linspace(1, 9, 24)
    rows = [(f"P{n:02}", ["no", "yes"][n % 2], f"G{1 + n % 3}", sizes[n]) for n in range(24)]
    table = write_table(tmp_path / "t.csv", [("patient", "label", "grade", "size"), *rows])
    options = {"method": "mean-pooling", "folds": 2, "settings": {"epochs": 2, "members": 1}}
    run = coverslip.train(features, table, out=tmp_path / "run", **options, **question)
    assert set(run.predictions.method) == {"mean-pooling"}
    assert "the mean of the projected tiles" in run.report.read_text(encoding="utf-8")
    (tmp_path / "heat.png").write_bytes(Library(run.folder, {}).heat(0, 0, Box(0, 0, 1024, 1024)))
    assert len(Image.open(tmp_path / "heat.png").getcolors()) > 3
