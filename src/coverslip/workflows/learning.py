"""The long part of `train`: cross-validating, fitting the final models, and publishing."""

from collections.abc import Mapping
from dataclasses import replace

from coverslip import __version__
from coverslip.cohort.tcga import barcode
from coverslip.methods.base import Method, Training
from coverslip.progress import Reporter, duration
from coverslip.report.page import write_report
from coverslip.report.study import Study
from coverslip.settings import digest
from coverslip.tasks.classification import Classification
from coverslip.tasks.inference import AnyTask
from coverslip.validation.crossval import HeldOut, cross_validate
from coverslip.validation.scoring import shared_focus
from coverslip.workflows.intake import Intake
from coverslip.workflows.output_folder import OutputFolder
from coverslip.workflows.run_settings import RunSettings
from coverslip.workflows.saved_model import SavedModel
from coverslip.workflows.training_checks import settle_task

_LONG_RUN_SECONDS = 600


def learn(run: RunSettings, intake: Intake, folder: OutputFolder, device: str, note: str) -> None:
    """Cross-validate and fit each method, and publish the run."""
    roster, cases, methods = intake.roster, intake.cases(), run.make_methods()
    task, labels = settle_task(roster, run), roster.labels()
    targets = task.encode([labels[case.name] for case in cases])
    # This is the final model's task. Each fold fits its own.
    task = task.fitted_to(targets)
    cohort = Training(cases, targets, task, run.seed, device=device, scratch=folder.scratch)
    fold_of = cohort.folds(run.folds)
    cohort_digest = digest(__version__, task, run.folds, run.seed, intake.signature)

    _estimate(methods, cohort, run.folds, roster.reporter)
    results: dict[str, HeldOut] = {}
    models = {}
    for name, method in methods.items():
        focus = shared_focus(cases, (result.scores for result in results.values()))
        job = digest(cohort_digest, method.name, method, [rows.tolist() for rows in focus.values()])
        with roster.reporter.bar(f"Training {name}", run.folds + 1, "fits") as bar:
            training = replace(
                cohort,
                advance=lambda done: bar.advance(done, done),
                checkpoints=folder.scratch / job,
            )
            results[name] = cross_validate(method, training, fold_of, focus)
            models[name] = method.fit(training).model
            models[name].move_to("cpu")

    encoder, run = intake.encoder, _as_resolved(run, task, intake)
    saved = SavedModel(
        question=run.question,
        task=task,
        features=intake.kind,
        methods=methods,
        models=models,
        training_fingerprints=frozenset(intake.fingerprints.values()),
        encoder=encoder,
        tiling=intake.tiling,
        context=intake.context_tiling,
        slide_kind=run.table.slide_kind,
    )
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
        saved.save(draft / "model")
        run.write_toml(draft / "settings.toml", with_features=bool(intake.tiling))
        write_report(study, draft, roster.reporter)


def _as_resolved(run: RunSettings, task: AnyTask, intake: Intake) -> RunSettings:
    """The settings, with all that was inferred spelt out."""
    inferred: dict[str, object] = {"task": task.kind}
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
