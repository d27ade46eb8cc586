"""Making `phrase` the advisor of a network."""

import logging
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from jethro.advice.advisor import Advisor, AdvisorBuilder
from jethro.advice.network import AdvisedNetwork
from jethro.advice.recommender import advice_weights
from jethro.advice.stop_words import find_stop_words, flag_words
from jethro.arrays import Flags
from jethro.neural.batches import Pairs
from jethro.smt.alignment.links import Links
from jethro.smt.lm.model import LanguageModel
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.table import RuleTable
from jethro.text.languages import base_language
from jethro.training.data import Data
from jethro.training.job import Job
from jethro.training.smt_files import LEXICON, TABLE, load_weights
from jethro.training.workspace import Workspace

log = logging.getLogger(__name__)

_RECALL_SAMPLE = 500


@dataclass(frozen=True)
class Advising:
    job: Job
    data: Data
    workspace: Workspace

    def build(self, vocabulary_size: int) -> Advisor:
        config, stage = self.job.config, partial(self.workspace.stage_of, "phrase")
        return AdvisorBuilder(
            corpus=self.data.corpus.train,
            links=Links.load(stage("alignment")),
            table=RuleTable.load(stage("rules") / TABLE),
            lexicon=Lexicon.load(stage("rules") / LEXICON),
            full_model=LanguageModel.load(stage("language_model")),
            weights=advice_weights(load_weights(stage("tuning")), config.advice.reordering_boost),
            is_stop_word=self._is_stop_word,
            vocabulary_size=vocabulary_size,
            settings=config.advice,
            rule_settings=config.rules,
            lm_settings=config.language_model,
            workers=self.job.workers.spilling_in(self.workspace.scratch),
        ).build()

    def recall(self, network: AdvisedNetwork, train: Pairs, dev: Pairs) -> dict[str, float]:
        """The gate learns the right trust only if advice in training is as good as on new text."""
        sample = train.select(np.random.default_rng(0).permutation(len(train))[:_RECALL_SAMPLE])
        recall = {
            "train": network.recall(sample, self._is_stop_word, held_out=True),
            "train_without_folds": network.recall(sample, self._is_stop_word, held_out=False),
            "dev": network.recall(dev, self._is_stop_word, held_out=False),
        }
        log.info(
            "  SMT recommends %.0f%% of content words in training, and %.0f%% on dev",
            100 * recall["train"],
            100 * recall["dev"],
        )
        return recall

    @cached_property
    def _is_stop_word(self) -> Flags:
        corpus, listed = self.data.corpus, self.job.stop_words
        spellings = [corpus.target_codec.plain(word) for word in corpus.target_vocabulary.words]
        if listed is not None:
            words = {word.lower() for word in listed}
        else:
            words = find_stop_words(corpus.train.target, spellings, base_language(self.job.target))
        flags = flag_words(spellings, words)
        flags[corpus.mask_ids] = True  # The search places them.
        return flags
