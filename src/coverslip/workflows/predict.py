"""`predict`: a saved model on new slides or features."""

from collections.abc import Sequence
from pathlib import Path

from coverslip.cohort.frames import GivenTable
from coverslip.progress import Reporter
from coverslip.slides.walking import Inputs
from coverslip.units import AnyPath
from coverslip.workflows.receipts import Receipt
from coverslip.workflows.results import Results


def predict(
    run: AnyPath,
    inputs: Inputs,
    *,
    out: AnyPath,
    labels: "GivenTable | None" = None,
    target: str | None = None,
    time_column: str | None = None,
    features: AnyPath | None = None,
    slides: Inputs | None = None,
    annotations: AnyPath | None = None,
    mpp: float | None = None,
    device: str = "auto",
    cluster: str | None = None,
    slide_table: AnyPath | None = None,
    where: str | Sequence[str] | None = None,
    slide_kind: str | None = None,
    keep_normal: bool | None = None,
    slide_column: str | None = None,
    patient_column: str | None = None,
    site_column: str | None = None,
    subgroup: str | Sequence[str] | None = None,
    ids_differ: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    note: str = "",
    anonymous: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
) -> Results:
    """Score slides or feature files with a run's model, and write the results into `out`.

    Slides are tiled and encoded exactly as the training slides were. `labels` groups slides by
    patient and, if it has the model's column or the one named by `target`, gives figures.
    """
    arguments = dict(locals())
    if (receipt := Receipt("predict", arguments)).finished():
        return Results.read(Path(out))
    from coverslip.workflows.predicting import run_prediction

    results = run_prediction(arguments, Reporter(quiet=quiet))
    receipt.keep(results, [results.folder])
    return results
