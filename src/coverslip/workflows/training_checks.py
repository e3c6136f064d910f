"""All that `train` makes sure of before its long work."""

from coverslip.errors import InputError
from coverslip.tasks.classification import Classification
from coverslip.tasks.inference import AnyTask, infer_task
from coverslip.validation.sufficiency import require_enough_patients
from coverslip.wording import counted
from coverslip.workflows.folding import Folds, assign_folds
from coverslip.workflows.intake import Intake
from coverslip.workflows.roster import Roster
from coverslip.workflows.run_settings import RunSettings

_FEWEST_PATIENTS = 4


def settle_task(roster: Roster, run: RunSettings) -> tuple[AnyTask, Folds]:
    """The task and folds of the remaining patients, who must be enough for them."""
    labels = roster.labels()
    task = infer_task(run.question, list(labels.values()))
    of_patients = {(roster.patient(name), labels[roster.case(name)]) for name in roster.remaining}
    dealt = 2 if run.table.fold_column or run.split == "site" else run.folds
    require_enough_patients(task, task.encode([label for _, label in of_patients]), dealt)
    if len({patient for patient, _ in of_patients}) < max(dealt, _FEWEST_PATIENTS):
        raise InputError(
            f"There are too few patients for {dealt} folds, however many slides they have."
        )
    return task, assign_folds(roster, run, task)


def describe_task(roster: Roster, run: RunSettings) -> str:
    """The question and the spread of its labels, in a line."""
    (task, _), labels = settle_task(roster, run), list(roster.labels().values())
    positive = task.positive if isinstance(task, Classification) else None
    tally = ", ".join(
        f"{name} = {value:,g}" + (" (positive)" if name == positive else "")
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
    elif options.tiling.selects or options.stain != "none" or options.max_tiles:
        raise InputError(
            "--inside, --outside, --stain and --max-tiles need the slides, not another tool's "
            "features."
        )
    intake.require(methods, options.context_tiling if two_scales else None, in_training=True)
    return run.model_copy(update={"features": options})
