"""SMT's recommendations for a neural decoder's next word (Wang et al., Eq. 7 to 9)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import (
    ArrayRecord,
    Flags,
    Floats,
    Ids,
    Offsets,
    gather_rows,
    offsets_of,
    pair_keys,
)
from jethro.smt.features import PHRASE_FEATURES
from jethro.smt.lm.model import LanguageModel
from jethro.smt.rules.word_translations import WordTranslations
from jethro.text.vocabulary import FIRST_WORD, UNK

FEATURES = (
    "translation_inverse",
    "lexical_inverse",
    "translation_direct",
    "lexical_direct",
    "language_model",
    "distortion",
)


def advice_weights(phrase_weights: NDArray[np.float64], reordering_boost: float) -> Floats:
    """The tuned weights of the six features that score a single word."""
    weights = phrase_weights[[PHRASE_FEATURES.index(name) for name in FEATURES]].astype(np.float32)
    # Beside lexicalised reordering, tuning may give distance a negative weight. Alone, that
    # would favour the farthest word.
    weights[-1] = abs(weights[-1]) * reordering_boost
    return weights


@dataclass(frozen=True, eq=False)
class Candidates(ArrayRecord):
    """Source word `f` may recommend `words[offsets[f]:offsets[f + 1]]`."""

    words: Ids
    offsets: Offsets
    scores: Floats  # [candidates, 4]

    @classmethod
    def select(
        cls, translations: WordTranslations, weights: Floats, is_stop_word: Flags, limit: int
    ) -> Self:
        """The content words among each source word's `limit` best translations."""
        weighted = translations.scores @ weights[: translations.scores.shape[1]]
        order = np.lexsort((translations.target, -weighted, translations.source))
        sources = translations.source[order]
        ranks = np.arange(len(order)) - np.searchsorted(sources, sources)
        kept = order[(ranks < limit) & ~is_stop_word[translations.target[order]]]
        offsets = offsets_of(np.bincount(translations.source[kept], minlength=FIRST_WORD))
        return cls(translations.target[kept], offsets, translations.scores[kept])

    def extended(self, words: Ids, more: WordTranslations, weights: Floats, limit: int) -> Self:
        """Those of these source words. Where `more` has the same pair, it has the better scores."""
        words = np.unique(words[words < len(self.offsets) - 1])
        rows, offsets = gather_rows(self.offsets, words)
        source = np.append(more.source, np.repeat(words, np.diff(offsets)))
        target = np.append(more.target, self.words[rows])
        kept = np.unique(pair_keys(source, target), return_index=True)[1]
        scores = np.concatenate([more.scores, self.scores[rows]])
        # What no word recommends is taken for a stop word.
        is_stop_word = np.bincount(self.words, minlength=target.max(initial=0) + 1) == 0
        translations = WordTranslations(source[kept], target[kept], scores[kept])
        return self.select(translations, weights, is_stop_word, limit)

    def with_copying(self) -> Self:
        """An unknown source word then recommends UNK, as the SMT decoder passes it through."""
        offsets = self.offsets + (np.arange(len(self.offsets)) > UNK)
        return type(self)(np.insert(self.words, 0, UNK), offsets, np.insert(self.scores, 0, 0, 0))


class Recommendations(NamedTuple):
    """Each row's recommendations, best first, then empty slots: [rows, slots]."""

    words: Ids
    positions: Ids  # -1 in an empty slot
    scores: Floats
    features: Floats  # [rows, slots, 6]

    def at(self, rows: NDArray[np.intp] | Flags) -> "Recommendations":
        return Recommendations(
            self.words[rows], self.positions[rows], self.scores[rows], self.features[rows]
        )


class Recommender:
    def __init__(
        self,
        candidates: Candidates,
        language_model: LanguageModel,
        weights: Floats,
        *,
        vocabulary_size: int = np.iinfo(np.int32).max,
    ) -> None:
        """The language model reads every word past `vocabulary_size` as UNK."""
        self.candidates, self.language_model, self.weights = candidates, language_model, weights
        self.vocabulary_size = vocabulary_size
        self.native = _native.Recommender(
            candidates.words,
            candidates.offsets,
            candidates.scores,
            language_model.native,
            vocabulary_size,
            weights.tolist(),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        rebuild = partial(type(self), vocabulary_size=self.vocabulary_size)
        return rebuild, (self.candidates, self.language_model, self.weights)

    def recommend(
        self, sources: Ids, covered: Flags, attention: Floats, histories: Ids, limit: int
    ) -> Recommendations:
        """Advise partial translations, one a row. There must be at least one.

        `attention` is the previous step's. At the first step it is all zero, or has no columns.
        """
        recent = histories[:, -self.language_model.order :]
        return Recommendations(*self.native.recommend(sources, covered, attention, recent, limit))


def follow_references(
    recommenders: Sequence[Recommender],
    sources: Ids,
    targets: Ids,
    attention: Floats,
    limit: int,
    threads: int,
) -> Recommendations:
    """Advise every step of padded references, each by its own recommender, in one call.

    `attention` is [sentences, steps, positions], and the result has sentences * steps rows.
    """
    natives = [recommender.native for recommender in recommenders]
    return Recommendations(
        *_native.follow_references(natives, sources, targets, attention, limit, threads)
    )
