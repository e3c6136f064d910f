import html

import numpy as np
import pandas as pd
import pytest
from cohorts import write_feature_cohort

import coverslip
from coverslip.workflows.results import SlideResults


def test_a_dataframe_is_read_as_its_file_is_and_results_display(tmp_path):
    write_feature_cohort(tmp_path, classes=("0", "1"))
    table = pd.read_csv(tmp_path / "labels.csv").set_index("slide")
    table.loc["nowhere"] = [None, np.nan]
    options = {"target": "label", "method": "linear", "out": tmp_path / "run"}
    run = coverslip.train(tmp_path / "features", table, **options)
    assert table.label.dtype == float
    assert dict(zip(run.predictions.patient, run.predictions.label, strict=True)) == {
        f"P{number:02}": str(number % 2) for number in range(24)
    }
    assert list(run.table.status.unique()) == ["used"]
    assert repr(slides := SlideResults(run.slides)) == "SlideResults: 29 used"
    assert "<td>P01_a</td>" in slides._repr_html_()
    assert repr(run).startswith(run.metrics.verdict.headline)
    assert html.unescape(run._repr_html_()).count(run.report.read_text(encoding="utf-8")) == 1

    table.loc["P01_a", "label"] = 0
    with pytest.raises(coverslip.InputError, match="other settings or inputs"):
        coverslip.train(tmp_path / "features", table, **options)
    with pytest.raises(coverslip.InputError, match="the DataFrame has no column 'grade'"):
        coverslip.train(tmp_path / "features", table, **options | {"target": "grade"})
