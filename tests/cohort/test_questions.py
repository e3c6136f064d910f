"""From a table's values to labels: numbers, classes, events, chosen rows and a second table."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coverslip.cohort.columns import TableOptions
from coverslip.cohort.labels import read_labels
from coverslip.cohort.matching import match
from coverslip.cohort.question import Question
from coverslip.cohort.tcga import barcode
from coverslip.errors import InputError


def read(folder, text, options=None, target="y", **asked):
    (folder / "t.csv").write_text(text, encoding="utf-8")
    question = Question.from_user({"target": target, **asked})
    return read_labels(folder / "t.csv", TableOptions(**options or {}), question, for_training=True)


def labels_of(folder, *values, **asked):
    text = "patient;y;days\n" + "\n".join(f"p{n};{value}" for n, value in enumerate(values))
    return [row.label for row in read(folder, text, **asked).rows]


@pytest.mark.parametrize(
    "values",
    [
        ("1234.5", "-0.25", "7", ""),
        ("1234,5", "-0,25", "7,0", "'--"),
        ("1,234.50", "\u22120.25", "+7", "NA"),
        ("1.234,5", "-,25", "7", "[Not Available]"),
        ("1 234,5", "-2,5E-01", "７", "#N/A"),
    ],
)
def test_numbers_read_the_same_however_they_are_spelt(tmp_path, values):
    assert labels_of(tmp_path, *values) == ["1234.5", "-0.25", "7", ""]


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=6), st.sampled_from(".,"))
def test_any_number_comes_back(tmp_path_factory, values, mark):
    spelt = [repr(value).replace(".", mark) for value in [0.5, *values]]
    assert list(map(float, labels_of(tmp_path_factory.getbasetemp(), *spelt))) == [0.5, *values]


@pytest.mark.parametrize(
    ("values", "asked", "expected"),
    [
        (
            ["1", "1.1", "9.9", "10"],
            {"cut": [10, 1.1]},
            ["under 1.1", *["1.1 to under 10"] * 2, "10 or more"],
        ),
        (
            ["1", "5", "10"],
            {"cut": [1.1, 10], "order": "low,mid,high", "leave_out": "MID"},
            ["low", "", "high"],
        ),
        (["G1", "g2", "G3", "GX"], {"merge": "low=G1, G2"}, ["low", "low", "G3", ""]),
        (["Dead;3", "alive;0", "Dead;", ";4"], {"time_column": "days"}, ["yes", "no", "", ""]),
        (["1:DECEASED;3", "0:LIVING;9"], {"time_column": "days"}, ["yes", "no"]),
        (["1;3", "2;9"], {"time_column": "days", "positive": "2"}, ["no", "yes"]),
        (
            ["1;364", "1;365", "1;366", "0;364", "0;365"],
            {"time_column": "days", "horizon": 365},
            ["yes", "yes", "no", "", "no"],
        ),
    ],
)
def test_values_become_the_labels_that_were_asked_for(tmp_path, values, asked, expected):
    assert labels_of(tmp_path, *values, **asked) == expected


@pytest.mark.parametrize(
    ("values", "asked", "message"),
    [
        (["1,234", "12"], {}, "Row 2 .* could mark decimals or thousands"),
        (["12", "1.234"], {}, "Row 3 .* could mark decimals or thousands"),
        (["1,5", "2.5"], {}, "Row 2 .* Use one decimal mark"),
        ([*range(20), ">100"], {}, "Row 22 .* '>100', which is not a number"),
        (["a", "1"], {"cut": 1}, "Row 2 .* not a number"),
        (["1;3", "2;9"], {"time_column": "days"}, "name the one that means the event"),
        (["1;-3"], {"time_column": "days"}, "Row 2 .* below zero"),
        (["1;2020-01-05"], {"time_column": "days"}, "not a number"),
        (["G1"], {"merge": "low=G1,G7"}, "no class 'g7'"),
        (["G1"], {"merge": "G1,G2"}, "NEW=OLD,OLD"),
        (["1"], {"horizon": 5}, "need --time-column"),
        (["1"], {"cut": 1, "order": "a,b,c"}, "one class more"),
        (["1"], {"options": {"where": "y=2"}}, "Give --where one of: 1"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(tmp_path, values, asked, message):
    with pytest.raises(InputError, match=message):
        labels_of(tmp_path, *values, **asked)


def test_three_decimals_are_decimals_in_a_table_with_commas_between_cells(tmp_path):
    assert [row.label for row in read(tmp_path, "patient,y\na,1.234\nb,12").rows] == ["1.234", "12"]


def test_where_chooses_rows_before_they_can_contradict(tmp_path):
    text = "patient,y,site,visit\na,x,A,1\na,z,A,2\nb,z,B,1.0\nc,x,C,1"
    rows = read(tmp_path, text, {"where": ["site=a", "Site=B", "visit=1"]}).rows
    assert [(row.patient, row.label) for row in rows] == [("a", "x"), ("b", "z")]


def test_slides_may_differ_only_where_slides_have_the_labels(tmp_path):
    text = "slide,patient,y\ns1,a,x\ns2,a,z"
    assert len(read(tmp_path, text, per="slide").rows) == 2
    with pytest.raises(InputError, match=r"Rows 2 and 3 .*--per slide"):
        read(tmp_path, text)


def test_a_slide_table_joins_a_patient_table(tmp_path):
    slides = tmp_path / "slides.csv"
    slides.write_text(
        "FILENAME;PATIENT;stain;mpp\ns1.h5;A;HE;0,25\ns2.h5;a;IHC;\ns3.h5;b;HE;\ns4.h5;d;HE;"
    )
    text, options = "PATIENT,y\na,x\nb,z\nc,z", {"slide_table": slides}
    matching = match(read(tmp_path, text, options), ["s1", "s2", "s3", "s4"])
    found = {slide: (row.patient, row.label, row.mpp) for slide, row in matching.rows.items()}
    assert found == {"s1": ("a", "x", 0.25), "s2": ("a", "x", None), "s3": ("b", "z", None)}
    assert (matching.slides_without_row, matching.rows_without_slide[0].patient) == (["s4"], "c")
    assert [row.slide for row in read(tmp_path, text, options | {"where": "stain=HE"}).rows] == [
        "s1",
        "s3",
    ]
    slides.write_text("slide,patient\ns1,a\ns1,b")
    with pytest.raises(InputError, match=r"Rows 2 and 3 of .*slides.csv"):
        read(tmp_path, text, options)


def test_chinese_headers_are_found(tmp_path):
    (row,) = read(tmp_path, "切片编号,患者编号,分级\n甲,乙,高", target="分级").rows
    assert (row.slide, row.patient, row.label) == ("甲", "乙", "高")


def test_zeros_that_a_spreadsheet_dropped_are_pointed_out(tmp_path):
    with pytest.raises(InputError, match=r"Row 2 .* '7', and a slide is called '007_a'"):
        match(read(tmp_path, "patient,y\n7,x\n100,z"), ["007_a", "100_a"])


@given(
    st.lists(st.text("019Ee.-_ aß高", min_size=1, max_size=5), min_size=1, max_size=8),
    st.sampled_from(["", ".svs", ".H5"]),
)
def test_any_id_finds_its_own_slide_and_no_other(tmp_path_factory, texts, ending):
    ids = list({f"0{text}1".casefold(): f"0{text}1" for text in texts if "  " not in text}.values())
    text = "slide,patient,y\nother,p,x\n" + "\n".join(f"{name}{ending},{name},x" for name in ids)
    matching = match(read(tmp_path_factory.getbasetemp(), text), [*ids, "other"])
    assert {slide: row.patient for slide, row in matching.rows.items()} == {"other": "p"} | {
        i: i for i in ids
    }


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("TCGA-05-4244-01Z-00-DX1.d4ff", ("TCGA-05-4244", 1, "diagnostic")),
        ("tcga-95-a4vk-11A-01-TSA.2957", ("TCGA-95-A4VK", 11, "frozen")),
        ("TCGA-50-5066-02A-11D-2107-08", ("TCGA-50-5066", 2, None)),
        ("TCGA-AB-2988", ("TCGA-AB-2988", 1, None)),
        ("TCGA-AB-29881", ("", 1, None)),
    ],
)
def test_a_barcode_gives_patient_sample_type_and_kind(name, expected):
    assert barcode(name) == expected


@pytest.mark.parametrize(
    ("file", "target", "patient", "skipped"),
    [
        ("cbioportal_coad_cptac_2019_data_clinical_patient.txt", "DFS_STATUS", "PATIENT_ID", 4),
        (
            "cbioportal_web_export_stad_tcga_pan_can_atlas_2018_clinical_data.tsv",
            "Disease Free Status",
            "Patient ID",
            0,
        ),
        ("gdc_LUAD_clinical.tsv", "demographic.vital_status", "cases.submitter_id", 0),
        ("gdc_sample_sheet_RCC_slides.tsv", "Project ID", "Case ID", 0),
        ("TCGA-CDR-SupplementalTableS1.xlsx", "menopause_status", "bcr_patient_barcode", 0),
    ],
)
def test_real_clinical_tables_give_their_patients_and_gaps(
    real_data, file, target, patient, skipped
):
    path = real_data / "tables" / file
    table = (
        pd.read_csv(path, sep="\t", skiprows=skipped, dtype=str)
        if path.suffix != ".xlsx"
        else pd.read_excel(path, dtype=str, engine="openpyxl")
    )
    values = table[target].fillna("").replace(r"^(\[.*\]|'--)$", "", regex=True)
    rows = read_labels(path, TableOptions(), Question(target=target), for_training=True).rows
    assert {row.patient: row.label for row in rows} == dict(
        zip(table[patient].str.split(",").str[0], values, strict=True)
    )


def test_a_manifest_is_named_for_what_it_is(real_data):
    for path in (real_data / "tables").glob("gdc_manifest*"):
        with pytest.raises(InputError, match=r"GDC manifest, .* holds no labels"):
            read_labels(path, TableOptions(), Question(target="grade"), for_training=True)
