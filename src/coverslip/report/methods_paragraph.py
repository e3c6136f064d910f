"""A paragraph for the user's paper, from what was really done."""

from collections.abc import Iterator

from coverslip import __version__
from coverslip.methods.base import Method
from coverslip.methods.loop import Schedule
from coverslip.report.measurements import Measurements
from coverslip.report.study import Design, Study
from coverslip.slides.outcomes import Status
from coverslip.validation.covariates import BOTH
from coverslip.validation.familiarity import FAMILIAR_SHARE
from coverslip.wording import counted, spoken


def methods_paragraph(study: Study, measured: Measurements) -> str:
    """It names no patient, slide or path."""
    sentences = [*_material(study)]
    for name, method in study.methods.items():
        sentences.append(f"The method '{name}' was {method.description}{_schedule(method)}.")
    if BOTH in study.results:
        sentences.append(
            f"A ridge model was fitted on {spoken(study.covariates)}, with missing values set "
            f"to the training mean, and its score was weighted with that of '{study.first}'."
        )
    sentences += _cross_validation(study, study.design) if study.design else _external(study)
    sentences += [*_calibration(study), *(_statistics(study, measured) if measured.methods else ())]
    return " ".join(sentences)


def _material(study: Study) -> Iterator[str]:
    bags = [bag for case in study.cases for bag in case.bags]
    patients, tiles = len({case.patient for case in study.cases}), sum(bag.tiles for bag in bags)
    unused = sum(
        outcome.status not in {Status.USED, Status.UNMATCHED} for outcome in study.outcomes
    )
    yield (
        f"We used coverslip {__version__} to predict {study.task.target} ({study.task.kind}) from "
        f"{counted(len(bags), 'slide')} of {counted(patients, 'patient')}"
        + (f", leaving out {counted(unused, 'further slide')}." if unused else ".")
    )
    if not (tiling := study.tiling):
        yield (
            f"Features had been computed beforehand: {len(bags[0].mean):,} for each of "
            f"{counted(tiles, 'tile')}."
        )
        return
    yield (
        f"Slides were cut into {tiling} ({tiling.tile_mpp:.3g} µm per pixel), and the {tiles:,} "
        f"with at least {tiling.min_tissue:.0%} tissue were kept."
    )
    if not tiling.keep_artefacts:
        yield "Pen marks, coverslip edges and blurred regions were detected and left out."
    if identity := bags[0].kind.identity:
        spec = identity.encoder.spec
        weights = (spec.repository or spec.name) + (", tuned with SimCLR" if spec.tuned else "")
        yield (
            f"Each tile was resized to {spec.input_size} px and encoded as {spec.width:,} features "
            f"by a frozen network ({weights}) in {identity.encoder.precision}."
        )
    if study.cases[0].context and (coarse := study.cases[0].context[0].kind.identity):
        yield f"The tiles at {coarse.tiling.magnification:g}x that hold them were encoded likewise."


def _schedule(method: Method) -> str:
    if not isinstance(method, Schedule):
        return ""
    search = getattr(method, "tune", 0)
    start = f", from which a Bayesian search of {search} trials started" if search else ""
    return (
        f". Each network was trained with {'SGD' if method.optimiser == 'sgd' else 'AdamW'} "
        f"(learning rate {method.learning_rate:g}, weight decay {method.weight_decay:g}, batches "
        f"of {method.batch_size}{start}) "
        f"for up to {counted(method.epochs, 'epoch')}, keeping the best epoch on inner held-out "
        "patients"
    )


def _cross_validation(study: Study, design: Design) -> Iterator[str]:
    folds = {
        "patient": "were stratified and held out whole patients",
        "site": "held out whole sites, with labels balanced between folds",
        "table": "were given beforehand and held out whole patients",
    }
    yield (
        f"Performance was estimated by {len(design.fold_names)}-fold cross-validation (seed "
        f"{design.seed}), whose folds {folds[design.split]}. Every choice that was learnt from "
        f"data used the training folds alone, and each {study.unit} was scored once."
    )


def _external(study: Study) -> Iterator[str]:
    yield "The model had been trained on another cohort, and was applied unchanged."
    if met := study.seen | study.same_id:
        yield f"Figures leave out {counted(len(met), 'patient')} that it was trained on."
    yield (
        f"A {study.unit} was marked unfamiliar if a slide's Mahalanobis distance from the training "
        f"slides exceeded that of {FAMILIAR_SHARE:.0%} of held-out training {study.unit}s."
    )


def _calibration(study: Study) -> Iterator[str]:
    if study.task.class_count:
        balanced = study.methods[study.first].balanced
        calls = "with classes weighted equally" if balanced else "from those probabilities"
        yield (
            "Probabilities were calibrated by logistic scaling on inner held-out patients, and "
            f"calls were made {calls}. The same patients gave class-conditional conformal "
            f"prediction sets at {study.coverage:.0%} coverage."
        )
    elif study.task.kind == "regression":
        yield f"Inner held-out patients gave {study.coverage:.0%} conformal prediction intervals."


def _statistics(study: Study, measured: Measurements) -> Iterator[str]:
    refitting = ", widened for refitting (Nadeau and Bengio, 2003)" if study.design else ""
    yield (
        f"Figures are over all {counted(len(study.judged), study.unit)} together, with 95% "
        f"intervals from a Bayesian bootstrap of patients{refitting}."
    )
    if measured.differences:
        yield "Differences between methods are paired by patient."
    if measured.sites:
        yield (
            f"To check for confounding by the {len(measured.sites.cases):,} sites, we predicted "
            "the label from site alone, and compared predictions only within sites."
        )
