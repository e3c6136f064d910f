"""The steps of `predict`, from its arguments to its results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from coverslip import __version__
from coverslip.cluster import cluster_at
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
from coverslip.tile_encoders.devices import choose_device, is_here
from coverslip.validation.covariates import ClinicalModel, as_results
from coverslip.validation.crossval import HeldOut
from coverslip.validation.scoring import shared_focus
from coverslip.wording import listing
from coverslip.workflows.annotating import attach_annotations
from coverslip.workflows.intake import Intake
from coverslip.workflows.output_folder import OutputFolder
from coverslip.workflows.overlap import learnt_patients, met_before, settle_copies
from coverslip.workflows.receipts import FINISHED
from coverslip.workflows.results import Results
from coverslip.workflows.roster import Roster
from coverslip.workflows.saved_model import SavedModel
from coverslip.workflows.studies import study_of


def run_prediction(given: Mapping[str, Any], reporter: Reporter) -> Results:
    """`given` are the arguments of `predict`."""
    run, note, overwrite = Path(given["run"]), given["note"], given["overwrite"]
    model_folder = SavedModel.locate(run)
    saved = SavedModel.load(model_folder)
    intake = _take_in(given, saved, reporter)
    patients, known = intake.roster.facts(by_patient=True), _training_patients(model_folder)
    same_id = frozenset(met_before(patients, known, ids_differ=bool(given["ids_differ"])))

    model = SavedModel.checksums(model_folder)
    job = digest(__version__, model, sorted(same_id), note, intake.signature)
    folder = OutputFolder(Path(given["out"]), "predict", job, REPORT_FILES, overwrite=overwrite)
    if not overwrite and folder.earlier_results():
        reporter.say(FINISHED)
        return folder.results(anonymous=given["anonymous"])

    with with_threads(), cluster_at(given["cluster"]) as cluster:
        device = choose_device(given["device"], cluster)
        with folder.claimed():
            if intake.of_slides and saved.encoder:
                root = Path(given["features"] or folder.path / "features")
                intake.encode(root, saved.encoder, device, cluster)
            elif intake.of_slides:
                intake.cut()
            for predictor in saved.predictors.values():
                predictor.model.move_to(device if is_here(device) else "cpu")
            study = _study(saved, intake, same_id, note)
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
    if "time_column" in renamed and not saved.terms.question.time_column:
        raise InputError("The model was trained without a time column. Leave out --time-column.")
    question = Question.from_user(dict(saved.terms.question) | renamed)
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


def _training_patients(model: Path) -> frozenset[str]:
    """The run around a model knows their ids. A model that was handed on does not."""
    run = model.resolve().parent
    in_run = model.resolve().name == "model" and (run / "settings.toml").exists()
    return learnt_patients(run) if in_run else frozenset()


def _study(saved: SavedModel, intake: Intake, same_id: frozenset[str], note: str) -> Study:
    cases, fingerprints = intake.cases(), set(saved.terms.training_fingerprints)
    fingerprints |= saved.encoder.pretraining_slides if saved.encoder else set()
    seen = {c.patient for c in cases if any(bag.fingerprint in fingerprints for bag in c.bags)}
    seen |= {patient for patient in same_id if barcode(patient).patient}
    return replace(
        study_of(saved, intake, cases, _score(saved, intake.roster, cases), note),
        seen=frozenset(seen),
        same_id=same_id - seen,
        unfamiliar=frozenset(c.name for c in cases if saved.familiarity.is_unfamiliar(c)),
    )


def _score(saved: SavedModel, roster: Roster, cases: Sequence[Case]) -> dict[str, HeldOut]:
    results: dict[str, HeldOut] = {}
    units = f"{saved.terms.question.per}s"
    for name, predictor in saved.predictors.items():
        scores, focus = [], shared_focus(cases, (result.scores for result in results.values()))
        with roster.reporter.bar(f"Scoring with {name}", len(cases), units) as bar:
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
