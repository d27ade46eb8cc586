"""Each distinct source of a corpus with its translation, in arrays that load by memory map."""

import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import ArrayRecord, Offsets, offsets_of
from jethro.corpus.pairs import Pair
from jethro.corpus.spool import Spool, sorted_rows
from jethro.memory.fuzzy import TermIndex, similarity, terms_of
from jethro.workers import Workers

EXACT = 100
_SOURCE = itemgetter(0)


@dataclass(frozen=True)
class Match:
    source: str
    target: str
    # Only an exact match has 100.
    percent: int

    @classmethod
    def exact(cls, source: str, target: str) -> Self:
        """One line in gives one line out."""
        return cls(source, target if "\n" in source else " ".join(target.splitlines()), EXACT)


@dataclass(frozen=True, eq=False)
class _Texts(ArrayRecord):
    utf8: NDArray[np.uint8]
    offsets: Offsets

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        encoded = [text.encode() for text in texts]
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets_of([*map(len, encoded)]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> str:
        return self.utf8[self.offsets[row] : self.offsets[row + 1]].tobytes().decode()


@dataclass(frozen=True)
class Memory:
    sources: _Texts  # sorted
    targets: _Texts
    index: TermIndex

    @classmethod
    def of(cls, pairs: Iterable[Pair], workers: Workers) -> Self:
        chosen = Spool(_chosen(pairs, workers.scratch), workers.scratch)

        def batches(side: int) -> Iterator[list[str]]:
            return ([row[side] for row in batch] for batch in chosen.batches())

        sources, targets = (workers.joined(map(_Texts.of, batches(side))) for side in (0, 1))
        return cls(sources, targets, TermIndex.of(batches(0), workers))

    def save(self, folder: Path) -> None:
        for name, part in vars(self).items():
            part.save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> Self:
        sources, targets = _Texts.load(folder / "sources"), _Texts.load(folder / "targets")
        return cls(sources, targets, TermIndex.load(folder / "index"))

    def exact(self, text: str) -> Match | None:
        row = bisect_left(self.sources, key := key_of(text))
        if row == len(self.sources) or self.sources[row] != key:
            return None
        return Match.exact(key, self.targets[row])

    def closest(self, text: str) -> Match | None:
        """None if no stored source has a term in common with the text."""
        if found := self.exact(text):
            return found
        terms = terms_of(text)
        rows = self.index.candidates(terms)
        if not (scores := [similarity(terms, terms_of(self.sources[row])) for row in rows]):
            return None
        row = rows[scores.index(max(scores))]
        return Match(self.sources[row], self.targets[row], min(round(100 * max(scores)), EXACT - 1))


def _chosen(pairs: Iterable[Pair], scratch: Path | None) -> Iterator[tuple[str, str]]:
    """Each source, in order, with its most frequent translation and, of those, the last."""
    rows = ((key_of(pair.source), pair.target.strip()) for pair in pairs)
    for source, group in groupby(sorted_rows(filter(all, rows), _SOURCE, scratch), _SOURCE):
        targets = [target for _, target in group]
        yield (
            source,
            targets[0] if len(targets) == 1 else Counter(targets[::-1]).most_common(1)[0][0],
        )


def key_of(text: str) -> str:
    """Neither the normal form nor the number of spaces makes another source."""
    return " ".join(filter(None, unicodedata.normalize("NFC", text).strip().split(" ")))
