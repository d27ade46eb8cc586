"""Rules on the disk between two steps. One step's shards deal them out to those of the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import Ids, Offsets, offsets_of
from jethro.corpus.encoded import Sentences
from jethro.smt.rules.sides import Sides
from jethro.spilling import new_folder

Records = NDArray[np.void]


@dataclass(frozen=True, eq=False)
class Ranges:
    """Of phrases in sorted order. Each but the last ends with one of `ends`."""

    ends: Sentences
    shortest_first: bool

    @classmethod
    def even(cls, sample: Sentences, count: int, *, shortest_first: bool) -> "Ranges":
        """At most `count`, each of which has about as much of the sample."""
        rows = np.random.default_rng(0).permutation(len(sample))[: 100 * count]
        phrases = [(len(each) * shortest_first, *each.tolist()) for each in sample.select(rows)]
        phrases.sort()
        ends = {phrases[len(phrases) * at // count] for at in range(1, count) if phrases}
        return cls(Sentences.of(end[1:] for end in sorted(ends)), shortest_first)

    def __len__(self) -> int:
        return len(self.ends) + 1

    def sort(self, words: Ids, sides: Sides) -> tuple[Offsets, Offsets]:
        """The stable order of the sides by range, and where each range starts in it."""
        ranges = _native.count_preceding(words, sides.data, self.ends.rows, self.shortest_first)
        order = ranges.astype(np.min_scalar_type(len(self))).argsort(kind="stable")
        return order, offsets_of(np.bincount(ranges, minlength=len(self)))


class Piece(NamedTuple):
    file: Path
    # For the records and then each kind of phrase: the byte that they start at, and their size.
    places: Offsets
    # What is added to the records' `number`, which counts within the shard that dealt them.
    base: int


class Pile(NamedTuple):
    """Records in the order of some ranges, each with its phrases."""

    file: Path
    # [records and each kind of phrase, ranges + 1], in bytes
    starts: Offsets

    @classmethod
    def save(cls, spill: Path, starts: Offsets, records: Records, *phrases: Sentences) -> "Pile":
        columns = [(records, starts), *((each.ids, each.offsets[starts]) for each in phrases)]
        places = []
        with (path := new_folder(spill) / "pile").open("wb") as file:
            for values, own in columns:
                places.append(file.tell() + own * values.itemsize)
                file.write(values.view(np.uint8).data)
        return cls(path, np.stack(places))

    @property
    def record_bytes(self) -> int:
        return int(self.starts[0, -1])

    def piece(self, index: int, base: int) -> Piece:
        starts, ends = self.starts[:, index : index + 2].T
        return Piece(self.file, np.column_stack([starts, ends - starts]), base)


def gather(pieces: Sequence[Piece], record: np.dtype[np.void]) -> tuple[Records, list[Sentences]]:
    """The records, in the order of the pieces, and their phrases. A record has their `sizes`."""
    bounds = [offsets_of(sizes) for sizes in np.stack([p.places[:, 1] for p in pieces], axis=1)]
    columns = [np.empty(own[-1], np.uint8) for own in bounds]
    for at, piece in enumerate(pieces):
        with piece.file.open("rb") as file:
            for column, own, start in zip(columns, bounds, piece.places[:, 0], strict=True):
                file.seek(start)
                if file.readinto(column[own[at] : own[at + 1]].data) < own[at + 1] - own[at]:
                    raise OSError(f"{piece.file} has been cut short.")
    records = columns[0].view(record)
    records["number"] += np.repeat([p.base for p in pieces], np.diff(bounds[0]) // record.itemsize)
    phrases = zip(columns[1:], records["sizes"].T, strict=True)
    return records, [Sentences(ids.view(np.int32), offsets_of(sizes)) for ids, sizes in phrases]
