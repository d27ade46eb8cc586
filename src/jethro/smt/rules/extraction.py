"""Finding every occurrence of a phrase pair in a linked corpus."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import Ids, Offsets, ranges
from jethro.corpus.encoded import ParallelCorpus
from jethro.smt.alignment.links import Links


@dataclass(frozen=True, eq=False)
class Spans:
    """Stretches of a flat array of words."""

    starts: Ids
    lengths: NDArray[np.uint8]

    def select(self, rows: NDArray[np.integer]) -> Self:
        return type(self)(self.starts[rows], self.lengths[rows])

    def gather(self, words: Ids) -> tuple[Ids, Offsets]:
        """The words of each span, end to end, and where each span starts among them."""
        positions, offsets = ranges(self.starts, self.lengths)
        return words[positions], offsets

    def sums(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """The sum over each span of a value per word."""
        running = np.concatenate([[0.0], np.cumsum(values)])
        ends = self.starts + self.lengths
        return np.asarray(running[ends] - running[self.starts], dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Occurrences:
    """One row per occurrence of a phrase pair, in corpus order."""

    source: Spans
    target: Spans
    previous: NDArray[np.uint8]  # orientations: 0 monotone, 1 swap, 2 discontinuous
    next: NDArray[np.uint8]
    alignments: Ids  # a row of `links`; rows are distinct and numbered as they first occur
    links: NDArray[np.uint8]  # [links, 2]
    link_offsets: Offsets


def extract(corpus: ParallelCorpus, links: Links, max_length: int, threads: int) -> Occurrences:
    """The pairs consistent with the links (Koehn, Och and Marcu 2003, section 3.1).

    Such a pair holds a link, and no link leaves it. Its ends may be unaligned words.
    """
    _check_bounds(corpus, links)
    source, target, previous, following, alignments, inner, offsets = _native.extract_phrases(
        corpus.source.ids,
        corpus.source.offsets,
        corpus.target.ids,
        corpus.target.offsets,
        links.pairs,
        links.offsets,
        max_length,
        threads,
    )
    return Occurrences(
        source=Spans(*source),
        target=Spans(*target),
        previous=previous,
        next=following,
        alignments=alignments,
        links=inner.reshape(-1, 2),
        link_offsets=offsets // 2,
    )


def _check_bounds(corpus: ParallelCorpus, links: Links) -> None:
    """The native loop indexes by the links, so they must be this corpus' own."""
    if len(links) != len(corpus):
        raise ValueError(f"{len(corpus)} sentence pairs have {len(links)} rows of links")
    if links.outside(corpus.source.lengths, corpus.target.lengths).any():
        raise ValueError("a link points outside its sentence")
