"""`train`: the main job."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from coverslip import __version__
from coverslip.cohort.labels import read_labels
from coverslip.cohort.tcga import barcode
from coverslip.encoders.devices import choose_device
from coverslip.encoders.lookup import find_encoder
from coverslip.errors import InputError, counted
from coverslip.features.options import choose_encoder
from coverslip.methods.base import Method, Training
from coverslip.progress import Reporter, duration
from coverslip.report.page import REPORT_FILES, write_report
from coverslip.report.study import Study
from coverslip.settings import digest
from coverslip.slides.discovery import Inputs
from coverslip.tasks.classification import Classification
from coverslip.tasks.inference import AnyTask, infer_task
from coverslip.units import AnyPath
from coverslip.validation.crossval import HeldOut, cross_validate, require_enough_patients
from coverslip.validation.scoring import shared_focus
from coverslip.workflows.intake import Intake
from coverslip.workflows.output_folder import OutputFolder
from coverslip.workflows.results import Results
from coverslip.workflows.roster import Roster
from coverslip.workflows.run_settings import RunSettings
from coverslip.workflows.saved_model import SavedModel

_LONG_RUN_SECONDS, _FEWEST_PATIENTS = 600, 4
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
    seed: int | None = None,
    tune: int | None = None,
    features: AnyPath | None = None,
    encoder: str | None = None,
    magnification: float | None = None,
    context_magnification: float | None = None,
    tile_size: int | None = None,
    stride: int | None = None,
    min_tissue: float | None = None,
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
    spec = find_encoder(run.features.encoder).spec
    reporter, device = Reporter(quiet=quiet), choose_device(device)

    intake = Intake.find(inputs, run.features.admits, reporter)
    roster = intake.roster
    roster.per_slide = run.per == "slide"
    labels = read_labels(Path(table), run.table, run.question, for_training=True)
    roster.match(labels)
    roster.keep_matched(labelled=True)
    roster.keep_comparable(run.table, own_labels=roster.per_slide and labels.names_slides)
    _settle_task(roster, run)
    run = _check_inputs(intake, run)
    reporter.say(_settle_task(roster, run)[1])
    _refuse_shared_slides(roster, intake.fingerprints)

    job = digest(__version__, run, spec, note, intake.signature)
    folder = OutputFolder(Path(out), "train", job, _RUN_FILES, overwrite=overwrite)
    if not overwrite and folder.earlier_results():
        reporter.say("This run is already finished.")
        return Results.read(folder.path)
    folder.claim()

    if not any(method.needs.features for method in run.make_methods().values()):
        intake.cut()
    elif intake.of_slides:
        root = Path(features or folder.path / "features")
        stored = choose_encoder(run.features, list(intake.sources.values()), root, device, reporter)
        intake.encode(root, stored, device)
        reporter.say(f"To reuse these features in another run, add: --features {root}")
    _learn(run, intake, folder, device, note)
    return Results.read(folder.path)


def _settle_task(roster: Roster, run: RunSettings) -> tuple[AnyTask, str]:
    """The task of the remaining patients, who must be enough for it, and a line on it."""
    labels = roster.labels()
    task = infer_task(run.question, list(labels.values()))
    of_patients = {(roster.patient(name), labels[roster.case(name)]) for name in roster.remaining}
    require_enough_patients(task, task.encode([label for _, label in of_patients]), run.folds)
    if len({patient for patient, _ in of_patients}) < max(run.folds, _FEWEST_PATIENTS):
        raise InputError(
            f"There are too few patients for {run.folds} folds, however many slides they have."
        )
    positive = task.positive if isinstance(task, Classification) else None
    tally = ", ".join(
        f"{name} {value:,g}" + " (positive)" * (name == positive)
        for name, value in task.tally(task.encode(list(labels.values()))).items()
    )
    line = f"Predicting {task.target} ({task.kind}) for {counted(len(labels), run.per)}: {tally}"
    return task, line + (
        ". If the classes have an order, give it with --order."
        if task.kind == "multiclass" and not run.task
        else ""
    )


def _check_inputs(intake: Intake, run: RunSettings) -> RunSettings:
    """Check the slides or features against the methods. Features bring their own settings."""
    methods, options = run.make_methods(), run.features
    two_scales = any(method.needs.context for method in methods.values())
    if intake.of_slides:
        intake.check_slides(
            options.tiling, options.context_tiling if two_scales else None, options.mpp
        )
        return run

    intake.read_features()
    if identity := intake.kind.identity:
        if not options.admits(identity):
            raise InputError(
                f"These features are {identity}, which is not what the options ask for. Leave "
                "those options out, or give the slides."
            )
        options = options.resolved_as(identity)
    intake.require(methods, options.context_tiling if two_scales else None, in_training=True)
    return run.model_copy(update={"features": options})


def _refuse_shared_slides(roster: Roster, fingerprints: Mapping[str, str]) -> None:
    """One slide under two patients would be trained on and scored."""
    first: dict[str, str] = {}
    for name, fingerprint in fingerprints.items():
        other = first.setdefault(fingerprint, name)
        if roster.patient(other) != roster.patient(name):
            raise InputError(
                f"{roster.files[other]} and {roster.files[name]} are the same slide, under "
                "different patients. Remove one from the table."
            )


def _estimate(
    methods: Mapping[str, Method], cohort: Training, folds: int, reporter: Reporter
) -> None:
    """Say how long the slow methods will take, and how to shorten that."""
    total = 0.0
    for name, method in methods.items():
        if seconds := method.seconds_for(cohort, folds):
            reporter.say(
                f"{name} should take about {duration(seconds)} here, if it never stops early."
            )
            total += seconds
    if total > _LONG_RUN_SECONDS:
        reporter.warn(
            f"That is {duration(total)} in all. The time falls in proportion with --set epochs=N, "
            "--set tiles_per_slide=N and --folds, and a GPU shortens it most. A stopped run goes "
            "on from its last epoch."
        )


def _learn(run: RunSettings, intake: Intake, folder: OutputFolder, device: str, note: str) -> None:
    """Cross-validate and fit each method, and publish the run."""
    roster, cases, methods = intake.roster, intake.cases(), run.make_methods()
    task, _ = _settle_task(roster, run)
    labels = roster.labels()
    targets = task.encode([labels[case.name] for case in cases])
    cohort = Training(cases, targets, task, run.seed, device=device, scratch=folder.scratch)
    # Only the final model gets this task. Each fold fits its own.
    cohort, fold_of = cohort.with_fitted_task(), cohort.folds(run.folds)
    cohort_digest = digest(__version__, task, run.folds, run.seed, intake.signature)

    _estimate(methods, cohort, run.folds, roster.reporter)
    results: dict[str, HeldOut] = {}
    models = {}
    for name, method in methods.items():
        with roster.reporter.bar(f"Training {name}", run.folds + 1, "fits") as bar:
            focus = shared_focus(cases, (result.scores for result in results.values()))
            job = digest(cohort_digest, method.name, method, [r.tolist() for r in focus.values()])
            cohort = replace(
                cohort,
                advance=lambda done: bar.advance(done, done),
                checkpoints=folder.scratch / job,
            )
            results[name] = cross_validate(method, cohort, fold_of, focus)
            models[name] = method.fit(cohort).model
            models[name].move_to("cpu")

    kind, encoder = intake.kind, intake.encoder
    seen = frozenset(intake.fingerprints.values())
    features = run.features.resolved_as(kind.identity) if kind.identity else run.features
    run = run.model_copy(update={"task": task.kind, "features": features})
    if isinstance(task, Classification) and not run.time_column:
        run = run.model_copy(update={"positive": task.positive})
    task = task.fitted_to(targets)
    kinds = {barcode(name).slide_kind for name in roster.remaining} - {None}
    slide_kind = str(kinds.pop()) if len(kinds) == 1 else run.table.slide_kind
    study = Study(
        task,
        cases,
        labels,
        methods,
        results,
        roster.outcomes,
        features=intake.description,
        fold_of=fold_of,
        pretrained_on=encoder.pretraining_slides if encoder else frozenset(),
        unmatched_rows=roster.unmatched_rows,
        note=note,
    )
    with folder.publishing() as draft:
        saved = SavedModel(
            run.question,
            task,
            kind,
            methods,
            models,
            seen,
            encoder,
            intake.tiling,
            intake.context_tiling,
            slide_kind,
        )
        saved.save(draft / "model")
        run.write_toml(draft / "settings.toml", with_features=bool(intake.tiling))
        write_report(study, draft, roster.reporter)
