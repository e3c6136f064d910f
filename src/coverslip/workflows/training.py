"""The steps of `train`, from its arguments to its results."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from coverslip import __version__
from coverslip.cluster import workers_on
from coverslip.cohort.labels import read_labels
from coverslip.features.encoder_choice import choose_encoder
from coverslip.methods.hardware import with_threads
from coverslip.progress import Reporter
from coverslip.report.page import REPORT_FILES
from coverslip.settings import digest
from coverslip.tile_encoders.devices import choose_device
from coverslip.tile_encoders.lookup import find_encoder
from coverslip.wording import as_argument
from coverslip.workflows.annotating import attach_annotations
from coverslip.workflows.duplicates import refuse_lookalikes, refuse_pretrained_on, settle_copies
from coverslip.workflows.intake import Intake
from coverslip.workflows.learning import learn
from coverslip.workflows.output_folder import OutputFolder
from coverslip.workflows.results import Results
from coverslip.workflows.run_settings import RunSettings
from coverslip.workflows.training_checks import check_inputs, describe_task, settle_task

_RUN_FILES = (*REPORT_FILES, "settings.toml", "model")


def run_training(given: Mapping[str, Any], reporter: Reporter) -> Results:
    """`given` are the arguments of `train`."""
    run = RunSettings.of_arguments(given)
    intake, run = _take_in(given, run, reporter)

    # Our own features bring their encoder, which this computer need not have.
    has_encoder = not intake.of_slides and intake.kind.identity
    spec = None if has_encoder else find_encoder(run.features.encoder).spec
    job = digest(__version__, run, spec, given["note"], intake.signature)
    folder = OutputFolder(
        Path(given["out"]), "train", job, _RUN_FILES, overwrite=given["overwrite"]
    )
    if not given["overwrite"] and folder.earlier_results():
        reporter.say("This run is already finished.")
        return folder.results(anonymous=given["anonymous"])

    with with_threads(), workers_on(given["cluster"]) as workers:
        device, encoder = choose_device(given["device"], workers.gpus), None
        root, sources = Path(given["features"] or folder.path / "features"), intake.sources.values()
        if intake.of_slides and any(m.needs.features for m in run.make_methods().values()):
            encoder = choose_encoder(run.features, list(sources), root, device, reporter)
        refuse_pretrained_on(intake, encoder if intake.of_slides else intake.encoder)
        with folder.claimed():
            if encoder:
                intake.encode(root, encoder, device, workers)
                reporter.say(f"To reuse these features, add: --features {as_argument(root)}")
            elif intake.of_slides:
                intake.cut()
            refuse_lookalikes(intake)
            learn(run, intake, folder, device, workers, given["note"])
    return folder.results(anonymous=given["anonymous"])


def _take_in(
    given: Mapping[str, Any], run: RunSettings, reporter: Reporter
) -> tuple[Intake, RunSettings]:
    """Match inputs to labels, and check all that can be checked before the long work."""
    intake = Intake.find(given["inputs"], run.features.admits, reporter)
    roster = intake.roster
    roster.per_slide = run.per == "slide"
    labels = read_labels(given["table"], run.table, run.question, for_training=True)
    roster.match(labels)
    roster.keep_matched(labelled=True)
    roster.keep_comparable(run.table, own_labels=roster.per_slide and labels.names_slides)
    settle_task(roster, run)
    attach_annotations(roster, given["annotations"], run.features)
    run = check_inputs(intake, run)
    settle_copies(intake)
    intake.add_slides(given["slides"], run.features.mpp)
    reporter.say(describe_task(roster, run))
    return intake, run
