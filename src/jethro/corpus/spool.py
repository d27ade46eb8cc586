"""A corpus's text before it has a folder: in memory while small, then in a nameless file."""

import hashlib
import json
import marshal
import os
import weakref
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, starmap
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Generic, TypeVar

from jethro.corpus.pairs import Pair
from jethro.errors import InputError

T = TypeVar("T")
# A pair's source, target and origin. A plain tuple is many times quicker to store and to send.
Row = tuple[str, str, str]

BATCH = 10_000
_BYTES_IN_MEMORY = 20_000_000


class Spool(Generic[T]):
    """Rows of plain values, which can be read any number of times."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._places: list[tuple[int, int]] = []
        self._last: list[T] = []
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(self.batches())

    def append(self, row: T) -> None:
        if len(self._last) == BATCH:
            self._store_last()
        self._last.append(row)
        self._size += 1

    def batches(self) -> Iterator[list[T]]:
        """At least one."""
        for start, size in self._places:
            self._file.seek(start)
            yield marshal.loads(self._file.read(size))
        yield self._last

    def _store_last(self) -> None:
        try:
            start = self._file.seek(0, os.SEEK_END)
            size = self._file.write(marshal.dumps(self._last))
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"The corpus cannot be held in {gettempdir()}: {error.strerror}. "
                "Make room there, or name another folder in TMPDIR."
            ) from None
        self._places.append((start, size))
        self._last = []


class SpooledPairs:
    def __init__(self, pairs: Iterable[Pair]) -> None:
        self.rows = Spool[Row]()
        for pair in pairs:
            self.rows.append((pair.source, pair.target, pair.origin))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Pair]:
        return starmap(Pair, self.rows)

    @cached_property
    def digest(self) -> str:
        """Of the text alone, so that moving or compressing a file changes nothing."""
        checksum = hashlib.sha256()
        for batch in self.rows.batches():
            checksum.update(json.dumps([row[:2] for row in batch])[1:-1].encode() + b", ")
        return checksum.hexdigest()
