"""Damaged inputs get a message, never a traceback, a hang or a partial file.

Run as a program, this file tries the cases under a cap on memory and time.
"""

import faulthandler
import json
import os
import shutil
import subprocess
import sys
import traceback
from pathlib import Path

import numpy as np
import pytest

CASES = 500 if "COVERSLIP_STRESS" in os.environ else 20
MOST_BYTES, MOST_SECONDS = 4_000_000_000, 60


def write_inputs(folder, run):
    """Slides, tables, annotations, features and a model, all whole."""
    import h5py
    import openpyxl
    import tifffile
    import torch
    from cohorts import write_slide, write_table
    from PIL import Image

    import coverslip

    pixels = write_slide(folder / "slides/tiled.tif", shape=(300, 520)).pixels
    tifffile.imwrite(folder / "slides/strips.tif", pixels, compression="lzw")
    tifffile.imwrite(folder / "slides/a.ome.tif", pixels, tile=(64, 64), compression="jpeg2000")
    for ending in ("png", "jpg"):
        Image.fromarray(pixels).save(folder / f"slides/plain.{ending}")
    if "COVERSLIP_TEST_DATA" in os.environ and CASES > 100:
        formats = Path(os.environ["COVERSLIP_TEST_DATA"]) / "slides/formats"
        for path in (*formats.glob("CMU*.svs"), *formats.glob("*webp*"), *formats.glob("*/*.dcm")):
            shutil.copy(path, folder / "slides")

    shutil.copytree(run / "model", folder / "model")
    shutil.copytree(next((run / "features").glob("[!.]*")), folder / "ours")
    rows = [("slide", "patient", "grade")]
    rows += [(f"scan{n:03}", f"new{n}", ["low", "high"][n % 2]) for n in range(12)]
    write_table(folder / "labels.csv", rows)
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(folder / "labels.xlsx")

    square = [(0, 0), (400, 0), (400, 280), (0, 280), (0, 0)]
    points = "".join(
        f'<Coordinate Order="{n}" X="{x}" Y="{y}"/>' for n, (x, y) in enumerate(square)
    )
    (folder / "tiled.xml").write_text(
        f'<ASAP_Annotations><Annotation Type="Polygon">{points}</Annotation></ASAP_Annotations>'
    )
    (folder / "tiled.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [square]}))

    (folder / "theirs").mkdir()
    for path in (folder / "ours").glob("*.h5"):
        with h5py.File(path) as ours, h5py.File(folder / "theirs" / path.name, "w") as theirs:
            for name in ("features", "coords"):
                theirs.create_dataset(name, data=ours[name], chunks=(1, ours[name].shape[1]))
            torch.save(torch.tensor(ours["features"][:]), folder / "tensor.pt")
    options = {"target": "grade", "method": "linear", "folds": 3, "quiet": True}
    coverslip.train(folder / "theirs", folder / "labels.csv", out=folder / "their-run", **options)


def damage(path, rng):
    """Half of the changes fall near an end, where files keep their structure."""
    content = bytearray(path.read_bytes())

    def somewhere():
        near = int(rng.integers(min(len(content), 2000)))
        return int(rng.choice([near, len(content) - 1 - near, *rng.integers(len(content), size=2)]))

    if (kind := rng.integers(4)) == 0:
        del content[somewhere() :]
    for _ in range(rng.integers(1, 12) if kind else 0):
        start = somewhere()
        new = [rng.bytes(1), b"\xff" * 4, bytes(16)][kind - 1][: len(content) - start]
        content[start : start + len(new)] = new
    path.write_bytes(content)


def case(inputs, work, seed):
    """Damage a copy of one input, and give the command that reads it."""
    rng = np.random.default_rng(seed)

    def one_of(paths):
        paths = sorted(paths)
        return Path(shutil.copy(paths[rng.integers(len(paths))], work / "in"))

    (work / "in").mkdir(parents=True)
    model, slide, features = inputs / "model", inputs / "slides/tiled.tif", inputs / "ours"
    embed = ["embed", "--mpp", 0.5, "--precision", "int8", "--max-tiles", 4]
    kind = ("slide", "table", "annotation", "features", "model")[seed % 5]
    if kind == "slide":
        command = [*embed, target := one_of((inputs / "slides").iterdir())]
    elif kind == "table":
        command = [
            "predict",
            model,
            features,
            "--labels",
            target := one_of(inputs.glob("labels.*")),
        ]
    elif kind == "annotation":
        target = one_of(inputs.glob("tiled.*"))
        command = [*embed, slide, "--annotations", target.parent, "--inside", "unclassified"]
    elif kind == "features":
        ours = rng.random() < 0.4
        theirs = [inputs / "theirs/scan000.h5", inputs / "tensor.pt"]
        target = one_of(features.glob("*.h5") if ours else theirs)
        command = ["predict", model if ours else inputs / "their-run", target]
    else:
        copy = shutil.copytree(model, work / "model")
        files = sorted(path for path in copy.rglob("*") if path.is_file())
        target, command = files[rng.integers(len(files))], ["predict", copy, slide]
    damage(target, rng)
    return [*map(str, command), "--out", str(work / "out")], target


def try_cases(inputs, seeds):
    import resource

    from typer.testing import CliRunner

    from coverslip.cli.app import app

    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    for seed in seeds:
        command, target = case(inputs, work := inputs.with_name(f"case{seed}"), seed)
        faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
        result = CliRunner().invoke(app, command)
        fault = "" if isinstance(result.exception, SystemExit | None) else result.exception
        if fault:
            fault = "".join(traceback.format_exception(fault, limit=-4))
        elif result.exit_code and not result.stderr.strip():
            fault = "no message"
        elif partial := list(work.rglob("*.partial")):
            fault = str(partial)
        elif "model" in target.parts[-3:] and target.suffix != ".json" and not result.exit_code:
            whole = inputs / target.relative_to(work)
            fault = "" if whole.read_bytes() == target.read_bytes() else "a damaged model was used"
        print(json.dumps([seed, target.name, result.exit_code, fault]), flush=True)
        shutil.rmtree(work)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_damaged_inputs_end_cleanly(slide_run, tmp_path):
    write_inputs(tmp_path / "inputs", slide_run.folder)
    done = subprocess.run(
        [sys.executable, __file__, tmp_path / "inputs"],
        env=os.environ | {"COVERSLIP_READ_SECONDS": "10"},
        capture_output=True,
        text=True,
    )
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(results) == CASES, done.stderr[-3000:]
    assert not "\n".join(f"{seed} {name}: {fault}" for seed, name, _, fault in results if fault)
    assert {status for *_, status, _ in results} <= {0, 1, 2}
    assert sum(status == 2 for *_, status, _ in results) > CASES / 3


if __name__ == "__main__":
    try_cases(Path(sys.argv[1]), range(CASES))
