import io
import re
import shutil
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import psutil
import pytest
from cohorts import write_slide, write_table
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import coverslip
from coverslip.slides.synthetic import write_pyramid
from coverslip.viewer import library
from coverslip.viewer.world import World

SLIDE, HIGH = "scan003 & ' onload='x", "<img src=x onerror=alert(1)>"
CHROMIUM = shutil.which("chromium")


@pytest.fixture(scope="module")
def run(slide_cohort, tmp_path_factory):
    """Two methods, markup in a slide's and a class's name, and one label that is wrong."""
    folder = tmp_path_factory.mktemp("viewed")
    shutil.copytree(slide_cohort / "slides", folder / "slides")
    (folder / "slides/scan003.tif").rename(folder / f"slides/{SLIDE}.tif")
    write_slide(folder / "slides/scan011.tif", 11, high=True, shape=(700, 1500))
    rows = [
        (SLIDE if n == 3 else f"scan{n:03}", f"<b>p{n:02}</b>", HIGH if n % 2 or n == 4 else "low")
        for n in range(12)
    ]
    return coverslip.train(
        folder / "slides",
        write_table(folder / "labels.csv", [("slide", "patient", "grade"), *rows]),
        target="grade",
        positive=HIGH,
        method=("linear", "abmil"),
        settings={"epochs": 2, "members": 1},
        folds=3,
        out=folder / "run",
    )


@pytest.fixture(scope="module")
def viewer(run):
    with coverslip.view(run.folder) as started:
        yield started


def get(viewer, path, **headers):
    address = urlsplit(viewer.url)
    connection = HTTPConnection(address.netloc)
    connection.request("GET", path.format(root=address.path.rstrip("/")), headers=headers)
    reply = connection.getresponse()
    return reply.status, reply.read()


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_a_pathologist_picks_a_patient_zooms_and_follows_a_top_tile(viewer):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        expect.set_options(timeout=30_000)
        complaints, requests = [], []
        page.on("console", lambda said: said.type == "error" and complaints.append(said.text))
        for event in ("pageerror", "dialog"):
            page.on(event, lambda fault: complaints.append(fault))
        for event in ("request", "websocket"):
            page.on(event, lambda request: requests.append(request.url.replace("ws:", "http:")))
        page.goto(viewer.url)

        rows, bar = page.locator("tbody tr"), page.locator(".scale-bar")
        expect(rows).to_have_count(12)
        page.get_by_role("columnheader", name="Patient").click()
        expect(rows.first).to_contain_text("<b>p00</b>")
        rows.nth(3).click()
        expect(page.get_by_text(SLIDE)).to_be_visible()
        expect(page.get_by_text(f"Evidence for {HIGH}")).to_be_visible()
        expect(page.locator("img.leaflet-tile-loaded[src*='/slide/3/']").first).to_be_visible()
        expect(bar).to_have_text("100 µm")
        page.get_by_role("button", name="Zoom in").click()
        expect(bar).to_have_text("50 µm")

        for control, choice, legend, layer in (
            ("Class", "low", "Evidence for low", 1),
            ("Method", "abmil", "Attention", 2),
        ):
            page.locator(".q-select", has_text=control).click()
            page.get_by_role("option", name=choice).click()
            expect(page.get_by_text(legend)).to_be_visible()
            expect(
                page.locator(f"img.leaflet-tile-loaded[src*='/heat/3/{layer}/']").first
            ).to_be_visible()
        page.get_by_role("slider").click(position={"x": 1, "y": 10})
        expect(page.locator(".leaflet-layer", has=page.locator("[src*='/heat/']"))).to_have_css(
            "opacity", "0"
        )

        page.locator(".highest button").first.click()
        expect(page.locator(".leaflet-overlay-pane path")).to_be_in_viewport(ratio=1)
        page.get_by_role("switch").click()
        expect(rows.filter(has_text="p04")).to_have_count(1)
        expect(rows).not_to_have_count(12)
    assert complaints == []
    assert [url for url in requests if not url.startswith((viewer.url, "data:"))] == []


def test_it_listens_on_loopback_alone_with_a_new_token_that_no_command_line_shows(viewer, run):
    process = psutil.Process(viewer.process.pid)
    assert {socket.laddr.ip for socket in process.net_connections()} == {"127.0.0.1"}
    token = urlsplit(viewer.url).path.strip("/")
    assert token not in str([process.cmdline(), process.environ()])
    with coverslip.view(run.folder) as second:
        assert token not in second.url
    assert second.process.returncode == 0
    with pytest.raises(coverslip.InputError, match="another --port"):
        coverslip.view(run.folder, port=urlsplit(viewer.url).port)


@pytest.mark.parametrize(
    "path", ["/", "/slide/0/0/0/0", "/wrong/slide/0/0/0/0", "{root}x/", "/%C3%A9/"]
)
def test_a_request_without_the_token_is_refused(viewer, path):
    assert get(viewer, path)[0] == 403


def test_another_host_is_refused_but_a_tunnel_is_not(viewer):
    path = "{root}/slide/0/0/0/0"
    assert get(viewer, path, Host="localhost.example.test")[0] == 403
    assert get(viewer, path, Host="localhost:9000")[0] == 200


@pytest.mark.parametrize(
    "path",
    [
        "slide/12/0/0/0",
        "slide/0/99/0/0",
        "tile/0/99",
        "slide/../../../labels.csv",
        "%2e%2e/labels.csv",
        "predictions.csv",
    ],
)
def test_nothing_but_the_runs_pictures_is_served(viewer, path):
    status, content = get(viewer, "{root}/" + path)
    assert status == 404 or content.startswith(b"<!doctype html>")
    assert not re.search(rb"slide,patient|patient,method", content)


def test_the_heat_lies_on_its_tiles_to_the_pixel(viewer, run):
    table = pd.read_csv(run.folder / "heatmaps/scan011.tiles.csv")
    _, png = get(viewer, "{root}/heat/11/0/1/0/0")
    expected = np.zeros((512, 512), bool)
    for x, y, side in table[["x", "y", "side"]].to_numpy() // 4:
        expected[y : y + side, x : x + side] = True
    assert np.array_equal(np.asarray(Image.open(io.BytesIO(png)))[..., 3] > 0, expected)


@pytest.mark.parametrize("most_pixels_read", [4096, 100])
def test_the_slide_lies_in_its_place_at_every_zoom(run, tmp_path, monkeypatch, most_pixels_read):
    pixels = np.full((700, 1500, 3), 255, np.uint8)
    pixels[640:680, 1400:1480] = 0
    write_pyramid(tmp_path / "marked.tif", pixels)
    monkeypatch.setattr(library, "_MOST_PIXELS_READ", most_pixels_read)
    pictures = library.Library(run.folder, {"scan011": tmp_path / "marked.tif"})
    for zoom, column, row, expected in (
        (1, 0, 0, (350, 160, 370, 170)),
        (3, 2, 1, (376, 128, 456, 168)),
    ):
        jpeg = pictures.picture(11, World(pictures.atlas.slides[11]).box(zoom, column, row))
        dark = Image.open(io.BytesIO(jpeg)).convert("L").point(lambda level: level < 128)
        assert dark.getbbox() == expected


def test_moved_slides_are_named_and_found_again_by_their_content(slide_run, tmp_path, capsys):
    for seed in (0, 1):
        write_slide(tmp_path / f"slides/new{seed}.tif", 100 + seed)
    out = coverslip.predict(slide_run.folder, tmp_path / "slides", out=tmp_path / "out").folder
    (tmp_path / "slides").rename(moved := tmp_path / "moved")
    (moved / "new0.tif").rename(moved / "renamed.tif")
    write_slide(moved / "new1.tif", seed=7)
    with coverslip.view(out, slides=moved) as viewer:
        assert viewer.missing == ["new1"]
        assert [get(viewer, f"{{root}}/slide/{n}/0/0/0")[0] for n in (0, 1)] == [200, 404]
        assert get(viewer, "{root}/heat/1/0/0/0/0")[0] == 200
    assert "--slides" in "".join(capsys.readouterr())


def test_a_folder_without_results_is_refused(tmp_path):
    with pytest.raises(coverslip.InputError, match="finished `train` or `predict`"):
        coverslip.view(tmp_path)
