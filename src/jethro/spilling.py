"""Arrays that may be larger than memory: written in parts, or worked on in blocks."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from pathlib import Path
from tempfile import SpooledTemporaryFile, TemporaryFile, mkdtemp
from typing import IO, Any, TypeVar

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike, NDArray

from jethro.arrays import ArrayRecord, Ids, Offsets

R = TypeVar("R", bound=ArrayRecord)
S = TypeVar("S", bound=Sized)

BLOCK = 1 << 18
_SENTENCES_A_SPAN = 20_000


def blocks(size: int) -> Iterator[slice]:
    return (slice(start, min(start + BLOCK, size)) for start in range(0, size, BLOCK))


def sentence_spans(count: int) -> Iterator[tuple[int, int]]:
    """The start and stop of each run of sentences that is worked on at once."""
    size = _SENTENCES_A_SPAN
    return ((start, min(start + size, count)) for start in range(0, count, size))


def count_ids(ids: Ids | Offsets, size: int) -> Offsets:
    """How often each id below `size` occurs."""
    counts = np.zeros(size, dtype=np.int64)
    for block in blocks(len(ids)):
        np.add.at(counts, ids[block], 1)
    return counts


def run_starts(ids: Ids | Offsets) -> Iterator[Offsets]:
    """Where each distinct one of the sorted ids first stands, a block at a time."""
    for block in blocks(len(ids)):
        before = ids[block.start - 1] if block.start else -1
        yield np.flatnonzero(np.diff(ids[block], prepend=before)) + block.start


def folded(parts: Iterable[S], merge: Callable[[list[S]], S]) -> S:
    """`merge` of all the parts, while never holding much more than twice the result."""
    held: list[S] = []
    for part in parts:
        held.append(part)
        if sum(map(len, held[1:])) > len(held[0]) + BLOCK:
            held = [merge(held)]
    return merge(held)


def new_folder(parent: Path) -> Path:
    """For one run of one shard."""
    return Path(mkdtemp(dir=parent))


def spooled_file(most_bytes: int, folder: Path | None) -> IO[bytes]:
    """In memory up to `most_bytes`, and then nameless on the disk."""
    return SpooledTemporaryFile(most_bytes, dir=str(folder) if folder else None)


def zeros_on_disk(size: int, dtype: DTypeLike, folder: Path | None) -> NDArray[Any]:
    with TemporaryFile(dir=folder) as file:
        # In a file with holes, a full disk would show later, as a crash.
        for block in blocks(size):
            file.write(np.zeros(block.stop - block.start, dtype).data)
        file.flush()
        return np.asarray(np.memmap(file, dtype, shape=size))


class RecordWriter:
    """The files of an `ArrayRecord`, to each of which rows are added."""

    def __init__(self, open_file: Callable[[str], IO[bytes]]) -> None:
        self._open_file = open_file
        self.arrays: dict[str, _ArrayWriter] = {}
        self._ends: dict[str, int] = {}

    def add(self, **parts: NDArray[Any]) -> None:
        for name, part in parts.items():
            if name not in self.arrays:
                self.arrays[name] = _ArrayWriter(self._open_file(f"{name}.npy"), part)
            self.arrays[name].add(part)

    def add_record(self, record: ArrayRecord) -> None:
        """A field named `offsets` says where its rows start, and so is moved."""
        arrays = {field.name: getattr(record, field.name) for field in fields(record)}
        if "offsets" in arrays:
            self.add_offsets("offsets", arrays.pop("offsets"))
        self.add(**arrays)

    def add_offsets(self, name: str, offsets: Offsets) -> None:
        """They start at 0, and are moved to go on from those before."""
        self.add(**{name: offsets[1:] + self._ends[name] if name in self._ends else offsets})
        self._ends[name] = self._ends.get(name, 0) + int(offsets[-1])

    def rows(self, name: str) -> int:
        return self.arrays[name].rows if name in self.arrays else 0


@contextmanager
def writing_record(folder: Path) -> Iterator[RecordWriter]:
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as files:
        yield (writer := RecordWriter(lambda name: files.enter_context((folder / name).open("wb"))))
        for array in writer.arrays.values():
            array.write_header()


def save_joined(parts: Iterable[ArrayRecord], folder: Path) -> None:
    with writing_record(folder) as writer:
        for part in parts:
            writer.add_record(part)


def joined(parts: Iterable[R], most_bytes: int, folder: Path | None) -> R:
    """One record from at least one. An array of over `most_bytes` lives in a nameless file."""
    with ExitStack() as files:
        writer = RecordWriter(lambda _: files.enter_context(spooled_file(most_bytes, folder)))
        for part in parts:
            writer.add_record(part)
        return type(part)(**{name: each.read(most_bytes) for name, each in writer.arrays.items()})


class _ArrayWriter:
    def __init__(self, file: IO[bytes], example: NDArray[Any]) -> None:
        self._file, self._dtype, self._row, self.rows = file, example.dtype, example.shape[1:], 0
        self.write_header()
        self._start = file.tell()

    def add(self, part: NDArray[Any]) -> None:
        self._file.write(np.ascontiguousarray(part, self._dtype).data)
        self.rows += len(part)

    def read(self, most_bytes: int) -> NDArray[Any]:
        size, shape = self._file.tell() - self._start, (self.rows, *self._row)
        self._file.seek(self._start)
        if size <= most_bytes:
            return np.frombuffer(self._file.read(), self._dtype).reshape(shape)
        return np.asarray(np.memmap(self._file, self._dtype, "r", self._start, shape))

    def write_header(self) -> None:
        """NumPy pads a header, so that the number of rows can grow."""
        self._file.seek(0)
        layout = {"descr": npy.dtype_to_descr(self._dtype), "fortran_order": False}
        npy.write_array_header_1_0(self._file, layout | {"shape": (self.rows, *self._row)})
