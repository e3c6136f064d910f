"""`pretrain`: SimCLR on the user's slides. The result serves as an encoder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Self

import numpy as np

from coverslip import __version__
from coverslip.cohort.columns import TableOptions
from coverslip.cohort.frames import GivenTable
from coverslip.errors import InputError
from coverslip.features.options import FeatureOptions
from coverslip.fingerprints import checksum
from coverslip.methods.hardware import with_threads
from coverslip.methods.simclr import SimclrSettings, tune
from coverslip.progress import Reporter
from coverslip.report.pretraining import TileMap, write_pretraining_report
from coverslip.settings import digest
from coverslip.slides.opening import open_slide
from coverslip.slides.outcomes import read_outcomes, write_outcomes
from coverslip.slides.source import SlideSource
from coverslip.slides.tile_cache import TileCache, TiledSlide
from coverslip.slides.tile_pool import TilePool, share_out
from coverslip.slides.tiling import Tiling
from coverslip.slides.walking import Inputs
from coverslip.tile_encoders.describing import timm_spec
from coverslip.tile_encoders.devices import choose_device
from coverslip.tile_encoders.lookup import OWN_WEIGHTS, PRETRAINING, Pretraining
from coverslip.tile_encoders.network import TileNetwork
from coverslip.tile_encoders.table import ENCODERS
from coverslip.tile_encoders.torch_runtime import TorchEncoder
from coverslip.tile_encoders.weights import fetch_weights
from coverslip.units import AnyPath, Floats, Pixels, TilePixels
from coverslip.workflows.output_folder import OutputFolder
from coverslip.workflows.receipts import FINISHED
from coverslip.workflows.results import SlideResults
from coverslip.workflows.roster import Roster

_FILES = (PRETRAINING, OWN_WEIGHTS, "report.html", "slides.csv", "figures")
_MAPPED_TILES = 300


@dataclass(frozen=True, repr=False)
class PretrainedEncoder(SlideResults):
    """A finished `pretrain`."""

    folder: Path
    """Give this as the `encoder` of `embed` or `train`."""
    loss_before: float
    loss_after: float
    """The contrastive loss on held-out tiles."""

    @property
    def report(self) -> Path:
        """The page to open."""
        return self.folder / "report.html"

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The results in a folder."""
        record = Pretraining.read(folder / PRETRAINING)
        return cls(
            read_outcomes(folder / "slides.csv"), folder, record.loss_before, record.loss_after
        )


def pretrain(
    slides: Inputs,
    *,
    out: AnyPath,
    labels: "GivenTable | None" = None,
    backbone: str = "efficientnetv2-s",
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    magnification: float | None = None,
    tile_size: int | None = None,
    min_tissue: float | None = None,
    keep_artefacts: bool | None = None,
    stain: str | None = None,
    mpp: float | None = None,
    device: str = "auto",
    slide_table: AnyPath | None = None,
    where: str | Sequence[str] | None = None,
    slide_column: str | None = None,
    patient_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> PretrainedEncoder:
    """Tune `backbone`, an encoder's name or a timm model's, on a sample of the slides' tiles.

    With `labels`, only the slides in that table are used; no label is read. `settings` are those of
    `--set`, as `{"epochs": 5}`. Other arguments are the command's options.
    """
    arguments = dict(locals())
    options = FeatureOptions.from_arguments(arguments)
    simclr = SimclrSettings.from_user(settings or {}, "SimCLR")
    if seed < 0:
        raise InputError("--seed cannot be negative.")
    row = ENCODERS.get(backbone.lower())
    spec = row.spec if row else timm_spec(backbone.removeprefix("timm:"))
    if spec.library != "timm":
        raise InputError(f"SimCLR tunes only timm's networks. Choose another than {spec.name}.")
    reporter, device = Reporter(quiet=quiet), choose_device(device)
    roster = Roster.of_slides(slides, reporter)
    if labels is not None:
        roster.keep_listed(labels, TableOptions.from_arguments(arguments))
    sources = roster.check_slides([options.tiling], options.mpp)

    contents = [(source.signature, roster.patient(source.name)) for source in sources]
    job = digest(__version__, spec, options.tiling, simclr, seed, contents)
    folder = OutputFolder(Path(out), "pretrain", job, _FILES, overwrite=overwrite)
    if not overwrite and folder.earlier_results():
        reporter.say(FINISHED)
        return PretrainedEncoder.read(folder.path)
    network = TileNetwork(spec, fetch_weights(spec))
    with with_threads(), folder.claimed():
        rng = np.random.default_rng(seed)
        tiled = _tile(roster, sources, options.tiling)
        pool = _sample(roster, tiled, simclr.tiles, spec.input_size, rng)
        mapped = np.stack(list(pool.read(rng.permutation(len(pool))[:_MAPPED_TILES])))
        before = _features(network, mapped, device, reporter)
        with reporter.bar("SimCLR", simclr.epochs, "epochs", "tiles") as bar:
            tuning = tune(
                network,
                pool,
                simclr,
                seed=seed,
                device=device,
                advance=lambda done: bar.advance(
                    done * simclr.epochs, done * simclr.epochs * len(pool)
                ),
                checkpoint=folder.scratch / f"{job}.pt",
            )
        maps = [
            TileMap.of("Before", before, mapped),
            TileMap.of("After", _features(network.eval(), mapped, device, reporter), mapped),
        ]

        with folder.publishing() as draft:
            network.save(draft / OWN_WEIGHTS)
            tuned = {
                "name": f"simclr-{spec.name}",
                "tuned": True,
                "own_weights": checksum(draft / OWN_WEIGHTS),
            }
            Pretraining(
                spec=spec.model_copy(update=tuned),
                slide_fingerprints=sorted(
                    tiled[name].source.fingerprint for name in roster.remaining
                ),
                loss_before=tuning.loss_before,
                loss_after=tuning.loss_after,
            ).write(draft / PRETRAINING)
            write_outcomes(draft / "slides.csv", roster.outcomes)
            facts = {
                "Backbone": spec.repository,
                "Slides": len(roster.remaining),
                "Tiles": len(pool),
            }
            write_pretraining_report(
                draft, tuning, maps, facts | dict(options.tiling) | dict(simclr) | {"seed": seed}
            )
    return PretrainedEncoder.read(folder.path)


def _tile(roster: Roster, sources: list[SlideSource], tiling: Tiling) -> dict[str, TiledSlide]:
    by_name = {source.name: source for source in sources}

    def survey(name: str) -> TiledSlide:
        with open_slide(by_name[name].path) as slide:
            return TiledSlide(
                roster.patient(name), by_name[name], by_name[name].survey(slide, tiling)[1]
            )

    tiled = roster.try_each("Finding tissue", survey)
    roster.record(slide.source.outcome(len(slide.grid.coords)) for slide in tiled.values())
    return tiled


def _sample(
    roster: Roster,
    tiled: Mapping[str, TiledSlide],
    count: int,
    size: TilePixels,
    rng: np.random.Generator,
) -> TilePool:
    chosen = {
        slide.source.name: slide
        for slide in share_out([tiled[name] for name in roster.remaining], count, rng)
    }
    cache = TileCache(size)
    read = roster.try_each("Reading tiles", lambda name: cache.fill(chosen[name]))
    return TilePool([chosen[name] for name in read], cache)


def _features(network: TileNetwork, tiles: Pixels, device: str, reporter: Reporter) -> Floats:
    encoder, features = TorchEncoder(network, device, half=False), []
    with reporter.bar("Mapping tiles", len(tiles), "tiles", lasting=False) as bar:
        for batch in np.array_split(tiles, ceil(len(tiles) / encoder.batch_size)):
            features.append(encoder.encode(batch))
            bar.advance(len(batch), len(batch))
    return np.concatenate(features)
