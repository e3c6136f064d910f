import gzip
import re
from collections import Counter

import pandas as pd
import pytest

import coverslip
from coverslip.files import read_csv
from coverslip.mutations import maf

HEADER = "Hugo_Symbol Chromosome Start_Position Variant_Classification"
HEADER += " Tumor_Seq_Allele2 Tumor_Sample_Barcode FILTER"
CALLS = [
    "A chr1 100 Missense_Mutation T 007 PASS",
    "B 1 100 Missense_Mutation T 007 PASS",
    "A chr1 100 Nonsense_Mutation G 007 .",
    "C chr2 201 Frame_Shift_Del - 007 PASS",
    "D chr2 300 Silent T 007 PASS",
    "E chr3 400 Missense_Mutation T 007 weak_evidence",
    "F chr3 500 Splice_Region T quiet PASS",
]
CLEAN = "\n".join([HEADER, *CALLS, ""]).replace(" ", "\t")
NINE_CLASSES = (
    *("Missense_Mutation", "Nonsense_Mutation", "Nonstop_Mutation", "Translation_Start_Site"),
    *("Splice_Site", "Frame_Shift_Del", "Frame_Shift_Ins", "In_Frame_Del", "In_Frame_Ins"),
)


def tmb(folder, files, **options):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    options = {"mb": None if "bed" in options else 2, "overwrite": True} | options
    return coverslip.tmb([folder / name for name in files], out=folder / "tmb.csv", **options)


def counts(result):
    return {row.patient: row.mutations for row in result.rows}


SAVED_AS = {
    "clean.maf": CLEAN,
    "zipped.maf.gz": gzip.compress(CLEAN.encode()),
    "comments.maf": "#version 2.4\nMy calls\n\n" + CLEAN,
    "joined.maf": CLEAN + "#version 2.4\n" + CLEAN,
    "excel.csv": "\ufeff" + CLEAN.replace("\t", ";").replace("\n", "\r\n;;;;;;\r\n"),
    "lower.txt": CLEAN.lower(),
    "quotes.maf": CLEAN.replace("007", '"007"').replace("B\t", '"B\t'),
    "all quoted.maf": re.sub(r"[^\t\n]+", r'"\g<0>"', CLEAN),
    "ontology.maf": CLEAN.replace("Missense_Mutation", "splice_region_variant&missense_variant"),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_passing_non_synonymous_calls_count_once_however_the_file_was_saved(tmp_path, name):
    result = tmb(tmp_path, {name: SAVED_AS[name]})
    assert result.file.read_text().splitlines() == [
        "patient,sample,mutations,megabases,tmb,tmb_class,tmb_high",
        "007,007,3,2.0,1.5,mid,not_high",
        "quiet,quiet,0,2.0,0.0,low,not_high",
    ]


def test_a_call_counts_once_across_chunks_and_files(tmp_path, monkeypatch):
    monkeypatch.setattr(maf, "_CELLS_AT_ONCE", 1)
    rows = [
        f"A\tchr1\t{position % 1500}\tMissense_Mutation\tT\t007\tPASS\n" for position in range(3500)
    ]
    assert counts(tmb(tmp_path, {"a.maf": CLEAN + "".join(rows), "b.maf": CLEAN}))["007"] == 1502


def maf_of(**mutations):
    rows = (
        f"A 1 {n} Splice_Site T {name.replace('_', '-')} PASS"
        for name, count in mutations.items()
        for n in range(count)
    )
    return "\n".join([HEADER, *rows]).replace(" ", "\t")


def test_one_primary_aliquot_stands_for_a_patient_and_the_cut_offs_are_exact(tmp_path):
    calls = maf_of(
        TCGA_AA_0001_01A=299,
        TCGA_AA_0001_01B=300,
        TCGA_AA_0001_02A=900,
        TCGA_AA_0002_06A=33,
        TCGA_AA_0003_01A=32,
        TCGA_AA_0004_11A=5,
    )
    result = tmb(tmp_path, {"a.maf": calls}, mb=None)
    assert [(row.sample[8:], row.tmb_class) for row in result.rows] == [
        ("0001-01B", "high"),
        ("0002-06A", "mid"),
        ("0003-01A", "low"),
    ]
    statuses = [row["status"] for row in read_csv(result.samples)]
    assert (statuses[0], statuses[-1], len(statuses)) == (
        "TCGA-AA-0001-01B is used",
        "not a tumour",
        6,
    )
    assert tmb(tmp_path, {"a.maf": calls}, mb=None, high=1, low=0).rows[2].tmb_high == "high"


def test_only_a_sample_that_is_known_to_be_sequenced_gets_zero(tmp_path):
    (tmp_path / "s.csv").write_text("sample,patient\na1,A\na2,A\nb1,B")
    result = tmb(tmp_path, {"a.maf": maf_of(a1=2, a2=3)}, samples=tmp_path / "s.csv")
    assert counts(result) == {"A": 3, "B": 0}
    with pytest.raises(coverslip.InputError, match="'b-1' has calls, but --samples does not list"):
        tmb(tmp_path, {"a.maf": maf_of(b_1=2)}, samples=tmp_path / "s.csv")


@pytest.mark.parametrize(("start", "mutations"), [(200, 3), (201, 2)])
def test_regions_give_the_denominator_and_choose_the_calls(tmp_path, start, mutations):
    (tmp_path / "p.bed").write_text(f"track x\nchr1\t0\t100\n1\t50\t90\nchr2 {start} {start + 900}")
    row = tmb(tmp_path, {"a.maf": CLEAN}, bed=tmp_path / "p.bed").rows[0]
    assert (row.mutations, row.megabases) == (mutations, 0.001)


VEP = '##INFO=<ID=CSQ,Number=.,Description="Format: Allele|Consequence|CANONICAL|gnomAD_AF">'
SNPEFF = "##INFO=<ID=ANN,Number=.,Description=\"Functional annotations: 'Allele | Annotation' \">"


def vcf(meta, samples, *records):
    body = [f"#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT {samples}", *records]
    return "\n".join(["##fileformat=VCFv4.2", meta, *(line.replace(" ", "\t") for line in body)])


def test_a_vcf_counts_the_tumours_own_alleles_on_the_canonical_transcript(tmp_path):
    calls = vcf(
        VEP + "\n##tumor_sample=b",
        "b a",
        "1 1 . A T . PASS CSQ=T|missense_variant|YES|0.3 GT 0/1 0/0",
        "1 2 . A T . PASS CSQ=T|missense_variant||,T|intron_variant|YES| GT 0/1 0/0",
        "1 3 . A T . PASS CSQ=T|stop_gained|YES| GT 0/1 0/1",
        "1 4 . A T . germline CSQ=T|stop_gained|YES| GT 0/1 0/0",
        "1 5 . A T,G . PASS CSQ=T|stop_gained|YES|,G|synonymous_variant|YES| GT 0/2 0/0",
        "1 6 . AT A,ATT . PASS CSQ=-|frameshift_variant|YES|,TT|frameshift_variant|YES| GT 1|2 0/0",
        "1 7 . A T . PASS CSQ=T|novel_term|YES| GT 0/1 0/0",
    )
    result = tmb(tmp_path, {"a.vcf": calls})
    assert counts(result) == {"b": 3}
    assert result.warnings == [
        "Calls with an unknown consequence were not counted: novel_term (1)."
    ]


def test_without_a_normal_common_alleles_are_germline_or_the_user_is_asked(tmp_path):
    records = [
        f"1 {n} . A T . PASS CSQ=T|missense_variant|YES|{af} GT 0/1"
        for n, af in enumerate(["0.3", "1e-05", ""])
    ]
    result = tmb(tmp_path, {"a.vcf": vcf(VEP, "a", *records), "b.vcf": vcf(VEP, "b")})
    assert (counts(result), result.warnings) == ({"a": 2, "b": 0}, [])
    bare = {"a.vcf": vcf(SNPEFF, "a", "1 1 . A T . . ANN=T|intron_variant|X,T|stop_lost|HIGH DP 9")}
    with pytest.raises(coverslip.InputError, match="germline calls would count as mutations"):
        tmb(tmp_path, bare)
    result = tmb(tmp_path, bare, somatic=True)
    assert (counts(result), result.warnings) == ({"a": 1}, [])
    assert repr(result) == "1 patient over 2 Mb: high 0, mid 0, low 1"
    assert "<td>not_high</td>" in result._repr_html_()
    assert "germline calls cannot be told apart" in tmb(tmp_path, {"a.maf": CLEAN}).warnings[0]


def test_a_frequency_may_have_a_decimal_comma_and_a_file_that_all_fails_is_named(tmp_path):
    rows = [f"{HEADER} gnomAD_AF", f"{CALLS[0]} 0,0001", f"{CALLS[2]} 0,25", f"{CALLS[3]} 0,0.3"]
    files = {
        "a.maf": "\n".join(rows).replace(" ", "\t"),
        "b.maf": maf_of(b=2).replace("PASS", "OK"),
    }
    result = tmb(tmp_path, files)
    assert counts(result) == {"007": 1, "b": 0}
    assert result.warnings[0] == f"No call passed the filters in {tmp_path / 'b.maf'}."


def test_files_that_say_only_tumor_never_merge_unasked(tmp_path):
    def calls(position):
        return vcf(VEP, "NORMAL TUMOR", f"1 {position} . A T . PASS CSQ=T|stop_gained|| DP 9 9")

    files = {"p1/snvs.vcf": calls(1), "p1/indels.vcf": calls(2), "p2/snvs.vcf": calls(3)}
    with pytest.raises(coverslip.InputError, match="--sample-from"):
        tmb(tmp_path, files)
    with pytest.raises(coverslip.InputError, match="--sample-from folder"):
        tmb(tmp_path, files, sample_from="file")
    assert counts(tmb(tmp_path, files, sample_from="folder")) == {"p1": 2, "p2": 1}


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"a.maf": CLEAN}, {"mb": None}, "'007' is not a TCGA sample"),
        ({"a.maf": CLEAN}, {"mb": 38e6}, "--mb as megabases"),
        ({"a.maf": CLEAN}, {"low": 20}, "--low is above --high"),
        ({"a.maf": CLEAN[:-14]}, {}, "cut short"),
        ({"a.maf.gz": gzip.compress(CLEAN.encode())[:-20]}, {}, "not a whole gzip"),
        ({"a.maf": CLEAN.encode("utf-16")}, {}, "--encoding"),
        ({"a.maf": CLEAN.replace("100", "1,00x")}, {}, "does not fit its header"),
        (
            {"a.maf": CLEAN.replace("Variant_Class", "Kind")},
            {},
            "no column 'Variant_Classification'",
        ),
        (
            {"a.maf": CLEAN.replace("Mutation", "Change").replace("Silent", "Hush")},
            {},
            "does not know",
        ),
        ({"a.maf": "id\tfilename\n1\tx"}, {}, "neither a VCF nor a MAF"),
        ({"a.vcf": vcf("##source=x", "a")}, {}, "Annotate it with VEP"),
        ({"a.vcf": vcf(VEP, "a b")}, {}, "which of a, b is the tumour"),
        ({"a.vcf": vcf(VEP, "a", "1 5 . A")}, {}, "broken record at 1 5"),
        ({"a.vcf": vcf(VEP, "007"), "b.maf": CLEAN}, {}, "would count twice"),
        ({"a.maf": CLEAN, "tmb.csv": "mine"}, {"overwrite": False}, "--overwrite"),
    ],
)
def test_what_cannot_be_counted_names_the_cause_and_writes_nothing(
    tmp_path, files, options, message
):
    with pytest.raises(coverslip.InputError, match=message):
        tmb(tmp_path, files, **options)
    assert {path.name for path in tmp_path.iterdir()} == set(files)


@pytest.fixture(scope="module")
def luad(real_data, tmp_path_factory):
    out = tmp_path_factory.mktemp("luad") / "tmb.csv"
    return coverslip.tmb(real_data / "mutations/luad_all_aliquots.maf.gz", out=out)


def test_lung_adenocarcinoma_agrees_with_the_pancanatlas(real_data, luad):
    ours = luad.table.set_index("patient")
    assert Counter(ours.tmb_class) == {"high": 154, "mid": 347, "low": 56}
    published = pd.read_csv(real_data / "mutations/pancanatlas_luad_tmb.tsv", sep="\t")
    primary = published[published.Tumor_Sample_ID.str.endswith("-01")].set_index("Patient_ID")
    assert ours.tmb.corr(primary.Non_silent_per_Mb) >= 0.99


def test_a_gdc_download_gives_the_same_and_accounts_for_its_empty_files(real_data, luad, tmp_path):
    result = coverslip.tmb(real_data / "mutations/gdc_download", out=tmp_path / "tmb.csv")
    assert len(result.rows) == 14
    assert set(result.rows) <= set(luad.rows)
    assert len({row["files"] for row in read_csv(result.samples)}) == 24
    assert "no calls and no sample's name (2)" in result.warnings[0]


def test_a_leukaemia_maf_and_a_cell_lines_vcf_match_plain_counts(real_data, tmp_path):
    path = real_data / "mutations/maftools_tcga_laml.maf.gz"
    calls = pd.read_csv(path, sep="\t").drop_duplicates(
        ["Tumor_Sample_Barcode", "Chromosome", "Start_Position", "Tumor_Seq_Allele2"]
    )
    expected = (
        calls.Variant_Classification.isin(NINE_CLASSES).groupby(calls.Tumor_Sample_Barcode).sum()
    )
    assert counts(coverslip.tmb(path, out=tmp_path / "a.csv")) == expected.to_dict()

    path = real_data / "mutations/HCC1395_vep105.annotated.expression.vcf.gz"
    records = [
        line.split("\t")
        for line in gzip.decompress(path.read_bytes()).decode().splitlines()
        if line[0] != "#"
    ]
    picked = [
        next(
            fields
            for fields in (one.split("|") for one in cells[7].split("CSQ=")[1].split(","))
            if fields[21] == "1"
        )
        for cells in records
        if cells[6] == "PASS"
    ]
    # VEP rates exactly the changes to a protein as of high or moderate impact.
    expected = sum(fields[2] in {"HIGH", "MODERATE"} for fields in picked)
    assert counts(coverslip.tmb(path, out=tmp_path / "b.csv", mb=38)) == {
        "HCC1395_TUMOR_DNA": expected
    }


@pytest.mark.parametrize(
    ("target", "kind"), [("tmb_high", "binary"), ("tmb_class", "ordinal"), ("tmb", "regression")]
)
def test_the_table_trains_as_it_is(real_data, luad, tmp_path, target, kind):
    run = coverslip.train(
        real_data / "tcga_bags/features", luad.file, target=target, method="linear", out=tmp_path
    )
    assert (run.metrics.task.kind, run.metrics.verdict.finding) == (kind, "signal")
