"""Arrays that may be larger than memory: written in parts, or worked on in blocks."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp
from typing import Any, BinaryIO, TypeVar

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike, NDArray

from jethro.arrays import Ids, Offsets

S = TypeVar("S", bound=Sized)

BLOCK = 1 << 18


def blocks(size: int) -> Iterator[slice]:
    return (slice(start, min(start + BLOCK, size)) for start in range(0, size, BLOCK))


def count_ids(ids: Ids | Offsets, size: int) -> Offsets:
    """How often each id below `size` occurs."""
    counts = np.zeros(size, dtype=np.int64)
    for block in blocks(len(ids)):
        np.add.at(counts, ids[block], 1)
    return counts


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


def zeros_on_disk(size: int, dtype: DTypeLike, folder: Path | None) -> NDArray[Any]:
    with TemporaryFile(dir=folder) as file:
        # In a file with holes, a full disk would show later, as a crash.
        for block in blocks(size):
            file.write(np.zeros(block.stop - block.start, dtype).data)
        file.flush()
        return np.asarray(np.memmap(file, dtype, shape=size))


class RecordWriter:
    """The files of an `ArrayRecord`, to each of which rows are added."""

    def __init__(self, folder: Path, files: ExitStack) -> None:
        self._folder, self._files = folder, files
        self._arrays: dict[str, _ArrayWriter] = {}
        self._ends: dict[str, int] = {}

    def add(self, **parts: NDArray[Any]) -> None:
        for name, part in parts.items():
            if name not in self._arrays:
                file = self._files.enter_context((self._folder / f"{name}.npy").open("wb"))
                self._arrays[name] = _ArrayWriter(file, part)
            self._arrays[name].add(part)

    def add_offsets(self, name: str, offsets: Offsets) -> None:
        """They start at 0, and are moved to go on from those before."""
        self.add(**{name: offsets[1:] + self._ends[name] if name in self._ends else offsets})
        self._ends[name] = self._ends.get(name, 0) + int(offsets[-1])

    def rows(self, name: str) -> int:
        return self._arrays[name].rows if name in self._arrays else 0

    def finish(self) -> None:
        for array in self._arrays.values():
            array.write_header()


@contextmanager
def writing_record(folder: Path) -> Iterator[RecordWriter]:
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as files:
        yield (writer := RecordWriter(folder, files))
        writer.finish()


class _ArrayWriter:
    def __init__(self, file: BinaryIO, example: NDArray[Any]) -> None:
        self._file, self._dtype, self._row, self.rows = file, example.dtype, example.shape[1:], 0
        self.write_header()

    def add(self, part: NDArray[Any]) -> None:
        self._file.write(np.ascontiguousarray(part, self._dtype).data)
        self.rows += len(part)

    def write_header(self) -> None:
        """NumPy pads a header, so that the number of rows can grow."""
        self._file.seek(0)
        layout = {"descr": npy.dtype_to_descr(self._dtype), "fortran_order": False}
        npy.write_array_header_1_0(self._file, layout | {"shape": (self.rows, *self._row)})
