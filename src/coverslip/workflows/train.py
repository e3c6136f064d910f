"""`train`: the main job."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from coverslip import __version__
from coverslip.cohort.labels import read_labels
from coverslip.encoders.devices import choose_device
from coverslip.encoders.lookup import find_encoder
from coverslip.features.options import choose_encoder
from coverslip.progress import Reporter, as_argument
from coverslip.report.page import REPORT_FILES
from coverslip.settings import digest
from coverslip.slides.discovery import Inputs
from coverslip.units import AnyPath
from coverslip.workflows.annotating import attach_annotations
from coverslip.workflows.duplicates import refuse_lookalikes, settle_copies
from coverslip.workflows.intake import Intake
from coverslip.workflows.learning import learn
from coverslip.workflows.output_folder import OutputFolder
from coverslip.workflows.results import Results
from coverslip.workflows.run_settings import RunSettings
from coverslip.workflows.training_checks import (
    check_inputs,
    describe_task,
    settle_task,
)

_RUN_FILES = (*REPORT_FILES, "settings.toml", "model")


def train(
    inputs: Inputs,
    table: AnyPath,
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
    coverage: float | None = None,
    seed: int | None = None,
    tune: int | None = None,
    features: AnyPath | None = None,
    encoder: str | None = None,
    magnification: float | None = None,
    context_magnification: float | None = None,
    tile_size: int | None = None,
    stride: int | None = None,
    min_tissue: float | None = None,
    stain: str | None = None,
    annotations: AnyPath | None = None,
    inside: str | Sequence[str] | None = None,
    outside: str | Sequence[str] | None = None,
    mpp: float | None = None,
    precision: str | None = None,
    device: str = "auto",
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

    `inputs` are slides or feature files. `settings` are those of `--set`, as `{"epochs": 20}` or
    `{"abmil.epochs": 20}`. Other arguments are the command's options, and None is an option's value
    in the recipe, or else its default.
    """
    arguments = dict(locals())
    methods = [method] if isinstance(method, str) else method
    chosen = {**({} if tune is None else {"tune": tune}), **(settings or {})}
    run = RunSettings.resolve(
        recipe, arguments | {"table": None, "features": None}, methods, chosen
    )
    reporter, device = Reporter(quiet=quiet), choose_device(device)

    intake = Intake.find(inputs, run.features.admits, reporter)
    roster = intake.roster
    roster.per_slide = run.per == "slide"
    labels = read_labels(Path(table), run.table, run.question, for_training=True)
    roster.match(labels)
    roster.keep_matched(labelled=True)
    roster.keep_comparable(run.table, own_labels=roster.per_slide and labels.names_slides)
    settle_task(roster, run)
    attach_annotations(roster, annotations, run.features)
    run = check_inputs(intake, run)
    settle_copies(intake)
    reporter.say(describe_task(roster, run))

    # Our own features bring their encoder, which this computer need not have.
    has_encoder = not intake.of_slides and intake.kind.identity
    spec = None if has_encoder else find_encoder(run.features.encoder).spec
    job = digest(__version__, run, spec, note, intake.signature)
    folder = OutputFolder(Path(out), "train", job, _RUN_FILES, overwrite=overwrite)
    if not overwrite and folder.earlier_results():
        reporter.say("This run is already finished.")
        return folder.results(anonymous=anonymous)
    folder.claim()

    if not any(method.needs.features for method in run.make_methods().values()):
        intake.cut()
    elif intake.of_slides:
        root = Path(features or folder.path / "features")
        stored = choose_encoder(run.features, list(intake.sources.values()), root, device, reporter)
        intake.encode(root, stored, device)
        reporter.say(f"To reuse these features in another run, add: --features {as_argument(root)}")
    refuse_lookalikes(intake)
    learn(run, intake, folder, device, note)
    return folder.results(anonymous=anonymous)
