"""The searches of the systems that need torch."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from jethro.arrays import Flags, Floats
from jethro.corpus.hypothesis import Hypothesis
from jethro.corpus.numbering import Numbering
from jethro.corpus.sources import Sources
from jethro.hardware import use_processor
from jethro.neural.terms import with_terms
from jethro.neural.writer import Writer
from jethro.reranking.pooling import VOTING, Pooler
from jethro.reranking.posteriors import word_posteriors
from jethro.smt.features import Weights
from jethro.text.terms import Term
from jethro.training.combining import load_pooler
from jethro.training.manifest import SystemRecord
from jethro.training.network_files import load_writer
from jethro.training.smt_files import load_named_weights
from jethro.training.store import StageStore
from jethro.translation.requests import Request, Task
from jethro.translation.statistical_engine import StatisticalEngine


def load_neural_engine(
    store: StageStore, system: SystemRecord, numbering: Numbering, device: str
) -> "NeuralEngine | CombinedEngine":
    if not system.members:
        return NeuralEngine(load_writer(store, system, numbering, device))
    pooler = load_pooler(store, system, numbering, device)
    tuned = load_named_weights(store.open(system.stages["tuning"]))
    return CombinedEngine(pooler, {name: tuned.get(name, 0.0) for name in pooler.feature_names})


@dataclass
class NeuralEngine:
    writer: Writer
    weights: Weights = field(default_factory=dict)
    rule_weights: Weights = field(default_factory=dict)
    decoder: None = None

    def search(self, task: Task, request: Request) -> list[list[Hypothesis]]:
        use_processor(request.threads)
        writer, sources, typed = self.writer_for(task), task.sources, task.typed
        # The beam is as wide whatever `nbest` is, so that asking for more changes no translation.
        lists = writer.search(sources, request.switches, typed)
        if request.switches.keep_unknown:
            return lists
        if typed:
            vocabulary = writer.units.numbering.target_vocabulary
            lists = [typed.continued(lists[0], task.terms[0], vocabulary, sources.spelt_copies[0])]
        lists = with_terms(
            writer, sources, lists, _with_new_words(task), task.align, len(typed or ())
        )
        if not request.confidence:
            return lists
        lists = [found[: request.nbest or 1] for found in lists]
        return _with_confidences(lists, _probabilities(writer, sources, lists))

    def writer_for(self, task: Task) -> Writer:
        if not task.taught:
            return self.writer
        taught = task.taught.word_translations(task.sources, task.taught_rules)
        network = self.writer.network.also_advised(task.sources.words.ids, taught)
        return replace(self.writer, network=network)


class CombinedEngine:
    def __init__(self, pooler: Pooler, weights: Weights) -> None:
        self._pooler, self.weights = pooler, weights
        self.decoder, self.rule_weights = pooler.decoder, pooler.decoder_weights
        self._statistical = StatisticalEngine(
            pooler.decoder, pooler.decoder_weights, pooler.vocabulary
        )
        self._networks = [*map(NeuralEngine, pooler.networks.values())]

    def search(self, task: Task, request: Request) -> list[list[Hypothesis]]:
        sources = task.sources
        voters = self._statistical.k_best(
            task, VOTING, request.threads, VOTING * request.derivations
        )
        is_new = task.taught.mostly_new(sources) if task.taught else np.zeros(len(sources), bool)
        neural = self._offers(task, ~is_new, request.threads)
        tuned = np.array([*self.weights.values()])
        statistical = np.array([name == "statistical" for name in self.weights], dtype=float)
        lists = [
            pool.ranked(statistical if is_new[row] else tuned)
            for row, pool in enumerate(self._pooler.pooled(sources, voters, neural))
        ]
        if not request.confidence:
            return lists
        lists = [found[: request.nbest or 1] for found in lists]
        posteriors = [
            np.array(each, dtype=np.float32)
            for found, own, copies in zip(lists, voters, sources.spelt_copies, strict=True)
            for each in word_posteriors(found, own, self._pooler.vocabulary, copies)
        ]
        opinions = [_probabilities(network.writer, sources, lists) for network in self._networks]
        means = [np.mean(each, axis=0) for each in zip(posteriors, *opinions, strict=True)]
        return _with_confidences(lists, means)

    def writer_for(self, task: Task) -> Writer:
        return self._networks[0].writer_for(task)

    def _offers(self, task: Task, is_asked: Flags, threads: int) -> list[list[list[Hypothesis]]]:
        """Of each network, for each sentence. They share a task, which caches its taught rules."""
        rows = np.flatnonzero(is_asked)
        asked = task if is_asked.all() else task.select(rows)
        searches = (
            iter(network.search(asked, Request(threads)) if len(rows) else [])
            for network in self._networks
        )
        return [[next(found) if each else [] for each in is_asked] for found in searches]


def _with_new_words(task: Task) -> Sequence[Sequence[Term]]:
    if not task.taught:
        return task.terms
    new_words = task.taught.new_words(task.sources, task.taught_rules)
    return [
        [*terms, *(w for w in words if not any(w.positions[0] in t.positions for t in terms))]
        for terms, words in zip(task.terms, new_words, strict=True)
    ]


def _probabilities(writer: Writer, sources: Sources, lists: list[list[Hypothesis]]) -> list[Floats]:
    """Of the words of every hypothesis in turn."""
    logs = writer.word_log_probabilities(sources.spelt, writer.spelt(sources, lists))
    return [*map(np.exp, logs)]


def _with_confidences(
    lists: list[list[Hypothesis]], values: list[Floats]
) -> list[list[Hypothesis]]:
    each = iter(values)
    return [
        [
            replace(hypothesis, confidences=tuple(own.tolist()))
            for hypothesis, own in zip(found, islice(each, len(found)), strict=True)
        ]
        for found in lists
    ]
