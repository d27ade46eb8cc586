"""Phrase-based translation: stack decoding with cube pruning, as Moses does it.

Koehn (2004), "Pharaoh"; Huang and Chiang (2007), "Forest rescoring". The search leaves a forest,
from which the k best translations are read (Huang and Chiang 2005, "Better k-best parsing").
"""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import NDArray

from jethro import _native
from jethro.corpus.encoded import Sentences
from jethro.corpus.hypothesis import Hypothesis
from jethro.errors import InputError, SettingsError
from jethro.settings import Positive, Section
from jethro.smt.features import PHRASE_FEATURES
from jethro.smt.kbest import KBestList
from jethro.smt.lm.model import LanguageModel
from jethro.smt.rules.table import RuleTable

MAX_SOURCE_WORDS: int = _native.MAX_SOURCE_WORDS
MAX_EXTRA_SCORES: int = _native.MAX_EXTRA_SCORES


@dataclass(frozen=True)
class SearchSettings(Section):
    # The longest jump between phrases, in source words. 0 keeps the source's order.
    distortion_limit: Annotated[int, Ge(0), Le(MAX_SOURCE_WORDS)] = 6
    # Translations tried for each source phrase.
    table_limit: Positive = 20
    # Partial translations made, and then kept, for each number of source words covered.
    pop_limit: Positive = 400
    stack_size: Positive = 400


@dataclass(frozen=True)
class PhraseDecoder:
    table: RuleTable
    language_model: LanguageModel
    settings: SearchSettings = field(default_factory=SearchSettings)

    def decode(
        self,
        sources: Sentences,
        copy_ids: Sentences,
        weights: NDArray[np.float64],
        nbest: int = 1,
        threads: int = 1,
    ) -> list[list[Hypothesis]]:
        return [
            each.hypotheses() for each in self.k_best(sources, copy_ids, weights, nbest, threads)
        ]

    def k_best(
        self,
        sources: Sentences,
        copy_ids: Sentences,
        weights: NDArray[np.float64],
        nbest: int,
        threads: int,
    ) -> list[KBestList]:
        """For each sentence, from one to `nbest` distinct translations, best first.

        A word without a rule of its own may be copied through, as the target id that stands in
        its place in `copy_ids`. No sentence may have more than `MAX_SOURCE_WORDS` words.
        """
        _check_sentences(sources, copy_ids)
        _check_weights(weights, self.table.extra_scores.shape[1])
        if nbest < 1:
            raise SettingsError(f"Cannot list {nbest} translations. Ask for at least one.")
        lists = _native.decode_phrases(
            self.table.native,
            self.language_model.native,
            sources.ids,
            copy_ids.ids,
            sources.offsets,
            weights,
            table_limit=self.settings.table_limit,
            distortion_limit=self.settings.distortion_limit,
            pop_limit=self.settings.pop_limit,
            stack_size=self.settings.stack_size,
            nbest=nbest,
            threads=threads,
        )
        return [KBestList(*arrays) for arrays in lists]


def _check_sentences(sources: Sentences, copy_ids: Sentences) -> None:
    if not np.array_equal(sources.offsets, copy_ids.offsets):
        raise ValueError("copy_ids must hold one id for each source word")
    lengths = sources.lengths
    if lengths.max(initial=0) > MAX_SOURCE_WORDS:
        raise InputError(
            f"Sentence {lengths.argmax() + 1} has {lengths.max()} words, and the decoder takes "
            f"at most {MAX_SOURCE_WORDS}. Split it into shorter sentences."
        )


def _check_weights(weights: NDArray[np.float64], extra_scores: int) -> None:
    if extra_scores > MAX_EXTRA_SCORES:
        raise ValueError(f"a table may have {MAX_EXTRA_SCORES} extra scores, not {extra_scores}")
    count = len(PHRASE_FEATURES) + extra_scores
    if weights.shape != (count,) or not np.isfinite(weights).all():
        raise ValueError(f"expected {count} finite weights, got {weights}")
