"""What each kind of network starts as, and what it is taught."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from jethro.advice.network import AdvisedNetwork
from jethro.corpus.encoded import Sentences
from jethro.corpus.sources import Spelt
from jethro.neural.batches import MixedExamples, PairExamples, Pairs
from jethro.neural.guidance import guide_of
from jethro.neural.interface import Network
from jethro.neural.rnnsearch import RnnSearch
from jethro.neural.settings import TrainerSettings
from jethro.neural.sizing import (
    fit_batch,
    fit_learning_rate,
    fit_merges,
    fit_shape,
    fit_transformer,
)
from jethro.neural.subwords import Subwords
from jethro.neural.transformer import Transformer
from jethro.neural.unadvised import UnadvisedNetwork
from jethro.neural.units import Pieces, Units, WholeWords
from jethro.smt.alignment.links import Links
from jethro.text.tokens import Mask
from jethro.text.vocabulary import FIRST_WORD, Vocabulary
from jethro.training.advising import Advising
from jethro.training.back_translation import back_translate
from jethro.training.data import Data
from jethro.training.job import Job
from jethro.training.network_files import known_words, load_network, speller_of
from jethro.training.plan import NetworkPlan
from jethro.training.workspace import Workspace

log = logging.getLogger(__name__)

# A Transformer would unlearn much if its joint training went back to the full rate.
_CONTINUING_MUON_RATE = 1 / 3


class Course(NamedTuple):
    network: Network
    units: Units
    settings: TrainerSettings
    train: PairExamples
    # What is taught until the rate falls, if that is more than `train`.
    early: MixedExamples | None = None


@dataclass(frozen=True)
class Courses:
    job: Job
    data: Data
    workspace: Workspace

    def of(self, plan: NetworkPlan) -> Course:
        if plan.system.pretrained:
            return self._continued(plan, plan.system.pretrained)
        return self._transformer(plan) if plan.system.is_transformer else self._rnnsearch(plan)

    def _rnnsearch(self, plan: NetworkPlan) -> Course:
        corpus, config = self.data.corpus, self.job.config
        shape = fit_shape(
            corpus.train,
            config.network,
            minutes=self.job.minutes,
            as_first_published=plan.system.as_first_published,
        )
        network = UnadvisedNetwork(RnnSearch(shape))
        return Course(network, WholeWords(corpus), config.trainer, self._whole_words)

    def _transformer(self, plan: NetworkPlan) -> Course:
        corpus, config = self.data.corpus, self.job.config
        subwords = Subwords.learn(
            _counts(corpus.train.source, corpus.source_vocabulary),
            _counts(corpus.train.target, corpus.target_vocabulary),
            [mask.word for mask in Mask if corpus.masker],
            fit_merges(corpus.train, config.transformer),
        )
        units = Pieces(corpus, subwords, plan.system.is_mirrored)
        train = self._guided(units)
        shape, both_directions = fit_transformer(
            train.pairs.units,
            subwords.target_size,
            config.transformer,
            work=plan.seconds * plan.pace,
            max_epochs=config.trainer.max_epochs,
        )
        log.info(
            "  Width %d, %d and %d layers, %d subwords, dropout %g",
            *(shape.width, shape.encoder_layers, shape.decoder_layers),
            *(len(subwords.ends_word), shape.dropout),
        )
        more = [self._swapped(units)] if both_directions else []
        if made := back_translate(self.job, self.data, self.workspace):
            more.append(units.pairs(*made))
        backbone = Transformer(replace(shape, is_mirrored=units.is_mirrored), subwords.ends_word)
        early = MixedExamples([train, *(replace(train, pairs=pairs) for pairs in more)])
        settings = replace(
            config.trainer, learning_rate=fit_learning_rate(shape, config.transformer)
        )
        return Course(UnadvisedNetwork(backbone), units, settings, train, early)

    def _continued(self, plan: NetworkPlan, pretrained: str) -> Course:
        """Wang et al., "Model Training": only the classifier and the gate start at random."""
        corpus, config = self.data.corpus, self.job.config
        record = self.workspace.manifest.systems[pretrained]
        plain, units = load_network(self.workspace.store, record, corpus)
        if plan.system.kind != "advised":
            return Course(plain, units, config.trainer, self._whole_words)
        backbone = plain.backbone
        advisor = Advising(self.job, self.data, self.workspace).build(known_words(backbone, units))
        network = AdvisedNetwork(backbone, advisor, config.advice, speller_of(units))
        if isinstance(units, Pieces):
            rate = _CONTINUING_MUON_RATE * config.trainer.muon_rate
            return Course(
                network, units, replace(config.trainer, muon_rate=rate), self._guided(units)
            )
        return Course(network, units, config.trainer, self._whole_words)

    @property
    def _whole_words(self) -> PairExamples:
        pairs = Pairs.of_words(self.data.corpus.train)
        return PairExamples.for_training(pairs, self.job.config.trainer)

    def _guided(self, units: Pieces) -> PairExamples:
        config = self.job.config
        pairs = units.pairs(*self._spelt, guide_of(self.data.corpus.train, self._links))
        size = fit_batch(pairs.units, config.transformer)
        return PairExamples.for_training(pairs, config.trainer, size)

    def _swapped(self, units: Pieces) -> Pairs:
        """Learning to translate back keeps a network from memorising (Ding et al. 2021)."""
        guide = guide_of(self.data.corpus.train.swapped(), self._links.swapped())
        sources, targets = self._spelt
        pairs = units.pairs(targets, sources, guide)
        return replace(pairs, is_swapped=True).within(self.job.config.trainer.max_length)

    @cached_property
    def _spelt(self) -> tuple[Spelt, Spelt]:
        corpus = self.data.corpus
        return (
            _spell(corpus.train.source, corpus.source_vocabulary),
            _spell(corpus.train.target, corpus.target_vocabulary),
        )

    @cached_property
    def _links(self) -> Links:
        return Links.load(self.workspace.stage_of("phrase", "alignment"))


def _counts(text: Sentences, vocabulary: Vocabulary) -> dict[str, int]:
    counts = text.word_counts().tolist()
    return dict(zip(vocabulary.words, counts, strict=False))


def _spell(text: Sentences, vocabulary: Vocabulary) -> Spelt:
    words = np.array(vocabulary.words, dtype=object)[text.ids - FIRST_WORD].tolist()
    return [words[start:end] for start, end in pairwise(text.offsets.tolist())]
