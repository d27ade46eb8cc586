"""Records by key, in a few sorted runs, so that adding some does not sort them all."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import Ids, Offsets, ranges, rows_of_values

Records = NDArray[np.void]
# The least that a record holds.
LESSON = np.dtype([("lesson", "i4")])


class _Run(NamedTuple):
    keys: Offsets
    # Those of one key are oldest first.
    records: Records

    def find(self, keys: Offsets) -> tuple[Offsets, Offsets]:
        return self.keys.searchsorted(keys), self.keys.searchsorted(keys, "right")


class Index:
    """Each record has a field `lesson`, by which it can be removed."""

    def __init__(self, record: np.dtype[np.void]) -> None:
        self._runs = [_Run(np.zeros(0, np.int64), np.zeros(0, record))]

    def add(self, keys: Offsets, records: Records) -> None:
        while self._runs and len(self._runs[-1].keys) <= 2 * len(keys):
            older = self._runs.pop()
            keys, records = np.append(older.keys, keys), np.append(older.records, records)
        order = keys.argsort(kind="stable")
        self._runs.append(_Run(keys[order], records[order]))

    def remove(self, lessons: Ids) -> None:
        for at, (keys, records) in enumerate(self._runs):
            if not (kept := ~np.isin(records["lesson"], lessons)).all():
                self._runs[at] = _Run(keys[kept], records[kept])

    def count(self, keys: Offsets) -> Offsets:
        counts = np.zeros(keys.shape, dtype=np.int64)
        for starts, ends in (run.find(keys) for run in self._runs):
            counts += ends - starts
        return counts

    def newest(self, keys: Offsets, limit: int) -> tuple[Offsets, Records]:
        """Up to `limit` records of each key, newest first, and which key each is of."""
        room, owners, found = np.full(len(keys), limit), [], []
        for run in reversed(self._runs):
            starts, ends = run.find(keys)
            taken = np.minimum(ends - starts, room)
            room -= taken
            owners.append(rows_of_values(taken)[::-1])
            found.append(run.records[ranges(ends - taken, taken)[0][::-1]])
        return np.concatenate(owners), np.concatenate(found)
