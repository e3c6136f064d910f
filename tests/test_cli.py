import inspect
import os
import shutil
import subprocess
import sys

import matplotlib
import pytest
import typer
from cohorts import write_feature_cohort, write_slide
from typer.testing import CliRunner

import coverslip
from coverslip.cli.app import app


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return result.exit_code, result.stdout, result.stderr


@pytest.mark.parametrize(("name", "command"), typer.main.get_command(app).commands.items())
def test_a_command_and_its_function_take_the_same_arguments(name, command):
    arguments = inspect.signature(getattr(coverslip, name)).parameters
    assert {parameter.name for parameter in command.params} == set(arguments)


def test_help_loads_none_of_the_heavy_libraries():
    program = (
        "import sys, coverslip.cli.app; print({'numpy', 'torch', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            ["--target", "lable"],
            "has no column 'lable'. Give --target one of: slide, patient, label.",
        ),
        (
            ["--folds", "13"],
            "Class 'no' of 'label' has only 12 patients, and 13 folds need at least 13.",
        ),
        (["--folds", "1"], "'folds' cannot be 1"),
        (["--method", "magic"], "no method 'magic'. Choose from: auto, linear"),
        (["--set", "epoch=3"], "no setting 'epoch' of auto. Known settings: "),
        (["--set", "epochs=many"], "'epochs' of auto cannot be 'many'"),
        (["--set", "epochs"], "KEY=VALUE"),
        (["--set", "abmil.epochs=1"], "not among this run's methods"),
        (["--encoder", "magic"], "no encoder 'magic'"),
        (["--precision", "int4"], "cannot be 'int4'"),
        (["--mpp", "40"], "'mpp' cannot be 40"),
        (["--recipe", "nowhere.toml"], "no recipe"),
        (["--leave-out", "maybe"], "no class 'maybe' of label to leave out"),
    ],
)
def test_bad_input_gets_one_plain_line_and_status_2_and_writes_nothing(tmp_path, options, message):
    cohort = write_feature_cohort(tmp_path)
    inputs = [cohort / "features", cohort / "labels.csv", "--out", tmp_path / "run"]
    status, _, errors = run("train", *inputs, "--target", "label", *options)
    assert (status, errors.count("\n")) == (2, 1)
    assert message in errors
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("command", ["embed", "inspect"])
def test_slides_without_resolution_stop_with_status_2(tmp_path, command):
    write_slide(tmp_path / "a.tif", mpp=None)
    status, _, errors = run(command, tmp_path / "a.tif", "--out", tmp_path / "out")
    assert status == 2
    assert "a.tif: It states no usable resolution. Give the microns per pixel with --mpp" in errors
    assert run(command, tmp_path / "a.tif", "--out", tmp_path / "out", "--mpp", 0.5)[0] == 0


def test_a_run_finishes_without_its_bad_slides_and_has_status_1(slide_cohort, slide_run, tmp_path):
    slides = shutil.copytree(slide_cohort / "slides", tmp_path / "slides")
    (slides / "scan000.tif").write_text("junk")
    write_slide(slides / "scan001.tif", mpp=None)
    options = [
        "--target",
        "grade",
        "--method",
        "linear",
        "--features",
        slide_run.folder / "features",
    ]
    status, output, errors = run(
        "train", slides, slide_cohort / "labels.csv", "--out", tmp_path / "run", *options
    )
    assert status == 1
    assert "On 10 patients" in output
    assert "scan000.tif: It cannot be opened as a slide" in errors
    assert "scan001.tif: It states no usable resolution" in errors


def test_a_folder_that_cannot_be_written_is_a_plain_error(slide_cohort, tmp_path):
    (tmp_path / "file").touch()
    status, _, errors = run("embed", slide_cohort / "slides", "--out", tmp_path / "file" / "out")
    assert (status, errors.count("\n")) == (2, 1)


WATCHER = """
import os, sys
def watch(event, arguments):
    if event in {"socket.connect", "socket.getaddrinfo", "socket.sendto", "socket.gethostbyname"}:
        with open(os.environ["CONNECTIONS"], "a") as log:
            print(event, arguments, file=log)
        raise OSError("this test allows no connection")
sys.addaudithook(watch)
"""
SMALL_DEMO = """
from coverslip.cli.app import app
from coverslip.workflows import demo
demo._COHORTS, demo._SHAPE = {"slides": 10, "new_slides": 2}, (512, 512)
app()
"""


def test_the_demo_names_a_synthetic_report_and_tells_nobody(tmp_path):
    """Only the weights are cached, so the converters and their telemetry are in play too."""
    weights, _ = coverslip.encoders(fetch="resnet50").folders
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    (home := tmp_path / "home").mkdir()
    variables = {
        "PYTHONPATH": str(tmp_path),
        "CONNECTIONS": str(tmp_path / "connections"),
        "HOME": str(home),
        "HF_HUB_CACHE": str(weights.parent),
        "COVERSLIP_CACHE": str(tmp_path / "cache"),
        "MPLCONFIGDIR": matplotlib.get_cachedir(),
        "OMP_NUM_THREADS": "1",
    }
    command = [sys.executable, "-c", SMALL_DEMO, "demo", "--out", out := tmp_path / "demo"]
    output = subprocess.check_output(command, env=variables, text=True)
    assert "That happens once" in output
    assert output.splitlines()[-1] == f"Report: {out / 'run/report.html'}"
    for report in ("run", "prediction"):
        assert "Synthetic demo" in (out / report / "report.html").read_text(encoding="utf-8")
    assert not (tmp_path / "connections").exists()
    assert not [path for path in home.rglob("*") if path.is_file()]


def test_a_finished_command_is_known_without_heavy_libraries_until_an_input_changes(tmp_path):
    cohort = write_feature_cohort(tmp_path)
    command = ["train", cohort / "features", cohort / "labels.csv", "--out", tmp_path / "run"]
    command += ["--target", "label", "--method", "linear"]
    _, first, _ = run(*command)
    program = (
        "import sys; from coverslip.cli.app import app; app(standalone_mode=False); "
        "print({'torch', 'cv2', 'sklearn', 'h5py'} & set(sys.modules))"
    )
    again = subprocess.check_output([sys.executable, "-c", program, *command], text=True)
    assert again.splitlines()[-4:] == [*first.splitlines()[-3:], "set()"]

    table = cohort / "labels.csv"
    before = table.stat()
    table.write_bytes(table.read_bytes().replace(b"P01,yes", b"P02,no "))
    os.utime(table, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "other settings or inputs" in run(*command)[2]
