import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coverslip.cohort.columns import TableOptions
from coverslip.cohort.labels import Labels, read_labels
from coverslip.cohort.matching import match
from coverslip.cohort.question import Question
from coverslip.cohort.rows import LabelRow
from coverslip.errors import InputError

CLEAN = "slide,patient,grade\n007,P1,high\n12E3,P1,high\na.b,P2,low\n"
EXPECTED = [("007", "P1", "high"), ("12E3", "P1", "high"), ("a.b", "P2", "low")]


def read(tmp_path, content, name="labels.csv", **options):
    if content is not None:
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_labels(
        tmp_path / name, TableOptions(**options), Question(target="grade"), for_training=True
    )


def triples(labels):
    return [(row.slide, row.patient, row.label) for row in labels.rows]


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "title": "Cohort A, second export, all sites, final\n\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "empty columns": "\n".join(f",{line},," for line in CLEAN.splitlines()),
    "spaces": CLEAN.replace(",", " ,\xa0"),
    "other headers": CLEAN.replace("slide,patient,grade", "Slide ID,CASE_ID,Grade"),
    "paths": CLEAN.replace("007", r"D:\scans\007.SVS").replace("a.b", "/scans/a.b.h5"),
    "repeated header": CLEAN.replace("a.b", "slide,patient,grade\na.b"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    assert triples(read(tmp_path, SAVED_AS[form])) == EXPECTED


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def test_a_workbook_is_read_from_the_sheet_that_has_the_labels(tmp_path):
    rows = [["My cohort"], [], ["slide", "patient", "grade"], [7, "007", 1.0], ["b", 8, 0]]
    save_workbook(tmp_path / "t.xlsx", notes=[["read me"]], data=rows)
    labels = read(tmp_path, None, "t.xlsx")
    assert triples(labels) == [("7", "007", "1"), ("b", "8", "0")]
    assert labels.rows[0].number == 4


def test_a_cell_merged_over_a_patients_slides_holds_for_each(tmp_path):
    book = openpyxl.Workbook()
    for row in (["slide", "patient", "grade"], ["a", "p", "x"], ["b"], ["c", "q", "y"]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.active.merge_cells("C2:C3")
    book.save(tmp_path / "t.xlsx")
    expected = [("a", "p", "x"), ("b", "p", "x"), ("c", "q", "y")]
    assert triples(read(tmp_path, None, "t.xlsx")) == expected


def test_two_likely_sheets_need_a_choice(tmp_path):
    header = ["slide", "patient", "grade"]
    save_workbook(tmp_path / "t.xlsx", old=[header, ["a", "p", "x"]], new=[header, ["a", "p", "y"]])
    with pytest.raises(InputError, match="--sheet one of: old, new"):
        read(tmp_path, None, "t.xlsx")
    assert triples(read(tmp_path, None, "t.xlsx", sheet="New")) == [("a", "p", "y")]


def test_an_encoding_is_named_not_guessed(tmp_path):
    content = "slide,patient,grade\na,p,高级别\n".encode("gbk")
    with pytest.raises(InputError, match="--encoding"):
        read(tmp_path, content)
    assert triples(read(tmp_path, content, encoding="gbk")) == [("a", "p", "高级别")]


def test_spellings_of_one_label_or_patient_are_merged(tmp_path):
    rows = ["a,p1,High", "b,P1,high", "c,P1,high", "d,q,1.0", "e,r,1", "f,s,NA", "g,t,None"]
    labels = read(tmp_path, "\n".join(["slide,patient,grade", *rows]))
    assert [row.label for row in labels.rows] == ["high", "high", "high", "1", "1", "", "None"]
    assert {row.patient for row in labels.rows[:3]} == {"P1"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("slide,patient,grade\n", "no rows"),
        ("slide,patient,stage\na,p,x", "no column 'grade'.*slide, patient, stage"),
        ("slide,grade\na,x", "--patient-column slide"),
        ("name,grade\na,x", "no column that names slides or patients"),
        ("slide,patient,grade,grade\na,p,x,y", "two columns called 'grade'"),
        ("slide,patient,grade\na,Smith, J,x", "Row 2 .* more cells"),
        ('slide,patient,grade\na,"p,x\nb,q,y', "quotation mark"),
        ("slide,patient,grade,mpp\na,p,x,40", "Row 2 .* mpp '40'"),
    ],
)
def test_a_table_that_cannot_be_trusted_names_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_patients_come_from_barcodes_or_from_slides_when_the_user_says_so(tmp_path):
    barcode = "TCGA-05-4244-01Z-00-DX1.d4ff"
    assert read(tmp_path, f"slide,grade\n{barcode},x").rows[0].patient == "TCGA-05-4244"
    assert read(tmp_path, "file,grade\na.svs,x", patient_column="slide").rows[0].patient == "a"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,p,x\nb,P,y", "Rows 2 and 3 .* label 'x' and the label 'y'"),
        ("a,p,x\n\nA.svs,q,x", "Rows 2 and 4 .* patient 'p' and the patient 'q'"),
        ("c,p,x", "No row .* matches a slide"),
    ],
)
def test_contradictions_are_refused_with_their_rows(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        match(read(tmp_path, f"slide,patient,grade\n{rows}"), ["a", "b"])


def test_what_is_left_over_is_listed_on_both_sides(tmp_path):
    matching = match(read(tmp_path, CLEAN + "007,P1,high"), ["007", "A.B", "7"])
    assert {slide: row.patient for slide, row in matching.rows.items()} == {
        "007": "P1",
        "A.B": "P2",
    }
    assert matching.slides_without_row == ["7"]
    assert [row.slide for row in matching.rows_without_slide] == ["12E3"]


def of_patients(patients):
    rows = [LabelRow(n, "", patient, "x", None) for n, patient in enumerate(patients)]
    return Labels("t.csv", rows, names_slides=False, has_target=True)


@given(st.sets(st.integers(0, 120), min_size=1), st.sampled_from(["", "_1", "-0", " b", ".2"]))
def test_a_file_goes_to_the_patient_whose_id_starts_it(numbers, ending):
    slides = {f"p{number}{ending}": number for number in range(121)}
    matching = match(of_patients([f"P{number}" for number in numbers]), slides)
    expected = {slide: f"P{number}" for slide, number in slides.items() if number in numbers}
    assert {slide: row.patient for slide, row in matching.rows.items()} == expected


def test_a_file_that_two_patients_could_own_is_refused():
    with pytest.raises(InputError, match="could belong to"):
        match(of_patients(["P1", "P1-2"]), ["P1-2_a"])
