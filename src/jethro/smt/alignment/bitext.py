"""A corpus laid out for alignment, and what a model infers about it."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

from jethro.arrays import Floats, Ids
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.errors import InputError
from jethro.smt.alignment.cells import Cells
from jethro.smt.alignment.links import Links
from jethro.smt.alignment.model import MAX_TOKENS, Model, SmallFields, Weights
from jethro.smt.alignment.settings import AlignmentSettings
from jethro.smt.alignment.spelling import Likeness
from jethro.smt.alignment.symmetrization import symmetrize
from jethro.spilling import count_ids, sentence_spans
from jethro.text.vocabulary import FIRST_WORD

# A model, as one kind of bitext holds it.
M = TypeVar("M")


class Text(NamedTuple):
    """One side of a corpus, with the spelling of each id. Words that are spelt alike are one."""

    sentences: Sentences
    spellings: list[str]

    @classmethod
    def spelt(cls, sentences: Sentences, words: Sequence[str]) -> Self:
        """`words` spells the ids from `FIRST_WORD` on."""
        return cls(sentences, [""] * FIRST_WORD + list(words))

    def frequencies(self) -> dict[str, int]:
        counts = count_ids(self.sentences.ids, len(self.spellings)).tolist()
        found: Counter[str] = Counter()
        for word, count in zip(self.spellings, counts, strict=True):
            found[word] += count
        return dict(+found)


# The source's and the target's.
Texts = tuple[Text, Text]


class AnyBitext(ABC, Generic[M]):
    """A corpus whose co-occurring words are numbered, with a belief for each of its cells.

    Entry `k` is `(source_words[k], target_words[k])`.
    """

    source: Text
    target: Text
    source_words: Ids
    target_words: Ids
    likeness: Floats
    # Runs of entries that fit in memory. Source words with a stem in common are in the same one.
    bands: list[slice]

    @abstractmethod
    def model(self, entries_by_band: Iterable[Floats], rest: SmallFields) -> M: ...

    @abstractmethod
    def update_beliefs(self, model: M, step: float) -> tuple[Weights, Weights]:
        """As `Cells.update` does."""

    @abstractmethod
    def links(self, model: M, settings: AlignmentSettings) -> Links:
        """Decode both directions from their posteriors, and merge them."""


class Bitext(AnyBitext[Model]):
    """One that is small enough to hold in memory."""

    def __init__(self, source: Text, target: Text, threads: int = 1) -> None:
        self.source, self.target, self._threads = source, target, threads
        self.corpus = ParallelCorpus(source.sentences, target.sentences)
        check_lengths(self.corpus)
        self.cells = Cells.of(self.corpus)
        self.source_words, self.target_words = self.cells.source_words, self.cells.target_words
        likeness = Likeness(source.spellings, target.spellings)
        self.likeness = likeness.of(self.source_words, self.target_words)
        self.bands = [slice(None)]
        self.beliefs = np.zeros(len(self.cells.entries), dtype=np.float32)

    def model(self, entries_by_band: Iterable[Floats], rest: SmallFields) -> Model:
        [entries] = entries_by_band
        return Model(entries, *rest)

    def update_beliefs(self, model: Model, step: float) -> tuple[Weights, Weights]:
        return self.cells.update(self.beliefs, model, step, self._threads)

    def links(self, model: Model, settings: AlignmentSettings) -> Links:
        choices = self.cells.choices(self.beliefs, model, settings.threshold, self._threads)
        return symmetrize(self.corpus, *choices, settings.heuristic)


def check_lengths(corpus: ParallelCorpus) -> None:
    for start, stop in sentence_spans(len(corpus)):
        part = corpus.between(start, stop)
        lengths = np.maximum(part.source.lengths, part.target.lengths)
        if lengths.max() > MAX_TOKENS:
            raise InputError(
                f"Pair {start + lengths.argmax() + 1} has a sentence of {lengths.max()} tokens, "
                f"and at most {MAX_TOKENS} can be aligned. Split it or leave it out."
            )
