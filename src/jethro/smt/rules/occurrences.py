"""The occurrences of some rules, as they are read back to be counted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import Ids, pair_keys, sort_with_places, take_records
from jethro.corpus.encoded import Sentences
from jethro.smt.rules.piles import Piece, Records, gather
from jethro.smt.rules.smoothing import ORIENTATIONS
from jethro.smt.rules.trie import number_phrases

OCCURRENCE = np.dtype(
    [
        ("number", "i4"),  # of its inner alignment
        ("share", "f4"),
        ("lexical", "f4", 2),
        ("sizes", "u1", 2),
        ("orientations", "u1", 2),
    ]
)


@dataclass(frozen=True, eq=False)
class Occurrences:
    """A record may stand for several that differ only in their shares."""

    records: Records
    sources: Sentences
    targets: Sentences
    repeats: Ids
    # Doubles add millions of these floats exactly, so merging changes no score.
    shares: NDArray[np.float64]

    @classmethod
    def read(cls, pieces: Sequence[Piece], alignment_numbers: Ids) -> Self:
        records, (sources, targets) = gather(pieces, OCCURRENCE)
        records["number"] = alignment_numbers[records["number"]]
        repeats = np.ones(len(records), dtype=np.int32)
        return cls(records, sources, targets, repeats, records["share"].astype(np.float64))

    @classmethod
    def merged(cls, parts: list[Self]) -> Self:
        records = np.concatenate([part.records for part in parts])
        sources = Sentences.joined([part.sources for part in parts])
        targets = Sentences.joined([part.targets for part in parts])
        rules = number_rules(*number_phrases(sources, targets)[2:]).astype(np.int64)
        for side in records["orientations"].T:
            rules = rules * ORIENTATIONS + side
        _, firsts, kinds = np.unique(pair_keys(rules, records["number"]), True, True)
        return cls(
            take_records(records, firsts),
            sources.select(firsts),
            targets.select(firsts),
            np.bincount(kinds, np.concatenate([part.repeats for part in parts])).astype(np.int32),
            np.bincount(kinds, np.concatenate([part.shares for part in parts])).astype(np.float64),
        )

    def __len__(self) -> int:
        return len(self.records)

    def counts(self, groups: NDArray[np.integer]) -> Ids:
        """How many occurrences each group has, given the group of each record."""
        return np.bincount(groups, self.repeats).astype(np.int32)

    def typical(self, rules: Ids, size: int) -> Ids:
        """For each rule, a record with its most frequent inner alignment.

        Of equally frequent alignments, the one that came first in the corpus, in any rule, wins.
        """
        alignments, examples = self.records["number"], np.empty(size, dtype=np.int32)
        examples[rules] = np.arange(len(rules), dtype=np.int32)
        # Nearly every rule has one alignment, and any of its occurrences will do.
        is_mixed = np.zeros(size, dtype=bool)
        is_mixed[rules[alignments != alignments[examples][rules]]] = True
        mixed = np.flatnonzero(is_mixed[rules])
        variants, firsts, kinds = np.unique(pair_keys(rules[mixed], alignments[mixed]), True, True)
        ranking = np.lexsort((-np.bincount(kinds, self.repeats[mixed]), variants >> 32))
        chosen = mixed[firsts[ranking[np.diff(variants >> 32, prepend=-1) > 0]]]
        examples[rules[chosen]] = chosen
        return examples


def number_rules(sources: Ids, targets: Ids) -> Ids:
    """The rule of each occurrence. Rules sort by source, then by target."""
    by_target, order = sort_with_places(targets)
    sorted_sources, places = sort_with_places(sources[order])
    sorted_targets, order = by_target[places], order[places]
    is_first = np.ones(len(order), dtype=bool)
    is_first[1:] = sorted_sources[1:] != sorted_sources[:-1]
    is_first[1:] |= sorted_targets[1:] != sorted_targets[:-1]
    rules = np.empty(len(order), dtype=np.int32)
    rules[order] = np.cumsum(is_first, dtype=np.int32) - 1
    return rules
