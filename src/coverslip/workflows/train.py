"""`train`: the main job."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from coverslip.cohort.frames import GivenTable
from coverslip.progress import Reporter
from coverslip.slides.walking import Inputs
from coverslip.units import AnyPath
from coverslip.workflows.receipts import Receipt
from coverslip.workflows.results import Results


def train(
    inputs: Inputs,
    table: GivenTable,
    *,
    out: AnyPath,
    target: str | None = None,
    method: str | Sequence[str] = (),
    settings: Mapping[str, object] | None = None,
    recipe: AnyPath | None = None,
    task: str | None = None,
    positive: str | None = None,
    order: str | Sequence[str] | None = None,
    cut: float | Sequence[float] | None = None,
    merge: str | Sequence[str] | None = None,
    leave_out: str | Sequence[str] | None = None,
    time_column: str | None = None,
    horizon: float | None = None,
    per: str | None = None,
    folds: int | None = None,
    split: str | None = None,
    fold_column: str | None = None,
    site_column: str | None = None,
    covariate: str | Sequence[str] | None = None,
    subgroup: str | Sequence[str] | None = None,
    ids_differ: bool | None = None,
    coverage: float | None = None,
    seed: int | None = None,
    tune: int | None = None,
    features: AnyPath | None = None,
    slides: Inputs | None = None,
    encoder: str | None = None,
    magnification: float | None = None,
    context_magnification: float | None = None,
    tile_size: int | None = None,
    stride: int | None = None,
    min_tissue: float | None = None,
    max_tiles: int | None = None,
    keep_artefacts: bool | None = None,
    stain: str | None = None,
    annotations: AnyPath | None = None,
    inside: str | Sequence[str] | None = None,
    outside: str | Sequence[str] | None = None,
    mpp: float | None = None,
    precision: str | None = None,
    device: str = "auto",
    cluster: str | None = None,
    slide_table: AnyPath | None = None,
    where: str | Sequence[str] | None = None,
    slide_kind: str | None = None,
    keep_normal: bool | None = None,
    slide_column: str | None = None,
    patient_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    note: str = "",
    anonymous: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
) -> Results:
    """Cross-validate by patient, fit the final model, and write the run into `out`.

    `inputs` are slides or feature files, and `table` is a file or a DataFrame. `settings` are those
    of `--set`, as `{"epochs": 20}` or `{"abmil.epochs": 20}`. Other arguments are the command's
    options, and None is an option's value in the recipe, or else its default.
    """
    arguments = dict(locals())
    if (receipt := Receipt("train", arguments)).finished():
        return Results.read(Path(out))
    from coverslip.workflows.training import run_training

    results = run_training(arguments, Reporter(quiet=quiet))
    receipt.keep(results, [results.folder])
    return results
