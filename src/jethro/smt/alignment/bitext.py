"""A corpus laid out for alignment, and what two models infer about it."""

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import Ids
from jethro.corpus.encoded import ParallelCorpus
from jethro.errors import InputError
from jethro.smt.alignment.model import MAX_TOKENS, Counts, Model, Weights

# For each token of one side, the position it links to on the other side, or `UNLINKED`.
Choices = NDArray[np.int16]
UNLINKED = -1


class Bitext:
    """A corpus whose co-occurring words are numbered.

    Entry `k` is `(source_words[k], target_words[k])`. The forward model emits the target side and
    the backward model the source side; both hold one translation probability for each entry.
    """

    def __init__(self, corpus: ParallelCorpus) -> None:
        _check_lengths(corpus)
        source = corpus.source.ids, corpus.source.offsets
        target = corpus.target.ids, corpus.target.offsets
        self.source_words, self.target_words, cells, offsets = _native.cooccurrences(source, target)
        self._corpus = corpus
        self._arrays = source, target, (cells, offsets)

    def expected_counts(
        self, forward: Model, backward: Model, threads: int
    ) -> tuple[Counts, Counts]:
        """The E-step of alignment by agreement (Liang et al. 2006, section 3.2).

        In both directions, a link counts as much as the product of its two posteriors. What
        the two do not agree on is left to NULL.
        """
        links, forward_jumps, backward_jumps = _native.alignment_counts(
            self._arrays, forward, backward, threads
        )
        forward_nulls = _unexplained(self._corpus.target.ids, self.target_words, links, forward)
        backward_nulls = _unexplained(self._corpus.source.ids, self.source_words, links, backward)
        return (
            Counts(links, forward_nulls, forward_jumps),
            Counts(links, backward_nulls, backward_jumps),
        )

    def choices(
        self, model: Model, *, emits_target: bool, threshold: float, threads: int
    ) -> Choices:
        """Each emitted token's likeliest link, where its posterior reaches `threshold`."""
        positions, posteriors = _native.best_links(self._arrays, model, emits_target, threads)
        return np.where(posteriors >= threshold, positions, UNLINKED)


def _unexplained(tokens: Ids, emitted: Ids, links: Weights, model: Model) -> Weights:
    """How often each word that `model` emits occurs without a link."""
    words = len(model.from_null)
    unlinked = np.bincount(tokens, minlength=words) - np.bincount(emitted, links, words)
    return unlinked.clip(min=0).astype(np.float64)


def _check_lengths(corpus: ParallelCorpus) -> None:
    lengths = np.maximum(corpus.source.lengths, corpus.target.lengths)
    if lengths.max(initial=0) > MAX_TOKENS:
        raise InputError(
            f"Pair {lengths.argmax() + 1} has a sentence of {lengths.max()} tokens, and at most "
            f"{MAX_TOKENS} can be aligned. Split it or leave it out."
        )
