"""`predict`: a saved model on new slides or features."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from coverslip import __version__
from coverslip.cohort.columns import TableOptions
from coverslip.cohort.labels import read_labels
from coverslip.cohort.question import Question
from coverslip.cohort.tcga import barcode
from coverslip.encoders.devices import choose_device
from coverslip.errors import InputError, listing
from coverslip.features.case import Case
from coverslip.features.options import FeatureOptions
from coverslip.progress import Reporter
from coverslip.report.page import REPORT_FILES, write_report
from coverslip.report.study import Study
from coverslip.settings import digest
from coverslip.slides.discovery import Inputs
from coverslip.slides.source import Status, read_outcomes
from coverslip.units import AnyPath
from coverslip.validation.covariates import ClinicalModel, as_results
from coverslip.validation.crossval import HeldOut
from coverslip.validation.scoring import shared_focus
from coverslip.workflows.annotating import attach_annotations
from coverslip.workflows.duplicates import settle_copies
from coverslip.workflows.intake import Intake
from coverslip.workflows.output_folder import OutputFolder
from coverslip.workflows.results import Results
from coverslip.workflows.roster import Roster
from coverslip.workflows.saved_model import SavedModel
from coverslip.workflows.studies import study_of


def predict(
    run: AnyPath,
    inputs: Inputs,
    *,
    out: AnyPath,
    labels: AnyPath | None = None,
    target: str | None = None,
    time_column: str | None = None,
    features: AnyPath | None = None,
    annotations: AnyPath | None = None,
    mpp: float | None = None,
    device: str = "auto",
    slide_table: AnyPath | None = None,
    where: str | Sequence[str] | None = None,
    slide_kind: str | None = None,
    keep_normal: bool | None = None,
    slide_column: str | None = None,
    patient_column: str | None = None,
    site_column: str | None = None,
    subgroup: str | Sequence[str] | None = None,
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
    fallback_mpp = FeatureOptions.from_arguments(arguments).mpp
    reporter, device = Reporter(quiet=quiet), choose_device(device)
    model_folder = SavedModel.locate(Path(run))
    saved = SavedModel.load(model_folder)

    intake = Intake.find(inputs, lambda found: found == saved.terms.features.identity, reporter)
    covariates = tuple(saved.terms.clinical.codings) if saved.terms.clinical else ()
    asked = {"slide_kind": saved.terms.slide_kind, "covariate": covariates} | TableOptions.among(
        arguments
    )
    options, intake.roster.per_slide = (
        TableOptions.from_user(asked),
        saved.terms.question.per == "slide",
    )
    if labels:
        _match(intake.roster, Path(labels), options, arguments, saved)
    elif where or slide_table or site_column or subgroup:
        raise InputError(
            "--where, --slide-table, --site-column and --subgroup apply to a table. Give it with "
            "--labels."
        )
    intake.roster.keep_comparable(options, own_labels=intake.roster.per_slide)
    attach_annotations(intake.roster, annotations, None)
    _check_inputs(intake, saved, fallback_mpp)
    settle_copies(intake)

    known_ids = _training_patients(Path(run))
    job = digest(
        __version__, SavedModel.checksums(model_folder), sorted(known_ids), note, intake.signature
    )
    folder = OutputFolder(Path(out), "predict", job, REPORT_FILES, overwrite=overwrite)
    if not overwrite and folder.earlier_results():
        reporter.say("These predictions are already finished.")
        return folder.results(anonymous=anonymous)
    folder.claim()

    if intake.of_slides and saved.encoder:
        intake.encode(Path(features or folder.path / "features"), saved.encoder, device)
    elif intake.of_slides:
        intake.cut()
    for predictor in saved.predictors.values():
        predictor.model.move_to(device)
    study = _study(saved, intake, known_ids, note)
    with folder.publishing() as draft:
        write_report(study, draft, reporter)
    return folder.results(anonymous=anonymous)


def _match(
    roster: Roster,
    path: Path,
    options: TableOptions,
    arguments: Mapping[str, object],
    saved: SavedModel,
) -> None:
    renamed = Question.among(arguments)
    question = Question.from_user(dict(saved.terms.question) | renamed)
    if bool(question.time_column) != bool(saved.terms.question.time_column):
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
    saved.terms.task.encode(list(roster.labels().values()))


def _check_inputs(intake: Intake, saved: SavedModel, mpp: float | None) -> None:
    if intake.of_slides:
        if not saved.terms.tiling or (saved.terms.features.width and not saved.encoder):
            raise InputError(
                f"The model was trained on features that came without their encoder "
                f"({saved.terms.features}), so it cannot take slides. Give features made in the "
                "same way."
            )
        intake.check_slides(saved.terms.tiling, saved.terms.context, mpp)
        return

    intake.read_features()
    if saved.terms.features.width and intake.kind != saved.terms.features:
        raise InputError(
            f"These features ({intake.kind}) were not made in the same way as the model's "
            f"({saved.terms.features}), so predictions would be wrong. "
            + ("Give the slides instead." if saved.encoder else "Make the features again.")
        )
    intake.require(saved.methods, saved.terms.context, in_training=False)


def _training_patients(run: Path) -> frozenset[str]:
    """A whole run knows their ids. Its model alone does not."""
    if not (run / "settings.toml").exists() or not (run / "slides.csv").exists():
        return frozenset()
    used = (one for one in read_outcomes(run / "slides.csv") if one.status == Status.USED)
    return frozenset(outcome.patient.casefold() for outcome in used)


def _study(saved: SavedModel, intake: Intake, known_ids: frozenset[str], note: str) -> Study:
    cases, fingerprints = intake.cases(), set(saved.terms.training_fingerprints)
    same_id = {case.patient for case in cases if case.patient.casefold() in known_ids}
    seen = {c.patient for c in cases if any(bag.fingerprint in fingerprints for bag in c.bags)}
    # Two hospitals can both have a patient 17, but a TCGA barcode names one person.
    seen |= {patient for patient in same_id if barcode(patient).patient}
    return replace(
        study_of(saved, intake, cases, _score(saved, intake.roster, cases), note),
        seen=frozenset(seen),
        same_id=frozenset(same_id - seen),
        unfamiliar=frozenset(c.name for c in cases if saved.familiarity.is_unfamiliar(c)),
    )


def _score(saved: SavedModel, roster: Roster, cases: Sequence[Case]) -> dict[str, HeldOut]:
    results: dict[str, HeldOut] = {}
    for name, predictor in saved.predictors.items():
        scores, focus = [], shared_focus(cases, (result.scores for result in results.values()))
        with roster.reporter.bar(f"Scoring with {name}", len(cases), "patients") as bar:
            for case in cases:
                scores.append(predictor.score(case, focus))
                bar.advance()
        results[name] = HeldOut(scores)
    if clinical := _usable_clinical_model(saved, roster):
        facts, first = roster.facts(), next(iter(results.values()))
        results |= as_results(
            [
                clinical.score(saved.terms.task, facts[case.name].covariates, score)
                for case, score in zip(cases, first.scores, strict=True)
            ]
        )
    return results


def _usable_clinical_model(saved: SavedModel, roster: Roster) -> ClinicalModel | None:
    if not (clinical := saved.terms.clinical):
        return None
    cells = [facts.covariates for facts in roster.facts().values()]
    for name, coding in clinical.codings.items():
        if not any(name in of_case for of_case in cells):
            roster.reporter.warn(f"Without '{name}' in --labels, only the slides are used.")
            return None
        values = {of_case.get(name, "") for of_case in cells} - {""}
        if unknown := sorted(value for value in values if not coding.knows(value)):
            roster.reporter.warn(
                f"The model has not met {name} {listing(unknown)}, which counts as missing."
            )
    return clinical
