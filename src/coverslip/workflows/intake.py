"""From a command's inputs, slides or feature files, to the cases that methods take."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar

from coverslip.encoders.stored import StoredEncoder
from coverslip.errors import InputError, SlideError, listing
from coverslip.features.bag import Bag, BagReader
from coverslip.features.case import Case
from coverslip.features.identity import FeatureIdentity, FeatureKind
from coverslip.features.store import FeatureStore, thumbnail_of
from coverslip.methods.base import Method
from coverslip.progress import Reporter
from coverslip.settings import digest
from coverslip.slides.discovery import Inputs, as_paths, by_name, find_files, find_slides
from coverslip.slides.names import FEATURE_SUFFIXES, slide_name
from coverslip.slides.opening import open_slide
from coverslip.slides.source import Outcome, SlideSource, Status
from coverslip.slides.tile_cache import TileCache, TiledSlide
from coverslip.slides.tiling import Tiling
from coverslip.units import Floats
from coverslip.workflows.encoding import encode_slides
from coverslip.workflows.roster import Roster

Part = TypeVar("Part")


@dataclass
class Intake:
    """Slides are checked and later encoded. Feature files are read at once."""

    roster: Roster
    of_slides: bool
    sources: dict[str, SlideSource] = field(default_factory=dict)
    context_tiling: Tiling | None = None
    _cache: TileCache | None = None
    _tilings: list[Tiling] = field(default_factory=list)
    _bags: dict[str, Bag] = field(default_factory=dict)
    _context: dict[str, Bag] = field(default_factory=dict)
    _reader: BagReader = field(default_factory=BagReader)

    @classmethod
    def find(
        cls, inputs: Inputs, wanted: Callable[[FeatureIdentity], bool], reporter: Reporter
    ) -> Self:
        """The slides under these paths, or else the feature files of the `wanted` identity."""
        paths = as_paths(inputs)
        slides, files = find_slides(paths), find_files(paths, FEATURE_SUFFIXES)
        stores = {folder: FeatureStore.at(folder) for folder in {file.parent for file in files}}
        if slides and not all(stores.values()):
            raise InputError(
                f"{listing(paths)} holds both slides and feature files. Name a folder of one kind."
            )
        if slides:
            return cls(Roster(slides, reporter), of_slides=True)
        if not files:
            raise InputError(f"There are no slides or .h5 feature files in {listing(paths)}.")

        identities = {store.identity for store in stores.values() if store}
        if len(identities) > 1:
            chosen = [identity for identity in identities if wanted(identity)]
            chosen = [identity for identity in chosen if not identity.tiling.parents_of] or chosen
            if len(chosen) != 1:
                raise InputError(
                    f"{listing(paths)} holds features of several kinds, which do not mix. Name one "
                    f"folder: {listing(sorted(stores))}."
                )
            files = [f for f in files if (store := stores[f.parent]) and store.identity in chosen]
        named = by_name([(slide_name(file.name), file) for file in files])
        return cls(Roster(named, reporter), of_slides=False)

    def check_slides(self, tiling: Tiling, context: Tiling | None, mpp: float | None) -> None:
        """Check that the slides can be cut at each scale."""
        self._tilings, self.context_tiling = [tiling, context] if context else [tiling], context
        self.sources = {one.name: one for one in self.roster.check_slides(self._tilings, mpp)}

        self._cache = TileCache(tiling.tile_size)

    def cut(self) -> None:
        """Find and read the checked slides' tiles, where no method needs their features."""
        tiling = self._tilings[0]

        def cut_one(name: str) -> Bag | None:
            assert self._cache
            source = self.sources[name]
            with open_slide(source.path) as slide:
                tissue, grid = source.survey(slide, tiling)
            self._cache.fill(TiledSlide(name, source, grid))
            picture = thumbnail_of(source, tissue)
            return Bag.without_features(source, grid, tiling, picture) if len(grid.coords) else None

        bags = self.roster.try_each("Reading tiles", cut_one)
        self.roster.record(
            self.sources[name].outcome(bag.tiles if bag else 0) for name, bag in bags.items()
        )
        self._bags = {name: bag for name, bag in bags.items() if bag}

    def encode(self, root: Path, encoder: StoredEncoder, device: str) -> None:
        """Encode whatever the stores under `root` lack of the checked slides, and read it all."""
        sources = [self.sources[name] for name in self.roster.remaining]
        store, *_ = encode_slides(self.roster, sources, root, self._tilings, encoder, device)
        self.read_features({name: store.path(name) for name in self.roster.remaining})
        if self.context_tiling:
            self._read_context(self.context_tiling)

    def read_features(self, files: Mapping[str, Path] | None = None) -> None:
        """Read the remaining slides' feature files, which must all be of one kind."""
        roster = self.roster
        paths = files or roster.files
        self._bags = roster.try_each("Reading features", lambda n: self._reader.read(n, paths[n]))
        roster.record(
            Outcome(
                slide=name,
                status=Status.USED,
                tiles=bag.tiles,
                mpp=bag.provenance.mpp if bag.provenance else None,
                file=str(roster.files[name]),
            )
            for name, bag in self._bags.items()
        )
        kinds = Counter(bag.kind for bag in self._bags.values())
        if len(kinds) > 1:
            examples = {bag.kind: bag for bag in self._bags.values()}
            usual, odd = (examples[kind] for kind, _ in kinds.most_common(2))
            raise InputError(
                f"{odd.path} ({odd.kind}) and {usual.path} ({usual.kind}) were not made in the "
                "same way, so they do not mix. Embed all slides into one folder."
            )

    def require(
        self, methods: Mapping[str, Method], context: Tiling | None, *, in_training: bool
    ) -> None:
        """Make sure that given features have what the methods need, and read any second scale."""
        for name, method in methods.items():
            lack, ways_out = "", ["Give the slides"]
            if method.needs.coordinates and not all(bag.layout for bag in self._bags.values()):
                lack, setting = "each tile's coordinates", "choose another --method"
            elif method.needs.context and not (
                context and self._context_store(context, self._first)
            ):
                lack, setting = (
                    "a second, coarser scale",
                    f"use one scale with --set {name}.scales=fine",
                )
                if context and self.kind.identity:
                    both = (context.parents_of, context.magnification)
                    ways_out.append("embed with" + "".join(f" --magnification {m:g}" for m in both))
            elif method.needs.pixels:
                lack, setting = "the slides' pixels", "choose another --method"
                if method.needs.features:
                    setting = f"add --set {name}.pretrain_epochs=0"
            if lack:
                ways_out += [setting] if in_training else []
                raise InputError(
                    f"{name} needs {lack}, which these features lack. {', or '.join(ways_out)}."
                )
        if context:
            self._read_context(context)

    def _read_context(self, tiling: Tiling) -> None:
        self.context_tiling = tiling
        of_folder = {bag.path.parent: bag for bag in self._bags.values()}
        stores = {folder: self._context_store(tiling, bag) for folder, bag in of_folder.items()}

        def read(name: str) -> Bag:
            fine = self._bags[name]
            if (store := stores[fine.path.parent]) and store.path(name).exists():
                coarse = self._reader.read(name, store.path(name))
                if coarse.provenance and coarse.provenance.of_same_slide(fine.provenance):
                    return coarse
            raise SlideError(
                f"It has no matching features at {tiling.magnification:g}x. Embed it again."
            )

        self._context = self.roster.try_each("Reading coarse features", read)

    @staticmethod
    def _context_store(tiling: Tiling, fine: Bag) -> FeatureStore | None:
        store = FeatureStore.at(fine.path.parent)
        return store.beside(tiling) if store and store.identity == fine.kind.identity else None

    @property
    def _first(self) -> Bag:
        return next(iter(self._bags.values()))

    @property
    def kind(self) -> FeatureKind:
        """Of the features, once they are read."""
        return self._first.kind

    @property
    def tiling(self) -> Tiling | None:
        """How the slides were cut, where that is known."""
        if self._tilings:
            return self._tilings[0]
        return self.kind.identity.tiling if self.kind.identity else None

    @property
    def description(self) -> str:
        """The features, in words."""
        if not self.kind.width:
            return f"None: the pixels of {self.tiling}"
        coarse = self.context_tiling
        return f"{self.kind} and {coarse.magnification:g}x" if coarse else str(self.kind)

    @property
    def encoder(self) -> StoredEncoder | None:
        """The encoder that is stored with the features, if one is."""
        store = FeatureStore.at(self._first.path.parent)
        return (
            store.encoder
            if store and self.kind.identity and store.identity == self.kind.identity
            else None
        )

    @property
    def fingerprints(self) -> dict[str, str]:
        """Of each remaining slide."""
        known: Mapping[str, Bag | SlideSource] = self._bags or self.sources
        return {name: known[name].fingerprint for name in self.roster.remaining}

    @property
    def means(self) -> dict[str, Floats]:
        """Each remaining slide's mean features, once they are read."""
        return {name: self._bags[name].mean for name in self.roster.remaining if self._bags}

    @property
    def signature(self) -> str:
        """A digest of the remaining slides' contents, patients and labels."""
        parts: list[Mapping[str, Bag | SlideSource]] = [self.sources, self._bags]
        slides = [
            (name, self.roster.patient(name), [part[name].signature for part in parts if part])
            for name in self.roster.remaining
        ]
        drawn = {
            name: {of: area.wkb for of, area in annotations.regions.items()}
            for name, annotations in (self.roster.annotations or {}).items()
        }
        return digest(
            slides,
            drawn,
            self.roster.labels(),
            self.roster.facts(),
            self._tilings,
            self.context_tiling,
        )

    def cases(self) -> list[Case]:
        """Each remaining case, in the roster's order."""
        roster, slides = self.roster, self.roster.slides_by_case()

        def of(case: str, parts: Mapping[str, Part]) -> tuple[Part, ...]:
            return tuple(parts[name] for name in slides[case]) if parts else ()

        return [
            Case(
                roster.patient(slides[case][0]),
                of(case, self._bags),
                of(case, self._context),
                of(case, self.sources),
                self._cache,
                slide=case if roster.per_slide else "",
            )
            for case in slides
        ]
