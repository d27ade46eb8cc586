"""The stages of the neural systems."""

import logging
import time
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from jethro.advice.advisor import Advisor, AdvisorBuilder
from jethro.advice.network import AdvisedNetwork
from jethro.advice.recommender import advice_weights
from jethro.advice.stop_words import find_stop_words, flag_words
from jethro.arrays import Flags
from jethro.neural.batches import PairExamples
from jethro.neural.interface import Network
from jethro.neural.length_tuning import tune_length_exponent, with_room_for
from jethro.neural.rnnsearch import RnnSearch
from jethro.neural.settings import Shape
from jethro.neural.sizing import fit_shape
from jethro.neural.trainer import Trainer
from jethro.neural.unadvised import UnadvisedNetwork
from jethro.smt.alignment.links import Links
from jethro.smt.decoder import MAX_SOURCE_WORDS
from jethro.smt.lm.model import LanguageModel
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.table import RuleTable
from jethro.text.languages import base_language
from jethro.training.data import Data
from jethro.training.job import Job
from jethro.training.manifest import SystemRecord
from jethro.training.network_files import load_network, load_shape, load_unadvised, save_network
from jethro.training.plan import TRAINING, NetworkPlan
from jethro.training.smt_files import LEXICON, TABLE, load_weights
from jethro.training.store import read_json, stage_name, write_json
from jethro.training.systems import Kind
from jethro.training.workspace import Workspace

log = logging.getLogger(__name__)

_BEAM = "beam.json"
_RECALL_SAMPLE = 500
# A network drops words from sentences longer than nearly all that it was trained on.
_FAMILIAR_LENGTH_PERCENTILE, _MIN_FAMILIAR_LENGTH = 99.9, 20


@dataclass(frozen=True)
class NetworkStages:
    job: Job
    data: Data
    workspace: Workspace

    def train(self, plan: NetworkPlan) -> SystemRecord:
        self.workspace.stage(plan.stage, partial(self._build, plan))
        stages = {"corpus": self.data.stage, "network": plan.stage}
        if plan.system.advisor:
            stages["language_model"] = self.workspace.stage_of(
                plan.system.advisor, "language_model"
            ).name
        stages["beam"] = (beam := self._beam(plan.system.kind, stages)).name
        return SystemRecord(plan.system.kind, stages, read_json(beam / _BEAM), self._max_words())

    def _beam(self, kind: Kind, stages: dict[str, str]) -> Path:
        data, settings = self.data, self.job.config.beam

        def build(folder: Path) -> None:
            torch.set_num_threads(self.job.threads)
            tuned = tune_length_exponent(
                load_network(self.workspace.store, kind, stages).to(self.job.device),
                data.tuning,
                data.copy_ids(data.corpus.target_vocabulary),
                with_room_for(data.corpus.train, settings),
                data.corpus.mask_ids,
            )
            write_json(folder / _BEAM, tuned)

        return self.workspace.stage(stage_name("beam", stages["network"], settings), build)

    def _build(self, plan: NetworkPlan, folder: Path) -> None:
        job, started = self.job, time.monotonic()
        log.info("Training %s for up to %.1f minutes", plan.system.name, plan.seconds / 60)
        torch.set_num_threads(job.threads)
        torch.manual_seed(job.seed)
        network, shape = self._untrained(plan)
        trainer = Trainer(
            network.to(job.device),
            PairExamples.for_training(self.data.corpus.train, job.config.trainer),
            PairExamples(self.data.tuning),
            job.config.trainer,
            seconds=max(plan.seconds - (time.monotonic() - started), plan.seconds / 2),
            # Joint training should not start on the very batches that pre-training began with.
            seed=job.seed + bool(plan.system.pretrained),
        )
        schedule = trainer.run(self.workspace.scratch / f"{plan.stage}.checkpoint")
        record = plan.record(schedule)
        if isinstance(network, AdvisedNetwork):
            record["recall"] = self._recall(network)
        write_json(folder / TRAINING, record)
        save_network(folder, network, shape)

    def _untrained(self, plan: NetworkPlan) -> tuple[Network, Shape]:
        system, config = plan.system, self.job.config
        if system.pretrained and system.advisor:
            # Wang et al., "Model Training": only the classifier and the gate start at random.
            pretrained = self.workspace.stage_of(system.pretrained, "network")
            shape = load_shape(pretrained)
            advisor = self._advisor(system.advisor, shape.target_size)
            backbone = load_unadvised(pretrained).backbone
            return AdvisedNetwork(backbone, advisor, config.advice), shape
        shape = fit_shape(
            self.data.corpus.train,
            config.network,
            minutes=self.job.minutes,
            as_first_published=system.as_first_published,
        )
        return UnadvisedNetwork(RnnSearch(shape)), shape

    def _advisor(self, system: str, vocabulary_size: int) -> Advisor:
        config, stage = self.job.config, partial(self.workspace.stage_of, system)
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
            threads=self.job.threads,
        ).build()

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

    def _recall(self, network: AdvisedNetwork) -> dict[str, Any]:
        """The gate learns the right trust only if advice in training is as good as on new text."""
        train = self.data.corpus.train
        sample = train.select(np.random.default_rng(0).permutation(len(train))[:_RECALL_SAMPLE])
        recall = {
            "train": network.recall(sample, self._is_stop_word, held_out=True),
            "train_without_folds": network.recall(sample, self._is_stop_word, held_out=False),
            "dev": network.recall(self.data.tuning, self._is_stop_word, held_out=False),
        }
        log.info(
            "  SMT recommends %.0f%% of content words in training, and %.0f%% on dev",
            100 * recall["train"],
            100 * recall["dev"],
        )
        return recall

    def _max_words(self) -> int:
        if self.job.tokenized:
            return MAX_SOURCE_WORDS
        lengths = self.data.corpus.train.source.lengths
        familiar = int(np.percentile(lengths, _FAMILIAR_LENGTH_PERCENTILE))
        return max(min(familiar, self.job.config.trainer.max_length), _MIN_FAMILIAR_LENGTH)
