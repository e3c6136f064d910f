"""From a command's inputs, slides or feature files, to the cases that methods take."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar

from coverslip.cluster import Cluster
from coverslip.errors import InputError, SlideError
from coverslip.features.bag import Bag, read_bag
from coverslip.features.case import Case
from coverslip.features.finding import find_inputs
from coverslip.features.identity import FeatureIdentity, FeatureKind
from coverslip.features.store import FeatureStore
from coverslip.methods.base import Method, Needs
from coverslip.progress import Reporter
from coverslip.settings import digest
from coverslip.slides.discovery import as_paths
from coverslip.slides.opening import open_slide
from coverslip.slides.outcomes import Outcome, Status
from coverslip.slides.source import SlideSource
from coverslip.slides.thumbnail import thumbnail_of
from coverslip.slides.tile_cache import TileCache, TiledSlide
from coverslip.slides.tiling import Tiling
from coverslip.slides.walking import Inputs
from coverslip.tile_encoders.stored import StoredEncoder
from coverslip.units import Floats
from coverslip.workflows.backdrops import find_backdrops
from coverslip.workflows.encoding import encode_slides
from coverslip.workflows.needs import refuse_unmet_needs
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

    @classmethod
    def find(
        cls, inputs: Inputs, wanted: Callable[[FeatureIdentity], bool], reporter: Reporter
    ) -> Self:
        """The slides under these paths, or else the feature files of the `wanted` identity."""
        files, of_slides = find_inputs(as_paths(inputs), wanted)
        return cls(Roster(files, reporter), of_slides)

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

    def encode(
        self, root: Path, encoder: StoredEncoder, device: str, cluster: Cluster | None
    ) -> None:
        """Encode whatever the stores under `root` lack of the checked slides, and read it all."""
        sources = [self.sources[name] for name in self.roster.remaining]
        store, *_ = encode_slides(
            self.roster, sources, root, self._tilings, encoder, device, cluster
        )
        self.read_features({name: store.path(name) for name in self.roster.remaining})
        if self.context_tiling:
            self._read_context(self.context_tiling)

    def read_features(self, files: Mapping[str, Path] | None = None) -> None:
        """Read the remaining slides' feature files, which must all be of one kind."""
        roster = self.roster
        paths = files or roster.files
        bags = roster.try_each("Reading features", lambda name: self._read(name, paths[name]))
        self._bags = {name: bag for name, bag in bags.items() if bag}
        roster.record(
            Outcome(
                slide=name,
                status=Status.USED if bag else Status.NO_TISSUE,
                reason="" if bag else "It holds no tile, so it is left out.",
                tiles=bag.tiles if bag else 0,
                mpp=bag.provenance.mpp if bag and bag.provenance else None,
                file=str(roster.files[name]),
            )
            for name, bag in bags.items()
        )
        kinds = Counter(bag.kind for bag in self._bags.values())
        if len(kinds) > 1:
            examples = {bag.kind: bag for bag in self._bags.values()}
            usual, odd = (examples[kind] for kind, _ in kinds.most_common(2))
            raise InputError(
                f"{odd.path} ({odd.kind}) and {usual.path} ({usual.kind}) were not made in the "
                "same way, so they do not mix. Embed all slides into one folder."
            )

    def _read(self, name: str, path: Path) -> Bag | None:
        bag, source = read_bag(name, path), self.sources.get(name)
        if bag and source and bag.fingerprint != source.fingerprint:
            raise SlideError(
                f"Another run has put a different slide of its name in {path.parent}. Give each "
                "cohort its own --features."
            )
        return bag

    def add_slides(self, inputs: Inputs | None, mpp: float | None) -> None:
        """Find the slides behind given features, for pictures."""
        if inputs is None:
            return
        if self.of_slides:
            raise InputError("--slides goes with feature files, and the input is slides already.")
        remaining = {name: self._bags[name] for name in self.roster.remaining}
        for name, (source, bag) in find_backdrops(self.roster, remaining, inputs, mpp).items():
            self.sources[name], self._bags[name] = source, bag

    def require(
        self, methods: Mapping[str, Method], context: Tiling | None, *, in_training: bool
    ) -> None:
        """Make sure that given features have what the methods need, and read any second scale."""
        has = Needs(
            context=bool(context and self._context_store(context, self._first)),
            coordinates=all(bag.layout for bag in self._bags.values()),
        )
        embeddable = context if self.kind.identity else None
        for name, method in methods.items():
            refuse_unmet_needs(name, method.needs, has, embeddable, in_training=in_training)
        if context:
            self._read_context(context)

    def _read_context(self, tiling: Tiling) -> None:
        self.context_tiling = tiling
        of_folder = {bag.path.parent: bag for bag in self._bags.values()}
        stores = {folder: self._context_store(tiling, bag) for folder, bag in of_folder.items()}

        def read(name: str) -> Bag:
            fine = self._bags[name]
            if (store := stores[fine.path.parent]) and store.path(name).exists():
                coarse = read_bag(name, store.path(name))
                if (
                    coarse
                    and coarse.provenance
                    and coarse.provenance.of_same_slide(fine.provenance)
                ):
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
            (name, self.roster.patient(name), [of[name].signature for of in parts if name in of])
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
            whole = all(name in parts for name in slides[case])
            return tuple(parts[name] for name in slides[case]) if whole else ()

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
