import inspect
import os
import shutil
import subprocess
import sys

import matplotlib
import pytest
import typer
from cohorts import write_feature_cohort, write_slide, write_table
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
        (["--split", "site", "--fold-column", "label"], "each decide the folds"),
        (["--fold-column", "label"], "too few to learn from"),
        (["--stain", "macenko"], "need the slides"),
        (["--horizon", "30"], "need --time-column"),
        (["--task", "binary", "--time-column", "t"], "makes the task survival"),
        (["--cut", "1", "--time-column", "t"], "cannot be used with --time-column"),
        (["--task", "regression", "--positive", "yes"], "regression has no classes"),
        (["--cut", "1", "--merge", "a=b"], "none to --merge"),
        (["--order", "no,NO"], "names a class twice"),
        (["--where", "label"], "--where takes COLUMN=VALUE"),
        (["--method", "secanet"], "needs the slides' pixels"),
        (["--method", "fca-former", "--set", "pretrained=true"], "no pretrained weights"),
        (["--method", "fca-former", "--set", "widths=8,8,8,8,8"], "multiples of 32"),
        (["--encoder", "timm:nothing"], "timm has no pretrained model"),
        (["--encoder", "uni:nowhere"], "nowhere has no model.safetensors"),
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


def test_tmb_and_encoders_name_what_they_made(tmp_path):
    header = ("Tumor_Sample_Barcode", "Variant_Classification", "Chromosome", "Start_Position")
    calls = write_table(tmp_path / "calls.maf", [header, ("TCGA-AA-0001", "Splice_Site", 1, 5)])
    status, output, _ = run("tmb", calls, "--out", table := tmp_path / "tmb.csv")
    assert (status, output.splitlines()[-1]) == (0, f"Table: {table}")
    assert run("encoders")[1].splitlines()[1].split()[:3] == ["resnet50", "photographs", "1,024"]
    assert os.environ["COVERSLIP_CACHE"] in run("encoders", "--fetch", "resnet50")[1]
    assert run("--version")[:2] == (0, f"coverslip {coverslip.__version__}\n")


def test_a_repeated_command_says_so_and_ends_as_it_did(slide_cohort, slide_run, tmp_path):
    slide = slide_cohort / "slides/scan000.tif"
    for command in (["embed", slide], ["predict", slide_run.folder, slide, "--anonymous"]):
        first, again = (run(*command, "--out", tmp_path / command[0])[1] for _ in range(2))
        assert "already finished" in again
        assert first.endswith(again.partition("\n")[2])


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


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("embed empty", "There are no slides in empty"),
        ("inspect a.h5", "feature files, which go straight to `train`"),
        ("embed nowhere", "nowhere does not exist"),
        ("embed a.tif --annotations empty", "No file in empty is named for a slide"),
        ("train empty t.csv --target y", "no slides or feature files"),
        ("train a.tif t.csv", "Name the column to predict"),
        ("train a.tif nowhere.csv --target y", "There is no table at nowhere.csv"),
        ("train a.tif t.csv --target y --slide-table y.csv", "y.csv names no slides"),
        ("train a.tif y.csv --target y --slide-table t.csv", "y.csv names no patients"),
        ("train a.tif y.csv --target y", "no column that names slides or patients"),
        ("predict RUN a.tif --where y=1", "apply to a table"),
        ("predict RUN a.tif --labels t.csv --target z", "Check --target"),
        ("predict RUN a.tif --labels t.csv --time-column y", "without a time column"),
        ("predict RUN a.tif --slides a.tif", "the input is slides already"),
        ("pretrain a.tif --seed -1", "cannot be negative"),
        ("pretrain a.tif --backbone phikon", "only timm's networks"),
        ("cores a.tif --turn 45", "--turn takes 0, 90, 180 or 270"),
        ("cores a.tif --layout empty", "empty has no sheet for a"),
        ("cores a.tif b.tif --layout t.csv", "another array's patients"),
        ("cores b.tif --positions cores.csv", "names a, not among these slides"),
        ("cores a.tif --positions gaps.csv", "needs a slide, x, y and a radius"),
        ("cores a.tif --layout gaps.csv", "has no column 'patient'"),
        ("tmb empty", "no .maf or .vcf files"),
        ("tmb t.csv --samples y.csv", "no column 'sample' or 'patient'"),
        ("tmb t.csv --bed y.csv", "as BED files do"),
    ],
)
def test_every_command_refuses_in_one_line_and_writes_nothing(
    slide_cohort, slide_run, tmp_path, monkeypatch, command, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "a.h5").touch()
    for name in ("a.tif", "b.tif"):
        shutil.copy(slide_cohort / "slides/scan000.tif", name)
    (tmp_path / "t.csv").write_text("slide,patient,y\na,p,1")
    (tmp_path / "y.csv").write_text("y\n1")
    for name, radius in (("cores.csv", 9), ("gaps.csv", "")):
        (tmp_path / name).write_text(f"slide,row,column,x,y,radius\na,1,1,9,9,{radius}")
    words = [slide_run.folder if word == "RUN" else word for word in command.split()]
    status, _, errors = run(*words, "--out", "out.csv")
    assert (status, errors.count("\n")) == (2, 1)
    assert message in errors
    assert not (tmp_path / "out.csv").exists()
