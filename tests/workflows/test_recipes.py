import pytest

import coverslip
from coverslip.workflows.run_settings import RunSettings


def resolve(recipe, methods=(), **settings):
    return RunSettings.of_arguments(
        {"recipe": recipe, "target": "t", "method": methods, "settings": settings}
    )


def test_a_setting_reaches_the_methods_that_have_it_and_one_methods_own_wins():
    run = resolve("mcbat", **{"only-5x.epochs": "7", "epochs": "3", "clam.top_tiles": "2"})
    methods = run.make_methods()
    assert {name: m.epochs for name, m in methods.items() if m.epochs != 3} == {"only-5x": 7}
    assert [methods[name].top_tiles for name in ("clam-sb", "clam-mb", "mcbat")] == [2, 2, 8]
    assert (methods["max"].learning_rate, methods["only-5x"].scales) == (2e-4, "coarse")


def test_naming_methods_picks_them_from_the_recipe():
    run = resolve("context-fusion", ["addition"])
    assert (list(run.methods), run.features.tile_size) == (["addition"], 512)
    assert run.make_methods()["addition"].fusion == "add"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("folds = ", "not valid TOML"),
        ("fold = 3", "no setting 'fold'"),
        ("methods = 3", "write sections"),
        ("[all_methods]\nepoch = 1\n[methods.abmil]", "has the setting 'epoch'"),
        ("[methods.'../x']\nmethod = 'abmil'", "cannot name a method"),
        ("[methods.vit]\nheads = 3", "multiple of heads"),
    ],
)
def test_a_recipe_that_cannot_be_followed_names_the_cause(tmp_path, text, message):
    (tmp_path / "recipe.toml").write_text(text)
    with pytest.raises(coverslip.InputError, match=message):
        resolve(tmp_path / "recipe.toml")


def test_the_mcbat_recipe_runs_as_one_command(slide_cohort, tmp_path):
    inputs, budget = (
        (slide_cohort / "slides", slide_cohort / "labels.csv"),
        {"epochs": 1, "hidden": 16},
    )
    run = coverslip.train(
        *inputs, target="grade", out=tmp_path, recipe="mcbat", settings=budget, folds=2
    )
    assert len(run.metrics.methods) == 13
    assert all(name in run.report.read_text(encoding="utf-8") for name in run.metrics.differences)
