"""Flat arrays: their types, and how a record of them is stored."""

import hashlib
from dataclasses import Field, fields
from pathlib import Path
from threading import Lock
from types import SimpleNamespace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ids = NDArray[np.int32]
Offsets = NDArray[np.int64]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]

# Native code reads the records of a file where they lie.
_ALIGNMENT = 16
# NumPy reads a header with `ast`, which can fail on two threads at once (CPython's gh-106905).
_parsing = Lock()


class ArrayRecord:
    """Base of dataclasses whose fields are all arrays. Each field is one `.npy` file."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for field in fields(self):
            save_array(folder / f"{field.name}.npy", getattr(self, field.name))

    def digest(self) -> str:
        checksum = hashlib.sha256()
        for field in fields(self):
            checksum.update(getattr(self, field.name).tobytes())
        return checksum.hexdigest()

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Open the arrays by memory map."""
        return cls(**{field.name: map_array(folder / f"{field.name}.npy") for field in fields(cls)})


def offsets_of(lengths: ArrayLike) -> Offsets:
    """Where rows of these lengths start in a flat array, followed by where the last one ends."""
    offsets = np.zeros(np.size(lengths) + 1, dtype=np.int64)
    offsets[1:] = lengths
    return np.cumsum(offsets, out=offsets)


def gather_rows(offsets: Offsets, rows: NDArray[np.integer]) -> tuple[Offsets, Offsets]:
    """The flat positions of the values in `rows`, and those rows' offsets once gathered."""
    return ranges(offsets[rows], offsets[rows + 1] - offsets[rows])


def ranges(starts: NDArray[np.integer], lengths: NDArray[np.integer]) -> tuple[Offsets, Offsets]:
    """The numbers of each range, end to end, and where each range starts among them."""
    offsets = offsets_of(lengths)
    numbers: Offsets = np.repeat(starts - offsets[:-1], lengths)
    numbers += np.arange(offsets[-1])
    return numbers, offsets


def rows_of_values(lengths: NDArray[np.integer]) -> Offsets:
    """For each value in rows of these lengths, its row."""
    return np.repeat(np.arange(len(lengths)), lengths)


def rows_at(offsets: NDArray[np.integer], positions: NDArray[np.integer]) -> Offsets:
    """The row that holds each of these flat positions."""
    return np.searchsorted(offsets, positions, side="right") - 1


def find_keys(sought: Offsets, keys: Offsets) -> tuple[Offsets, Offsets]:
    """Which of `sought` are among the sorted `keys`, and where. Of equal keys, the last counts."""
    places = np.searchsorted(keys, sought, side="right") - 1
    found = np.flatnonzero(places >= 0)
    found = found[keys[places[found]] == sought[found]]
    return found, places[found]


def pair_keys(first: NDArray[np.integer], second: NDArray[np.integer]) -> Offsets:
    """One number for each pair of ids, which sorts as the pair does."""
    keys = first.astype(np.int64)
    keys <<= 32
    keys |= second
    return keys


def split_keys(keys: Offsets) -> tuple[Ids, Ids]:
    """The pairs that `pair_keys` made them of."""
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def sort_with_places(ids: Ids) -> tuple[Ids, Ids]:
    """The sorted ids and their stable order. One sort of both is much faster than `argsort`."""
    keys = pair_keys(ids, np.arange(len(ids), dtype=np.int32))
    keys.sort()
    order = keys.astype(np.int32)
    keys >>= 32
    return keys.astype(np.int32), order


def take_records(records: NDArray[np.void], rows: NDArray[np.integer]) -> NDArray[np.void]:
    """NumPy copies rows of plain numbers much faster than it does records."""
    numbers = records.view(np.int32).reshape(len(records), records.itemsize // 4)
    return numbers.take(rows, axis=0).ravel().view(records.dtype)


def save_array(path: Path, array: NDArray[Any]) -> None:
    """As `np.save`, whose error does not say that the disk is full. Ctrl-C stops this, too."""
    with path.open("wb") as file:
        # Given only a `write`, NumPy calls it with a block at a time.
        np.lib.format.write_array(SimpleNamespace(write=file.write), array, allow_pickle=False)


def map_array(path: Path) -> NDArray[Any]:
    with _parsing:
        mapped = np.lib.format.open_memmap(path, mode="r")  # It refuses pickled objects.
    if mapped.offset % _ALIGNMENT:
        raise ValueError(f"the data of {path} is not aligned")
    # A plain view of the map: indexing np.memmap itself is several times slower.
    return np.asarray(mapped)
