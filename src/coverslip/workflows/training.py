"""The steps of `train`, from its arguments to its results."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from coverslip import __version__
from coverslip.cluster import cluster_at
from coverslip.cohort.labels import read_labels
from coverslip.errors import InputError
from coverslip.features.encoder_choice import choose_encoder
from coverslip.methods.hardware import with_threads
from coverslip.progress import Reporter
from coverslip.report.page import REPORT_FILES
from coverslip.settings import digest
from coverslip.tile_encoders.devices import choose_device
from coverslip.tile_encoders.lookup import find_encoder
from coverslip.wording import as_argument
from coverslip.workflows.annotating import attach_annotations
from coverslip.workflows.intake import Intake
from coverslip.workflows.learning import learn
from coverslip.workflows.output_folder import OutputFolder
from coverslip.workflows.overlap import (
    refuse_lookalikes,
    refuse_pretrained_on,
    refuse_pretrained_patients,
    settle_copies,
)
from coverslip.workflows.receipts import FINISHED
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
        reporter.say(FINISHED)
        return folder.results(anonymous=given["anonymous"])

    with with_threads(), cluster_at(given["cluster"]) as cluster:
        device, encoder = choose_device(given["device"], cluster), None
        root, sources = Path(given["features"] or folder.path / "features"), intake.sources.values()
        if intake.of_slides and any(m.needs.features for m in run.make_methods().values()):
            encoder = choose_encoder(run.features, list(sources), root, device, reporter)
        refuse_pretrained_on(intake, encoder if intake.of_slides else intake.encoder)
        with folder.claimed():
            if encoder:
                intake.encode(root, encoder, device, cluster)
                reporter.say(f"To reuse these features, add: --features {as_argument(root)}")
            elif intake.of_slides:
                intake.cut()
            refuse_lookalikes(intake)
            learn(run, intake, folder, device, cluster, given["note"])
    return folder.results(anonymous=given["anonymous"])


def _take_in(
    given: Mapping[str, Any], run: RunSettings, reporter: Reporter
) -> tuple[Intake, RunSettings]:
    """Match inputs to labels, and check all that can be checked before the long work."""
    intake = Intake.find(given["inputs"], run.features.admits, reporter)
    roster = intake.roster
    roster.per_slide = run.per == "slide"
    labels = read_labels(given["table"], run.table, run.question, for_training=True)
    # A recipe may name a class that this table lacks, but on the command line that is a slip.
    if labels.absent_classes and given["leave_out"]:
        raise InputError(
            f"There is no class '{labels.absent_classes[0]}' of {run.target} to leave out. Check "
            "--leave-out."
        )
    roster.match(labels)
    roster.keep_matched(labelled=True)
    roster.keep_comparable(run.table, own_labels=roster.per_slide and labels.names_slides)
    # Too few labels are told before any slide is opened. Slides that then fail can leave fewer.
    settle_task(roster, run)
    attach_annotations(roster, given["annotations"], run.features)
    run = check_inputs(intake, run)
    settle_copies(intake)
    refuse_pretrained_patients(roster, Path(run.features.encoder), ids_differ=run.ids_differ)
    intake.add_slides(given["slides"], run.features.mpp)
    reporter.say(describe_task(roster, run))
    return intake, run
