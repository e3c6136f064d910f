"""The steps of `predict`, from its arguments to its results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from coverslip import __version__
from coverslip.cluster import workers_on
from coverslip.cohort.columns import TableOptions
from coverslip.cohort.labels import read_labels
from coverslip.cohort.question import Question
from coverslip.cohort.tcga import barcode
from coverslip.errors import InputError
from coverslip.features.case import Case
from coverslip.features.options import FeatureOptions
from coverslip.methods.hardware import with_threads
from coverslip.progress import Reporter
from coverslip.report.page import REPORT_FILES, write_report
from coverslip.report.study import Study
from coverslip.settings import digest
from coverslip.slides.outcomes import Status, read_outcomes
from coverslip.tile_encoders.devices import choose_device, is_here
from coverslip.validation.covariates import ClinicalModel, as_results
from coverslip.validation.crossval import HeldOut
from coverslip.validation.scoring import shared_focus
from coverslip.wording import listing
from coverslip.workflows.annotating import attach_annotations
from coverslip.workflows.duplicates import settle_copies
from coverslip.workflows.intake import Intake
from coverslip.workflows.output_folder import OutputFolder
from coverslip.workflows.results import Results
from coverslip.workflows.roster import Roster
from coverslip.workflows.saved_model import SavedModel
from coverslip.workflows.studies import study_of


def run_prediction(given: Mapping[str, Any], reporter: Reporter) -> Results:
    """`given` are the arguments of `predict`."""
    run, note, overwrite = Path(given["run"]), given["note"], given["overwrite"]
    model_folder = SavedModel.locate(run)
    saved = SavedModel.load(model_folder)
    intake, known_ids = _take_in(given, saved, reporter), _training_patients(run)

    model = SavedModel.checksums(model_folder)
    job = digest(__version__, model, sorted(known_ids), note, intake.signature)
    folder = OutputFolder(Path(given["out"]), "predict", job, REPORT_FILES, overwrite=overwrite)
    if not overwrite and folder.earlier_results():
        reporter.say("These predictions are already finished.")
        return folder.results(anonymous=given["anonymous"])

    with with_threads(), workers_on(given["cluster"]) as workers:
        device = choose_device(given["device"], workers.gpus)
        with folder.claimed():
            if intake.of_slides and saved.encoder:
                root = Path(given["features"] or folder.path / "features")
                intake.encode(root, saved.encoder, device, workers)
            elif intake.of_slides:
                intake.cut()
            for predictor in saved.predictors.values():
                predictor.model.move_to(device if is_here(device) else "cpu")
            study = _study(saved, intake, known_ids, note)
            with folder.publishing() as draft:
                write_report(study, draft, reporter)
    return folder.results(anonymous=given["anonymous"])


def _take_in(given: Mapping[str, Any], saved: SavedModel, reporter: Reporter) -> Intake:
    """Match inputs to any labels, and check them against the model."""
    terms, mpp = saved.terms, FeatureOptions.from_arguments(given).mpp
    intake = Intake.find(given["inputs"], lambda found: found == terms.features.identity, reporter)
    roster, covariates = intake.roster, tuple(terms.clinical.codings) if terms.clinical else ()
    of_model = {"slide_kind": terms.slide_kind, "covariate": covariates}
    options = TableOptions.from_user(of_model | TableOptions.among(given))
    roster.per_slide = terms.question.per == "slide"
    if given["labels"] is not None:
        _match(roster, options, given, saved)
    elif any(given[key] for key in ("where", "slide_table", "site_column", "subgroup")):
        raise InputError(
            "--where, --slide-table, --site-column and --subgroup apply to a table. Give it with "
            "--labels."
        )
    roster.keep_comparable(options, own_labels=roster.per_slide)
    attach_annotations(roster, given["annotations"], None)
    _check_inputs(intake, saved, mpp)
    settle_copies(intake)
    intake.add_slides(given["slides"], mpp)
    return intake


def _match(
    roster: Roster,
    options: TableOptions,
    arguments: Mapping[str, Any],
    saved: SavedModel,
) -> None:
    renamed = Question.among(arguments)
    question = Question.from_user(dict(saved.terms.question) | renamed)
    if bool(question.time_column) != bool(saved.terms.question.time_column):
        raise InputError("The model was trained without a time column. Leave out --time-column.")
    table = read_labels(arguments["labels"], options, question, for_training=False)
    if not table.has_target:
        lack = f"{table.path} has no column '{question.target}'"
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
    unmarked = saved.terms.features.width and not saved.terms.features.identity
    if unmarked and saved.familiarity.is_of_another_encoder(list(intake.means.values())):
        raise InputError(
            "These features have the width of the model's, but nothing of their pattern, so they "
            "come from another encoder. Make them again as the training features were made."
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
    fingerprints |= saved.encoder.pretraining_slides if saved.encoder else set()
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
