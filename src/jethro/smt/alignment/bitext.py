"""A corpus laid out for alignment, and what a model infers about it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.errors import InputError
from jethro.smt.alignment.model import MAX_TOKENS, Model, Weights
from jethro.smt.alignment.spelling import likeness
from jethro.text.vocabulary import FIRST_WORD

# For each token of one side, the position it links to on the other side, or `UNLINKED`.
Choices = NDArray[np.int16]
UNLINKED = -1


class Text(NamedTuple):
    """One side of a corpus, with the spelling of each id. Words that are spelt alike are one."""

    sentences: Sentences
    spellings: list[str]

    @classmethod
    def spelt(cls, sentences: Sentences, words: Sequence[str]) -> Self:
        """`words` spells the ids from `FIRST_WORD` on."""
        return cls(sentences, [""] * FIRST_WORD + list(words))

    def frequencies(self) -> dict[str, int]:
        counts = np.bincount(self.sentences.ids, minlength=len(self.spellings)).tolist()
        found: Counter[str] = Counter()
        for word, count in zip(self.spellings, counts, strict=True):
            found[word] += count
        return dict(+found)


class Bitext:
    """A corpus whose co-occurring words are numbered.

    Entry `k` is `(source_words[k], target_words[k])`. A cell is one source token and one target
    token of a pair, and its belief is how much it counts as a link.
    """

    def __init__(self, source: Text, target: Text) -> None:
        self.source, self.target = source, target
        self.corpus = ParallelCorpus(source.sentences, target.sentences)
        _check_lengths(self.corpus)
        sides = [(text.sentences.ids, text.sentences.offsets) for text in (source, target)]
        self.source_words, self.target_words, cells, offsets = _native.cooccurrences(*sides)
        self.likeness = likeness(
            source.spellings, target.spellings, self.source_words, self.target_words
        )
        self.beliefs = np.zeros(len(cells), dtype=np.float32)
        self._arrays = sides[0], sides[1], (cells, offsets)

    def update_beliefs(self, model: Model, step: float, threads: int) -> tuple[Weights, Weights]:
        """The E-step of alignment by agreement (Liang et al. 2006, section 3.2).

        Each belief moves, by the share `step`, towards the product of the link's two posteriors.
        Returns the sum of the beliefs of each entry, and the expected jumps of both directions.
        """
        links, *jumps = _native.update_beliefs(self._arrays, model, self.beliefs, step, threads)
        return links, np.stack(jumps)

    def choices(self, model: Model, threshold: float, threads: int) -> tuple[Choices, Choices]:
        """The likeliest link of each source and target token, if its posterior is that high."""
        return _native.best_links(self._arrays, model, self.beliefs, threshold, threads)


def _check_lengths(corpus: ParallelCorpus) -> None:
    lengths = np.maximum(corpus.source.lengths, corpus.target.lengths)
    if lengths.max(initial=0) > MAX_TOKENS:
        raise InputError(
            f"Pair {lengths.argmax() + 1} has a sentence of {lengths.max()} tokens, and at most "
            f"{MAX_TOKENS} can be aligned. Split it or leave it out."
        )
