"""All that `train` makes sure of before its long work."""

from collections.abc import Mapping

from coverslip.errors import InputError, counted
from coverslip.tasks.classification import Classification
from coverslip.tasks.inference import AnyTask, infer_task
from coverslip.validation.crossval import require_enough_patients
from coverslip.workflows.intake import Intake
from coverslip.workflows.roster import Roster
from coverslip.workflows.run_settings import RunSettings

_FEWEST_PATIENTS = 4


def settle_task(roster: Roster, run: RunSettings) -> AnyTask:
    """The task of the remaining patients, who must be enough for it."""
    labels = roster.labels()
    task = infer_task(run.question, list(labels.values()))
    of_patients = {(roster.patient(name), labels[roster.case(name)]) for name in roster.remaining}
    require_enough_patients(task, task.encode([label for _, label in of_patients]), run.folds)
    if len({patient for patient, _ in of_patients}) < max(run.folds, _FEWEST_PATIENTS):
        raise InputError(
            f"There are too few patients for {run.folds} folds, however many slides they have."
        )
    return task


def describe_task(roster: Roster, run: RunSettings) -> str:
    """The question and the spread of its labels, in a line."""
    task, labels = settle_task(roster, run), list(roster.labels().values())
    positive = task.positive if isinstance(task, Classification) else None
    tally = ", ".join(
        f"{name} {value:,g}" + (" (positive)" if name == positive else "")
        for name, value in task.tally(task.encode(labels)).items()
    )
    line = f"Predicting {task.target} ({task.kind}) for {counted(len(labels), run.per)}: {tally}."
    if task.kind == "multiclass" and not run.task:
        line += " If the classes have an order, give it with --order."
    return line


def check_inputs(intake: Intake, run: RunSettings) -> RunSettings:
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


def refuse_shared_slides(roster: Roster, fingerprints: Mapping[str, str]) -> None:
    """One slide under two patients would be trained on and scored."""
    first: dict[str, str] = {}
    for name, fingerprint in fingerprints.items():
        other = first.setdefault(fingerprint, name)
        if roster.patient(other) != roster.patient(name):
            raise InputError(
                f"{roster.files[other]} and {roster.files[name]} are the same slide, under "
                "different patients. Remove one from the table."
            )
