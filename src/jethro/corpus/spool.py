"""Rows of text that may be too many for memory: there while few, then in a nameless file."""

import hashlib
import heapq
import json
import marshal
import os
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice, starmap
from pathlib import Path
from tempfile import gettempdir
from typing import IO, Generic, TypeVar

from jethro.corpus.pairs import Pair
from jethro.errors import InputError
from jethro.spilling import spooled_file

T = TypeVar("T")
# A pair's source, target and origin. A plain tuple is many times quicker to store and to send.
Row = tuple[str, str, str]

BATCH = 10_000
_BYTES_IN_MEMORY = 20_000_000
# Sorting holds one run, and then a batch of every run.
_RUN_BATCH, _BATCHES_A_RUN = 200, 500


class Spool(Generic[T]):
    """Rows of plain values, which can be read any number of times.

    By default, the file is in the system's folder for temporary files.
    """

    def __init__(
        self, rows: Iterable[T] = (), folder: Path | None = None, batch: int | None = None
    ) -> None:
        self._folder, self._batch = folder, batch or BATCH
        self._file = spooled_file(_BYTES_IN_MEMORY, folder)
        weakref.finalize(self, _discard, self._file)
        self._places: list[tuple[int, int]] = []
        self._last: list[T] = []
        self._size = 0
        for row in rows:
            self.append(row)

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(self.batches())

    def append(self, row: T) -> None:
        if len(self._last) == self._batch:
            self._store_last()
        self._last.append(row)
        self._size += 1

    def batches(self, first: int = 0) -> Iterator[list[T]]:
        """At least one."""
        for number in range(first, len(self._places)):
            start, size = self._places[number]
            self._file.seek(start)
            yield marshal.loads(self._file.read(size))
        yield self._last

    def _store_last(self) -> None:
        try:
            start = self._file.seek(0, os.SEEK_END)
            size = self._file.write(marshal.dumps(self._last))
            self._file.flush()
        except OSError as error:
            if self._folder:
                raise
            raise InputError(
                f"The corpus cannot be held in {gettempdir()}: {error.strerror}. "
                "Make room there, or name another folder in TMPDIR."
            ) from None
        self._places.append((start, size))
        self._last = []


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # Closing would try again to write what a full disk has refused.
        file.close()


class SpooledPairs:
    def __init__(self, pairs: Iterable[Pair]) -> None:
        self.rows = Spool[Row]((pair.source, pair.target, pair.origin) for pair in pairs)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Pair]:
        return starmap(Pair, self.rows)

    @cached_property
    def digest(self) -> str:
        """Of the text alone, so that moving or compressing a file changes nothing."""
        return digest_of([row[:2] for row in batch] for batch in self.rows.batches())


def digest_of(batches: Iterable[list[T]]) -> str:
    """It does not depend on where the batches end."""
    checksum = hashlib.sha256()
    for batch in batches:
        checksum.update(json.dumps(batch)[1:-1].encode() + b", ")
    return checksum.hexdigest()


def sorted_rows(rows: Iterable[T], key: Callable[[T], str], folder: Path | None) -> Iterator[T]:
    """As `sorted`, but only a run of them is in memory at once."""
    remaining, size = iter(rows), _RUN_BATCH * _BATCHES_A_RUN
    runs = iter(lambda: sorted(islice(remaining, size), key=key), [])
    spool = Spool(chain.from_iterable(runs), folder, _RUN_BATCH)
    onwards = (spool.batches(start // _RUN_BATCH) for start in range(0, len(spool), size))
    return heapq.merge(*(islice(chain.from_iterable(each), size) for each in onwards), key=key)
