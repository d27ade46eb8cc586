"""A backoff n-gram model, in probing hash tables that load by memory map."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from jethro import _native
from jethro.arrays import ArrayRecord, Floats, Offsets, offsets_of
from jethro.corpus.encoded import Sentences
from jethro.errors import InputError

MAX_ORDER = 6

# One line of an ARPA file, in natural logs. The n-gram is `word` followed by the n-gram that
# `suffix` points to. A backoff of +0.0 says that no longer n-gram starts with this one.
NGRAM = np.dtype([("word", "i4"), ("suffix", "i4"), ("log_probability", "f4"), ("backoff", "f4")])
NgramRows = NDArray[np.void]

_SLOTS_PER_NGRAM, _MAX_SLOTS = 1.5, 2**31 - 1


@dataclass(frozen=True, eq=False)
class LanguageModel(ArrayRecord):
    """Order `n` fills `table[offsets[n - 1]:offsets[n]]`. Vacant slots have a negative word.

    A word that the model has not seen is read as UNK, both when scored and as context.
    """

    table: NgramRows
    offsets: Offsets

    @classmethod
    def of(
        cls, orders: Sequence[NgramRows], allocate: Callable[[int, DTypeLike], NgramRows] = np.empty
    ) -> Self:
        """Index the n-grams of each order, whose suffixes are rows of the order below.

        The unigrams must include UNK.
        """
        unigram_slots = int(orders[0]["word"].max()) + 1
        # Every probe must end, so even an empty order has a vacant slot.
        hashed_slots = [int(_SLOTS_PER_NGRAM * len(ngrams)) + 1 for ngrams in orders[1:]]
        offsets = offsets_of([unigram_slots, *hashed_slots])
        if offsets[-1] > _MAX_SLOTS:
            raise InputError(
                f"A language model holds at most {int(_MAX_SLOTS / _SLOTS_PER_NGRAM):,} n-grams. "
                "Use less text, or a lower order."
            )
        table = allocate(int(offsets[-1]), NGRAM)
        scratch = allocate(sum(map(len, orders[:-1])), NGRAM)
        _native.fill_ngram_table([*map(_bytes, orders)], offsets, _bytes(table), _bytes(scratch))
        return cls(table, offsets)

    @property
    def order(self) -> int:
        return len(self.offsets) - 1

    @property
    def ngram_counts(self) -> list[int]:
        """How many n-grams each order has, as in the header of an ARPA file."""
        return [len(self.slots_of(order)) for order in range(1, self.order + 1)]

    def slots_of(self, order: int) -> Offsets:
        begin, end = self.offsets[order - 1 : order + 1].tolist()
        return int(begin) + np.flatnonzero(self.table["word"][begin:end] >= 0)

    @cached_property
    def native(self) -> _native.NgramModel:
        return _native.NgramModel(_bytes(self.table), self.offsets)

    def log_probabilities(self, sentences: Sentences) -> Floats:
        """The natural log probability of each sentence's words and then its end, in one array."""
        return self.native.score_sentences(sentences.ids, sentences.offsets)

    def perplexity(self, sentences: Sentences) -> float:
        """Per token, counting unknown words and sentence ends."""
        scores = self.log_probabilities(sentences)
        return float(np.exp(-scores.sum(dtype=np.float64) / max(len(scores), 1)))


def _bytes(ngrams: NgramRows) -> NDArray[np.uint8]:
    return ngrams.view(np.uint8)
