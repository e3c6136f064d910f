import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coverslip.files import atomic, read_csv, write_csv
from coverslip.fingerprints import fingerprint


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "result.txt"
    target.write_text("old")

    def interrupted():
        with atomic(target) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("result.txt", "old")]


def test_formulas_become_text_but_numbers_and_signs_stay(tmp_path):
    write_csv(tmp_path / "t.csv", ["=h"], [["=1+1"], ["@x"], ["-2+3"], ["-1.5"], ["+"], [-0.25]])
    with (tmp_path / "t.csv").open(newline="") as file:
        cells = [cell for (cell,) in csv.reader(file)]
    assert cells == ["'=h", "'=1+1", "'@x", "'-2+3", "-1.5", "+", "-0.25"]


def test_text_beyond_ascii_is_marked_as_utf8_for_excel(tmp_path):
    write_csv(tmp_path / "t.csv", ["grade"], [["高"]])
    assert (tmp_path / "t.csv").read_bytes() == b"\xef\xbb\xbfgrade\r\n\xe9\xab\x98\r\n"


@given(st.lists(st.text('=+-@a1,"\n é', max_size=5), min_size=1))
def test_cells_read_back_as_they_were_written(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    write_csv(path, ["a", "b"], [[cell, "x"] for cell in cells])
    assert [row["a"] for row in read_csv(path)] == cells


@pytest.mark.parametrize("size", [100, 3_000_000])
def test_a_fingerprint_follows_content_not_name(tmp_path, size):
    for name, last in (("a", b"1"), ("b", b"1"), ("c", b"2")):
        (tmp_path / name).write_bytes(bytes(size) + last)
    assert fingerprint(tmp_path / "a") == fingerprint(tmp_path / "b") != fingerprint(tmp_path / "c")
