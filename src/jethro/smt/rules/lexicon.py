"""Word translation probabilities, counted from the links of a corpus."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import ArrayRecord, Ids, Offsets, pair_keys, split_keys
from jethro.corpus.encoded import ParallelCorpus
from jethro.smt.alignment.links import Links
from jethro.spilling import folded, sentence_spans

Doubles = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Lexicon(ArrayRecord):
    """How often two words were linked. An unaligned word counts as linked to NULL.

    Entries are sorted by source word, then by target word.
    """

    source: Ids  # [entries]
    target: Ids  # [entries]
    counts: Ids  # [entries]
    source_unaligned: Ids  # [source vocabulary]
    target_unaligned: Ids  # [target vocabulary]

    @classmethod
    def count(
        cls, corpus: ParallelCorpus, links: Links, source_size: int, target_size: int
    ) -> Self:
        unaligned = np.zeros(source_size, np.int32), np.zeros(target_size, np.int32)

        def tallies() -> Iterator[Offsets]:
            yield np.zeros((0, 2), dtype=np.int64)
            for span in sentence_spans(len(corpus)):
                part = corpus.between(*span)
                linked = _linked_positions(part, links.between(*span))
                for total, side, at in zip(
                    unaligned, (part.source, part.target), linked, strict=True
                ):
                    total += np.bincount(np.delete(side.ids, at), minlength=len(total))
                keys = pair_keys(part.source.ids[linked[0]], part.target.ids[linked[1]])
                yield np.column_stack(np.unique(keys, return_counts=True))

        keys, counts = folded(tallies(), _summed).T
        return cls(*split_keys(keys), counts.astype(np.int32), *unaligned)

    def locate(self, source: Ids, target: Ids) -> Offsets:
        """The entries of these word pairs, all of which must have one."""
        held, (sought, rows) = self._keys, np.unique(pair_keys(source, target), return_inverse=True)
        entries = np.searchsorted(held, sought)
        if np.any(entries == len(held)) or np.any(held[entries] != sought):
            raise ValueError("the lexicon was not counted from these links")
        return entries[rows]

    def without(self, part: Self) -> Self:
        """The lexicon of the rest of the corpus, given that of a part of it."""
        counts = self.counts.copy()
        counts[self.locate(part.source, part.target)] -= part.counts
        kept = counts > 0
        return type(self)(
            self.source[kept],
            self.target[kept],
            counts[kept],
            self.source_unaligned - part.source_unaligned,
            self.target_unaligned - part.target_unaligned,
        )

    @cached_property
    def probabilities(self) -> tuple[Doubles, Doubles]:
        """w(f|e) and w(e|f) of each entry, by relative frequency."""
        return (
            self._given(self.target, self.target_unaligned),
            self._given(self.source, self.source_unaligned),
        )

    def word_weights(self, corpus: ParallelCorpus, links: Links) -> tuple[Doubles, Doubles]:
        """Each source token's log factor in lex(f|e), and each target token's in lex(e|f).

        The factor is the mean of w over the token's links, or w given NULL if it has none
        (Koehn, Och and Marcu 2003, section 4.4). A phrase pair holds all the links of its
        words, so a token has the same factor in every pair that it is part of.
        """
        source, target = corpus.source.ids, corpus.target.ids
        at_source, at_target = _linked_positions(corpus, links)
        entries = self.locate(source[at_source], target[at_target])
        inverse, direct = self.probabilities
        return (
            _log_factors(source, at_source, inverse[entries], self.source_unaligned),
            _log_factors(target, at_target, direct[entries], self.target_unaligned),
        )

    @cached_property
    def _keys(self) -> Offsets:
        return pair_keys(self.source, self.target)

    def _given(self, words: Ids, unaligned: Ids) -> Doubles:
        totals = np.bincount(words, self.counts, minlength=len(unaligned)) + unaligned
        return np.asarray(self.counts / totals[words], dtype=np.float64)


def _linked_positions(corpus: ParallelCorpus, links: Links) -> tuple[Offsets, Offsets]:
    """The two ends of every link, as positions in the corpus' flat arrays."""
    sizes = np.diff(links.offsets)
    return (
        np.repeat(corpus.source.offsets[:-1], sizes) + links.pairs[:, 0],
        np.repeat(corpus.target.offsets[:-1], sizes) + links.pairs[:, 1],
    )


def _summed(tallies: list[Offsets]) -> Offsets:
    """Each has rows of a key and its count, and is sorted."""
    rows = np.concatenate(tallies)
    keys, counts = rows[rows[:, 0].argsort(kind="stable")].T
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    return np.column_stack([keys[firsts], np.add.reduceat(counts, firsts)])


def _log_factors(words: Ids, linked: Offsets, probabilities: Doubles, unaligned: Ids) -> Doubles:
    factors: Doubles = unaligned[words] / max(unaligned.sum(), 1)
    fertility = np.bincount(linked, minlength=len(words))
    sums = np.bincount(linked, probabilities, minlength=len(words))
    np.divide(sums, fertility, out=factors, where=fertility > 0)
    return np.log(factors)
