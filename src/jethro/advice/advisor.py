"""The statistical side of an advised system: how it is built and stored."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from jethro.advice.recommender import Candidates, Recommender
from jethro.advice.settings import AdviceSettings
from jethro.arrays import Flags, Floats, Ids, map_array, save_array
from jethro.corpus.encoded import ParallelCorpus
from jethro.smt.alignment.links import Links
from jethro.smt.lm.estimation import LanguageModelSettings, estimate
from jethro.smt.lm.model import LanguageModel
from jethro.smt.rules.building import build_table
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.settings import RuleSettings
from jethro.smt.rules.table import RuleTable
from jethro.smt.rules.word_translations import WordTranslations, word_translations
from jethro.workers import Workers


@dataclass(frozen=True)
class Advisor:
    # Its language model was trained with UNK, as the network writes (Wang et al., footnote 2).
    recommender: Recommender
    # The language model of the whole vocabulary, and of any monolingual text.
    full_model: LanguageModel
    # One for each fold of the training corpus, made without that fold. Only training has them.
    held_out: Sequence[Recommender] = ()

    @cached_property
    def replacer(self) -> Recommender:
        """Recommends what to write in place of UNK (Wang et al., footnote 4)."""
        candidates = self.recommender.candidates.with_copying()
        return Recommender(candidates, self.full_model, self.recommender.weights)

    def for_training_on(self, source: Ids) -> Recommender:
        """A recommender that has seen neither this sentence nor a copy of it.

        SMT is nearly perfect on its own training text, and a gate would learn to trust that.
        """
        if not self.held_out:
            return self.recommender
        return self.held_out[fold_of(source, len(self.held_out))]

    def extended(self, words: Ids, taught: WordTranslations, limit: int) -> Self:
        """It advises on these source words alone, and also has the taught translations of them."""
        own = self.recommender
        candidates = own.candidates.extended(words, taught, own.weights, limit)
        recommender = Recommender(
            candidates, own.language_model, own.weights, vocabulary_size=own.vocabulary_size
        )
        return type(self)(recommender, self.full_model)

    def save(self, folder: Path) -> None:
        self.recommender.candidates.save(folder / "candidates")
        self.recommender.language_model.save(folder / "language_model")
        save_array(folder / "weights.npy", self.recommender.weights)

    @classmethod
    def load(cls, folder: Path, full_model: LanguageModel, vocabulary_size: int) -> Self:
        candidates = Candidates.load(folder / "candidates")
        model = LanguageModel.load(folder / "language_model")
        weights = map_array(folder / "weights.npy")
        recommender = Recommender(candidates, model, weights, vocabulary_size=vocabulary_size)
        return cls(recommender, full_model)


def fold_of(source: Ids, folds: int) -> int:
    return zlib.crc32(source.tobytes()) % folds


@dataclass(frozen=True)
class AdvisorBuilder:
    """Turns a trained phrase-based system into an advisor for one network's vocabulary."""

    corpus: ParallelCorpus
    links: Links
    table: RuleTable
    lexicon: Lexicon
    full_model: LanguageModel
    weights: Floats
    is_stop_word: Flags
    vocabulary_size: int
    settings: AdviceSettings
    rule_settings: RuleSettings
    lm_settings: LanguageModelSettings
    workers: Workers

    def build(self) -> Advisor:
        whole = self._recommender(np.zeros(len(self.corpus), dtype=bool))
        return Advisor(whole, self.full_model, [self._recommender(fold) for fold in self._folds()])

    def _folds(self) -> Iterator[Flags]:
        count = self.settings.folds
        if count > 1:
            folds = np.array([fold_of(source, count) for source in self.corpus.source])
            yield from (folds == fold for fold in range(count))

    def _recommender(self, left_out: Flags) -> Recommender:
        without = self._counts_of(left_out) if left_out.any() else None
        candidates = Candidates.select(
            word_translations(self.table, self.lexicon, without),
            self.weights,
            self.is_stop_word,
            self.settings.translations_per_word,
        )
        text = self.corpus.target.select(np.flatnonzero(~left_out)).capped(self.vocabulary_size)
        model = estimate(text, self.lm_settings, self.workers)
        return Recommender(candidates, model, self.weights, vocabulary_size=self.vocabulary_size)

    def _counts_of(self, fold: Flags) -> tuple[RuleTable, Lexicon]:
        """Subtracting each fold's counts costs one extraction in all; rebuilding, one a fold."""
        rows = np.flatnonzero(fold)
        corpus, links = self.corpus.select(rows), self.links.select(rows)
        sizes = len(self.lexicon.source_unaligned), len(self.lexicon.target_unaligned)
        lexicon = Lexicon.count(corpus, links, *sizes)
        return build_table(corpus, links, lexicon, self.rule_settings, self.workers), lexicon
