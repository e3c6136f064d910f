"""From cases to the padded tensors that networks take."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from coverslip.features.case import Case
from coverslip.jobs import in_threads
from coverslip.methods.base import Needs, State, nested, part
from coverslip.methods.scaling import Scaling
from coverslip.networks.bags import Bags, Tiles
from coverslip.units import Integers

Scales: TypeAlias = Literal["both", "fine", "coarse"]
Rows: TypeAlias = Integers | slice

_VALUES_WORTH_THREADS = 2_000_000


class Sample(NamedTuple):
    """Which of a case's tiles are used, in rising order. Every fine tile's parent is among them."""

    fine: Rows = slice(None)
    coarse: Rows = slice(None)


@dataclass(frozen=True)
class Batcher:
    """Standardises each scale by the training patients, and pads cases into a batch."""

    fine: Scaling
    coarse: Scaling | None
    with_places: bool

    @classmethod
    def fit(cls, cases: Sequence[Case], needs: Needs, *, two_scales: bool) -> Self:
        """From the training cases."""
        fine = Scaling.of_tiles([bag for case in cases for bag in case.bags])
        coarse = Scaling.of_tiles([bag for c in cases for bag in c.context]) if two_scales else None
        return cls(fine, coarse, needs.coordinates)

    def state(self) -> State:
        """The scalings."""
        coarse = nested("coarse", vars(self.coarse)) if self.coarse else {}
        return nested("fine", vars(self.fine)) | coarse

    @classmethod
    def restore(cls, state: State, needs: Needs) -> Self:
        """Undo `state`."""
        coarse = Scaling(**part("coarse", state)) if part("coarse", state) else None
        return cls(Scaling(**part("fine", state)), coarse, needs.coordinates)

    def batch(
        self, cases: Sequence[Case], samples: Sequence[Sample] | None = None, jitter: float = 0
    ) -> Bags:
        """The sampled tiles of each case, or all of them.

        `jitter` shifts each bag as a whole, so that no patient is learnt by their overall look.
        """
        samples = samples or [Sample()] * len(cases)
        fine = self._tiles(cases, [sample.fine for sample in samples], self.fine, jitter)
        if not self.coarse:
            return Bags(fine, fine, torch.arange(fine.mask.shape[1]).expand_as(fine.mask))
        rows = [sample.coarse for sample in samples]
        coarse = self._tiles([case.coarse for case in cases], rows, self.coarse, jitter)
        parents = [
            np.searchsorted(np.arange(case.coarse.tiles)[sample.coarse], case.parents[sample.fine])
            for case, sample in zip(cases, samples, strict=True)
        ]
        return Bags(fine, coarse, _padded(parents))

    def _tiles(
        self, cases: Sequence[Case], rows: Sequence[Rows], scaling: Scaling, jitter: float
    ) -> Tiles:
        chosen = list(zip(cases, rows, strict=True))
        sizes = [case.tiles if isinstance(of, slice) else len(of) for case, of in chosen]
        values = np.empty((len(sizes), max(sizes), len(scaling.mean)), np.float32)
        shifts = jitter * torch.randn(len(sizes), values.shape[2]) if jitter else None

        def fill(at: int) -> None:
            """A bag goes through every step while it is still in the cache."""
            scaling(cases[at].features(rows[at]), out=values[at, : sizes[at]])
            values[at, sizes[at] :] = 0
            if shifts is not None:
                values[at] += shifts[at].numpy()

        worth_threads = len(sizes) > 1 and values.size > _VALUES_WORTH_THREADS
        list((in_threads if worth_threads else map)(fill, range(len(sizes))))
        features = torch.from_numpy(values)
        mask = torch.arange(features.shape[1]) < torch.tensor(sizes)[:, None]
        places = [case.places[of_case] for case, of_case in chosen] if self.with_places else None
        return Tiles(features, mask, _padded(places) if places else None)


def _padded(arrays: Sequence[np.ndarray]) -> Tensor:
    tensors = [torch.from_numpy(array) for array in arrays]
    return tensors[0][None] if len(tensors) == 1 else pad_sequence(tensors, batch_first=True)
