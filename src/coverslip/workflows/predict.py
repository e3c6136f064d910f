"""`predict`: a saved model on new slides or features."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from coverslip import __version__
from coverslip.cohort.columns import TableOptions
from coverslip.cohort.labels import read_labels
from coverslip.cohort.question import Question
from coverslip.encoders.devices import choose_device
from coverslip.errors import InputError
from coverslip.features.options import FeatureOptions
from coverslip.progress import Reporter
from coverslip.report.page import REPORT_FILES, write_report
from coverslip.report.study import Study
from coverslip.settings import digest
from coverslip.slides.discovery import Inputs
from coverslip.units import AnyPath
from coverslip.validation.crossval import HeldOut
from coverslip.validation.scoring import score_case, shared_focus
from coverslip.workflows.intake import Intake
from coverslip.workflows.output_folder import OutputFolder
from coverslip.workflows.results import Results
from coverslip.workflows.roster import Roster
from coverslip.workflows.saved_model import SavedModel


def predict(
    run: AnyPath,
    inputs: Inputs,
    *,
    out: AnyPath,
    labels: AnyPath | None = None,
    target: str | None = None,
    time_column: str | None = None,
    features: AnyPath | None = None,
    mpp: float | None = None,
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
    """Score slides or feature files with a run's model, and write the results into `out`.

    Slides are tiled and encoded exactly as the training slides were. `labels` groups slides by
    patient and, if it has the model's column or the one named by `target`, gives figures.
    """
    arguments = dict(locals())
    fallback_mpp = FeatureOptions.from_arguments(arguments).mpp
    reporter, device = Reporter(quiet=quiet), choose_device(device)
    model_folder = SavedModel.locate(Path(run))
    saved = SavedModel.load(model_folder)

    intake = Intake.find(inputs, lambda found: found == saved.features.identity, reporter)
    asked = {"slide_kind": saved.slide_kind} | TableOptions.among(arguments)
    options, intake.roster.per_slide = TableOptions.from_user(asked), saved.question.per == "slide"
    if labels:
        _match(intake.roster, Path(labels), options, arguments, saved)
    elif where or slide_table:
        raise InputError("--where and --slide-table apply to a table. Give it with --labels.")
    intake.roster.keep_comparable(options, own_labels=intake.roster.per_slide)
    _check_inputs(intake, saved, fallback_mpp)

    job = digest(__version__, SavedModel.checksums(model_folder), note, intake.signature)
    folder = OutputFolder(Path(out), "predict", job, REPORT_FILES, overwrite=overwrite)
    if not overwrite and folder.earlier_results():
        reporter.say("These predictions are already finished.")
        return Results.read(folder.path)
    folder.claim()

    if intake.of_slides and saved.encoder:
        intake.encode(Path(features or folder.path / "features"), saved.encoder, device)
    elif intake.of_slides:
        intake.cut()
    for model in saved.models.values():
        model.move_to(device)
    study = _score(saved, intake, note)
    with folder.publishing() as draft:
        write_report(study, draft, reporter)
    return Results.read(folder.path)


def _match(
    roster: Roster,
    path: Path,
    options: TableOptions,
    arguments: Mapping[str, object],
    saved: SavedModel,
) -> None:
    renamed = Question.among(arguments)
    question = Question.from_user(dict(saved.question) | renamed)
    if bool(question.time_column) != bool(saved.question.time_column):
        raise InputError("The model was trained without a time column. Leave out --time-column.")
    table = read_labels(path, options, question, for_training=False)
    if not table.has_target:
        lack = f"{path} has no column '{question.target}'"
        if "target" in renamed:
            raise InputError(f"{lack}. Check --target.")
        roster.reporter.warn(f"{lack}, so there will be no figures. Name another with --target.")
    roster.match(table)
    if options.where:
        roster.keep_matched(labelled=False)
    saved.task.encode(list(roster.labels().values()))


def _check_inputs(intake: Intake, saved: SavedModel, mpp: float | None) -> None:
    if intake.of_slides:
        if not saved.tiling or (saved.features.width and not saved.encoder):
            raise InputError(
                f"The model was trained on features that came without their encoder "
                f"({saved.features}), so it cannot take slides. Give features made in the same way."
            )
        intake.check_slides(saved.tiling, saved.context, mpp)
        return

    intake.read_features()
    if saved.features.width and intake.kind != saved.features:
        raise InputError(
            f"These features ({intake.kind}) were not made in the same way as the model's "
            f"({saved.features}), so predictions would be wrong. "
            + ("Give the slides instead." if saved.encoder else "Make the features again.")
        )
    intake.require(saved.methods, saved.context, in_training=False)


def _score(saved: SavedModel, intake: Intake, note: str) -> Study:
    roster, cases = intake.roster, intake.cases()
    results: dict[str, HeldOut] = {}
    for name, method in saved.methods.items():
        scores, focus = [], shared_focus(cases, (result.scores for result in results.values()))
        with roster.reporter.bar(f"Scoring with {name}", len(cases), "patients") as bar:
            for case in cases:
                scores.append(score_case(method, saved.models[name], saved.task, case, focus))
                bar.advance()
        results[name] = HeldOut(scores, curves=[])
    seen = frozenset(
        case.patient
        for case in cases
        if any(bag.fingerprint in saved.training_fingerprints for bag in case.bags)
    )
    return Study(
        saved.task,
        cases,
        roster.labels(),
        saved.methods,
        results,
        roster.outcomes,
        features=intake.description,
        pretrained_on=saved.encoder.pretraining_slides if saved.encoder else frozenset(),
        seen=seen,
        unmatched_rows=roster.unmatched_rows,
        note=note,
    )
