import shutil

import pytest

from coverslip.errors import InputError
from coverslip.files import OUTPUT_MARKER
from coverslip.slides.discovery import find_slides


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_names_keep_their_dots_and_clutter_is_ignored(tmp_path):
    touch(tmp_path, "TCGA-01.AB.SVS", "deep/er/b.ome.tiff", "c.1.png", "d.kfb", "notes.txt")
    touch(tmp_path, "._c.1.png", ".trash/e.svs", "__MACOSX/f.svs")
    touch(tmp_path, f"run/{OUTPUT_MARKER}", "run/heatmaps/g.jpg")
    assert list(find_slides([tmp_path, tmp_path / "c.1.png"])) == ["TCGA-01.AB", "b", "c.1", "d"]
    assert not find_slides([tmp_path / "run"])


def test_two_files_with_one_name_are_refused(tmp_path):
    touch(tmp_path, "one/a.svs", "two/A.tif")
    with pytest.raises(InputError, match="both slide"):
        find_slides([tmp_path])


def test_a_dicom_series_is_one_slide(real_data, tmp_path):
    for level in ("a", "b"):
        shutil.copy(
            real_data / "slides/formats/dicom_highdicom/sm_image.dcm", tmp_path / f"{level}.dcm"
        )
    assert list(find_slides([tmp_path])) == [tmp_path.name]
