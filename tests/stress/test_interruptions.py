"""Whatever stops a command, the same command finishes it. `make stress` tries many more moments."""

import os
import shutil
import signal
import subprocess
import sys
import time

import h5py
import numpy as np
import psutil
import pytest
from cohorts import write_slide

import coverslip
from coverslip.features import extraction
from coverslip.workflows.output_folder import OutputFolder

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it uses POSIX signals and limits")
FULL = "COVERSLIP_STRESS" in os.environ
FOLDS = 3
PROGRAM = """
import atexit, os, resource, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
from coverslip.cli.app import app
if limit := int(os.environ.get("LARGEST_FILE", 0)):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, usual[1]))
    atexit.register(resource.setrlimit, resource.RLIMIT_FSIZE, usual)  # for coverage's own file
if sys.argv[1] == "train":
    from coverslip.validation import crossval
    score = crossval.score_fold
    crossval.score_fold = lambda *given: print("FITTING", flush=True) or score(*given)
app()
"""


def start(arguments, **variables):
    # On one core, even a quick computer is still at work when it is interrupted.
    variables |= {"COVERSLIP_CORES": "1"} if arguments[0] == "embed" else {}
    return subprocess.Popen(
        [sys.executable, "-c", PROGRAM, *map(str, arguments)],
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def finish(process, status=0):
    output, _ = process.communicate(timeout=300)
    assert (process.returncode, "Traceback" in output) == (status, False), output
    return output


def wait_for(folder, pattern, process):
    while process.poll() is None and not any(folder.glob(pattern)):
        time.sleep(0.01)


def features_in(folder):
    found = {}
    for path in folder.rglob("*.h5"):
        with h5py.File(path) as file:
            found[path.name] = (file["features"][:].tobytes(), file["coords"][:].tobytes())
    return found


def leftovers(folder):
    return [*folder.rglob("*.partial"), *folder.rglob(".unfinished")]


@pytest.fixture(scope="module")
def commands(slide_cohort):
    """`slide_run` is the unbroken run of both."""
    slides, options = slide_cohort / "slides", ["--folds", FOLDS, "--set", "members=2"]
    train = ["train", slides, slide_cohort / "labels.csv", "--target", "grade", *options]
    return {"embed": ["embed", slides, "--device", "cpu"], "train": [*train, "--device", "cpu"]}


@pytest.mark.parametrize("seed", range(10 if FULL else 1))
@pytest.mark.parametrize("name", ["embed", "train"])
def test_a_killed_command_goes_on_where_it_was(commands, slide_run, tmp_path, name, seed):
    rng, command = np.random.default_rng([seed, len(name)]), [*commands[name], "--out", tmp_path]
    process = start(command)
    # Each stretch of the work gets its share of kills, however quick it is on this computer.
    stretches = [(".unfinished/*/fold0.safetensors", 0.3), (".unfinished/results/*", 1)]
    stretches = [*(stretches if name == "train" else []), ("**/*.h5", 0.4), ("..", 1.5)]
    milestone, longest = stretches[seed % len(stretches)]
    wait_for(tmp_path, milestone, process)
    time.sleep(rng.uniform(0, longest))
    assert process.poll() is None
    children = psutil.Process(process.pid).children()
    process.kill()
    process.communicate()
    assert not [one for one in psutil.wait_procs(children, 5)[1] if one.status() != "zombie"]

    slides = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.h5")}
    folds = len(list(tmp_path.glob(".unfinished/*/fold*.safetensors")))
    output = finish(start(command))
    assert {path: path.stat().st_mtime_ns for path in slides} == slides
    assert features_in(tmp_path) == features_in(slide_run.folder)
    assert not leftovers(tmp_path)
    if name == "train":
        assert output.count("FITTING") == FOLDS - folds
        for file in ("predictions.csv", "metrics.json", "model/weights.safetensors"):
            assert (tmp_path / file).read_bytes() == (slide_run.folder / file).read_bytes()


def test_ctrl_c_stops_cleanly(commands, slide_run, tmp_path):
    process = start(command := [*commands["embed"], "--out", tmp_path])
    wait_for(tmp_path, "*/*.h5", process)
    for member in (process, *psutil.Process(process.pid).children()):
        member.send_signal(signal.SIGINT)
    assert "Run the same command to go on" in finish(process, status=130)
    assert not leftovers(tmp_path)
    finish(start(command))
    assert features_in(tmp_path) == features_in(slide_run.folder)


@pytest.mark.parametrize("name", ["embed", "train"] if FULL else ["embed"])
def test_a_full_disk_is_named_and_costs_nothing(commands, slide_run, tmp_path, name):
    kept = shutil.copytree(slide_run.folder / "features", tmp_path / "features")
    if name == "embed":
        next(kept.rglob("scan005.h5")).unlink()
    command = [*commands[name], "--out", kept if name == "embed" else tmp_path]
    assert "the free space" in finish(start(command, LARGEST_FILE="30000"), status=2)
    assert not list(tmp_path.rglob("*.partial"))
    finish(start(command))
    assert features_in(tmp_path) == features_in(slide_run.folder)


def test_two_runs_share_a_feature_folder_and_never_write_among_the_slides(
    slide_cohort, slide_run, tmp_path
):
    slides = shutil.copytree(slide_cohort / "slides", tmp_path / "slides")
    slides.chmod(0o555)
    before = [path.stat().st_mtime_ns for path in (slides, *slides.iterdir())]
    for process in [start(["embed", slides, "--out", tmp_path / "out"]) for _ in range(2)]:
        finish(process)
    assert features_in(tmp_path / "out") == features_in(slide_run.folder)
    assert len(list((tmp_path / "out").glob("[!.]*"))) == 1
    assert not leftovers(tmp_path)
    assert [path.stat().st_mtime_ns for path in (slides, *slides.iterdir())] == before


def test_two_runs_cannot_write_one_folder_of_results(tmp_path):
    first, second = (OutputFolder(tmp_path, "train", job, (), overwrite=False) for job in "ab")
    with (
        first.claimed(),
        pytest.raises(coverslip.InputError, match="Another run"),
        second.claimed(),
    ):
        pass
    with second.publishing() as draft:
        (draft / "result").touch()
    assert (tmp_path / "result").exists()


def test_a_slide_that_is_replaced_while_it_is_read_is_not_kept(tmp_path, monkeypatch):
    def replacing(source, tissue):
        write_slide(source.path, seed=2)
        return thumbnail_of(source, tissue)

    for seed, name in enumerate("ab"):
        write_slide(tmp_path / f"in/{name}.tif", seed)
    coverslip.embed(tmp_path / "in/b.tif", out=tmp_path / "out")
    thumbnail_of = extraction.thumbnail_of
    monkeypatch.setattr(extraction, "thumbnail_of", replacing)
    (failed,) = coverslip.embed(tmp_path / "in", out=tmp_path / "out").failed
    assert "changed while it was being read" in failed.reason
    assert list(features_in(tmp_path / "out")) == ["b.h5"]


FAULTY_READER = """
import ctypes, sys
if "serve()" in " ".join(sys.orig_argv):
    from coverslip.slides.readers.tiff import TiffReader
    read = TiffReader.read_reduced
    def faulty(self, level, reduction, box):
        if "crashes" in self._tiff.filename and box.left:
            ctypes.string_at(0)
        if "hangs" in self._tiff.filename:
            ctypes.PyDLL(None).sleep(1000)
        return read(self, level, reduction, box)
    TiffReader.read_reduced = faulty
"""


def test_a_reader_that_crashes_or_hangs_costs_only_its_slide(slide_cohort, slide_run, tmp_path):
    """The hang holds Python's lock, so it stalls every other slide in that process too."""
    slides = shutil.copytree(slide_cohort / "slides", tmp_path / "slides")
    for seed, name in enumerate(["scan003_crashes", "scan007_hangs"]):
        write_slide(slides / f"{name}.tif", 50 + seed)
    (tmp_path / "sitecustomize.py").write_text(FAULTY_READER)
    path = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    command = ["embed", slides, "--out", tmp_path / "out", "--precision", "int8"]
    output = finish(start(command, PYTHONPATH=path, COVERSLIP_READ_SECONDS="4"), status=1)
    assert "2 slides failed" in output
    assert "crashes.tif: Its reader crashed" in output
    assert "hangs.tif: Its reader gave no answer in 4 seconds" in output
    assert features_in(tmp_path / "out") == features_in(slide_run.folder)
