"""A matrix of features in a file, from which some rows or all can be read."""

import os
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from coverslip.errors import InputError, SlideError
from coverslip.fingerprints import stamp
from coverslip.units import Floats, Integers

MAX_VALUES = 2_000_000_000
# Features hardly compress, so a matrix far larger than its file is not really there.
_MOST_BYTES_FROM_A_BYTE, _SMALL_BYTES = 100, 50_000_000


@dataclass(frozen=True)
class Matrix:
    """A single vector counts as one row."""

    path: Path
    dataset: str | None
    """In an HDF5 file. A file of torch's holds nothing else."""
    shape: tuple[int, int]
    kind: np.dtype[Any]
    offset: int | None
    """Where its rows lie one after another in the file, if they do."""
    stamp: tuple[int, int]

    @classmethod
    def in_hdf5(cls, path: Path, dataset: h5py.Dataset) -> "Matrix":
        """Refuse at once what cannot be features."""
        if dataset.external or dataset.is_virtual or Path(dataset.file.filename) != path:
            raise SlideError("Its features are only links to other files. Give those files.")
        shape = _checked_shape(path, dataset.shape or (), dataset.dtype)
        return cls(path, dataset.name, shape, dataset.dtype, dataset.id.get_offset(), stamp(path))

    @classmethod
    def in_torch(cls, path: Path) -> "Matrix":
        """Likewise."""
        values = _tensor(path)
        shape = _checked_shape(path, values.shape, values.dtype)
        return cls(path, None, shape, values.dtype, None, stamp(path))

    def read(self, rows: Integers | None = None) -> Floats:
        """These rows in this order, or else all, as float32."""
        if stamp(self.path) != self.stamp:
            raise InputError(f"{self.path} changed during the run. Run the same command again.")
        if rows is None or len(rows) > self.shape[0] // 4:
            whole = self._whole().reshape(self.shape)
            return np.asarray(whole if rows is None else whole[rows], np.float32)
        if self.offset is not None:
            return np.asarray(self._scattered(rows, self.offset), np.float32)
        if self.dataset is None:
            return np.asarray(_tensor(self.path)[rows], np.float32)
        rising, positions = np.unique(rows, return_inverse=True)
        with h5py.File(self.path, locking=False) as file:
            return np.asarray(file[self.dataset][rising][positions], np.float32)

    def _whole(self) -> NDArray[Any]:
        if self.offset is not None:
            return np.fromfile(self.path, self.kind, np.prod(self.shape), offset=self.offset)
        if self.dataset is None:
            return _tensor(self.path)
        with h5py.File(self.path, locking=False) as file:
            return np.asarray(file[self.dataset])

    def _scattered(self, rows: Integers, offset: int) -> NDArray[Any]:
        values = np.empty((len(rows), self.shape[1]), self.kind)
        length = self.shape[1] * self.kind.itemsize
        starts = (offset + rows * length).tolist()
        with self.path.open("rb", buffering=0) as file:
            # Asking for all at once lets the disk fetch them side by side.
            for start in starts if hasattr(os, "posix_fadvise") else ():
                os.posix_fadvise(file.fileno(), start, length, os.POSIX_FADV_WILLNEED)
            for start, row in zip(starts, values.view(np.uint8), strict=True):
                file.seek(start)
                file.readinto(row)
        return values


def _checked_shape(path: Path, shape: tuple[int, ...], kind: np.dtype[Any]) -> tuple[int, int]:
    if kind.kind not in "fiu":
        raise SlideError("Its features are not numbers.")
    rows = (1, *shape) if len(shape) == 1 else shape
    if len(rows) != 2:
        raise SlideError(f"Its features have shape {shape}, not a row for each tile.")
    values = rows[0] * rows[1]
    if values > MAX_VALUES:
        raise SlideError(f"It holds {values:,} values, and the limit is {MAX_VALUES:,}.")
    if values * kind.itemsize > max(_SMALL_BYTES, _MOST_BYTES_FROM_A_BYTE * path.stat().st_size):
        raise SlideError(f"It declares {values:,} values, and is far too small to hold them.")
    return rows[0], rows[1]


def _tensor(path: Path) -> NDArray[Any]:
    import torch

    with path.open("rb") as file:
        is_archive = file.read(2) == b"PK"
    try:
        content = torch.load(path, map_location="cpu", weights_only=True, mmap=is_archive)
    except pickle.UnpicklingError as error:
        raise SlideError(
            "It is damaged, or holds more than a plain tensor and so could run code. Give the "
            "tool's .h5 files, or save the tensor alone."
        ) from error
    if not isinstance(content, torch.Tensor):
        raise SlideError("It does not hold one tensor of features. Save the tensor alone.")
    return (content.float() if content.dtype == torch.bfloat16 else content).detach().numpy()
