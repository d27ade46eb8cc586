"""Word translation probabilities, counted from the links of a corpus."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import ArrayRecord, Ids, Offsets, pair_keys
from jethro.corpus.encoded import ParallelCorpus
from jethro.smt.alignment.links import Links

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
        at_source, at_target = _linked_positions(corpus, links)
        keys = pair_keys(corpus.source.ids[at_source], corpus.target.ids[at_target])
        _, first, counts = np.unique(keys, return_index=True, return_counts=True)
        return cls(
            source=corpus.source.ids[at_source[first]],
            target=corpus.target.ids[at_target[first]],
            counts=counts.astype(np.int32),
            source_unaligned=_count_unaligned(corpus.source.ids, at_source, source_size),
            target_unaligned=_count_unaligned(corpus.target.ids, at_target, target_size),
        )

    def locate(self, source: Ids, target: Ids) -> Offsets:
        """The entries of these word pairs, all of which must have one."""
        held, sought = pair_keys(self.source, self.target), pair_keys(source, target)
        entries = np.searchsorted(held, sought)
        if np.any(entries == len(held)) or np.any(held[entries] != sought):
            raise ValueError("the lexicon was not counted from these links")
        return entries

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
        inverse, direct = self.probabilities()
        return (
            _log_factors(source, at_source, inverse[entries], self.source_unaligned),
            _log_factors(target, at_target, direct[entries], self.target_unaligned),
        )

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


def _count_unaligned(words: Ids, linked: Offsets, vocabulary_size: int) -> Ids:
    return np.bincount(np.delete(words, linked), minlength=vocabulary_size).astype(np.int32)


def _log_factors(words: Ids, linked: Offsets, probabilities: Doubles, unaligned: Ids) -> Doubles:
    factors: Doubles = unaligned[words] / max(unaligned.sum(), 1)
    fertility = np.bincount(linked, minlength=len(words))
    sums = np.bincount(linked, probabilities, minlength=len(words))
    np.divide(sums, fertility, out=factors, where=fertility > 0)
    return np.log(factors)
