"""The long part of `train`: cross-validating, fitting the final models, and publishing."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from coverslip import __version__
from coverslip.cluster import Cluster
from coverslip.cohort.tcga import barcode
from coverslip.methods.base import Fit, Method, Training
from coverslip.progress import Reporter
from coverslip.report.page import write_report
from coverslip.report.study import Design
from coverslip.settings import digest
from coverslip.tasks.classification import Classification
from coverslip.tasks.inference import AnyTask
from coverslip.validation.covariates import ClinicalModel, cross_validate_covariates
from coverslip.validation.crossval import HeldOut, cross_validate
from coverslip.validation.familiarity import Familiarity
from coverslip.validation.scoring import Predictor, shared_focus
from coverslip.wording import duration
from coverslip.workflows.folding import Folds
from coverslip.workflows.intake import Intake
from coverslip.workflows.output_folder import OutputFolder
from coverslip.workflows.run_settings import RunSettings
from coverslip.workflows.saved_model import SavedModel, Terms
from coverslip.workflows.studies import study_of
from coverslip.workflows.training_checks import settle_task

_LONG_RUN_SECONDS = 600


def learn(
    run: RunSettings,
    intake: Intake,
    folder: OutputFolder,
    device: str,
    cluster: Cluster | None,
    note: str,
) -> None:
    """Cross-validate and fit each method, and publish the run."""
    roster, cases = intake.roster, intake.cases()
    (task, folds), labels, facts = settle_task(roster, run), roster.labels(), roster.facts()
    targets = task.encode([labels[case.name] for case in cases])
    # This is the final model's task. Each fold fits its own.
    task = task.fitted_to(targets)
    run = _as_resolved(run, task, intake, folds)
    cohort = Training(
        cases, targets, task, run.seed, device=device, scratch=folder.scratch, cluster=cluster
    )

    methods, clinical = run.make_methods(), None
    if not cluster:
        _estimate(methods, cohort, run.folds, roster.reporter)
    results, fits = _each_method(run, cohort, folds, intake, folder.scratch)
    if run.table.covariate:
        first, cells = next(iter(methods)), [facts[case.name].covariates for case in cases]
        balanced, inner_logits = methods[first].balanced, fits[first].inner_logits
        results |= cross_validate_covariates(
            cohort, cells, folds.of_case, results[first], run.coverage, balanced=balanced
        )
        clinical = ClinicalModel.fit(cohort, cells, inner_logits, run.coverage, balanced=balanced)

    terms = Terms(
        question=run.question,
        task=task,
        features=intake.kind,
        tiling=intake.tiling,
        context=intake.context_tiling,
        slide_kind=run.table.slide_kind,
        coverage=run.coverage,
        clinical=clinical,
        training_fingerprints=sorted(intake.fingerprints.values()),
    )
    predictors = {
        name: Predictor.of(method, fits[name], cohort, run.coverage)
        for name, method in methods.items()
    }
    saved = SavedModel(terms, predictors, Familiarity.fit(cases), intake.encoder)
    design = Design(
        folds.of_case, folds.names, "table" if run.table.fold_column else run.split, run.seed
    )
    with folder.publishing() as draft:
        saved.save(draft / "model")
        run.write_toml(draft / "settings.toml", with_features=bool(intake.tiling))
        study = study_of(saved, intake, cases, results, note)
        write_report(replace(study, design=design), draft, roster.reporter)


def _each_method(
    run: RunSettings, cohort: Training, folds: Folds, intake: Intake, scratch: Path
) -> tuple[dict[str, HeldOut], dict[str, Fit]]:
    """Each method's held-out scores, and its fit on the whole cohort."""
    of_cohort = (cohort.task, folds.of_case.tolist(), run.seed, run.coverage, intake.signature)
    cohort_digest = digest(__version__, *of_cohort)
    results: dict[str, HeldOut] = {}
    fits = {}
    for name, method in run.make_methods().items():
        focus = shared_focus(cohort.cases, (result.scores for result in results.values()))
        job = digest(cohort_digest, method.name, method, [rows.tolist() for rows in focus.values()])
        with intake.roster.reporter.bar(f"Training {name}", run.folds + 1, "fits") as bar:
            training = replace(
                cohort, advance=lambda done: bar.advance(done, done), checkpoints=scratch / job
            )
            final = method.start_fit(training)
            results[name] = cross_validate(method, training, folds.of_case, focus, run.coverage)
            fits[name] = final()
            fits[name].model.move_to("cpu")
    return results, fits


def _as_resolved(run: RunSettings, task: AnyTask, intake: Intake, folds: Folds) -> RunSettings:
    """The settings, with all that was inferred spelt out."""
    inferred: dict[str, object] = {"task": task.kind, "folds": len(folds.names)}
    if isinstance(task, Classification) and not run.time_column:
        inferred["positive"] = task.positive
    if identity := intake.kind.identity:
        inferred["features"] = run.features.resolved_as(identity)
    if len(kinds := {barcode(name).slide_kind for name in intake.roster.remaining} - {None}) == 1:
        inferred["table"] = run.table.model_copy(update={"slide_kind": kinds.pop()})
    return run.model_copy(update=inferred)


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
