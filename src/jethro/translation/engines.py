"""The search of each kind of system, behind one interface."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from jethro.corpus.encoded import Sentences
from jethro.corpus.hypothesis import Hypothesis
from jethro.smt.lm.model import LanguageModel
from jethro.smt.phrase_decoder import PhraseDecoder, SearchSettings
from jethro.smt.rules.table import RuleTable
from jethro.training.manifest import SystemRecord
from jethro.training.phrase_files import TABLE, load_named_weights
from jethro.training.store import StageStore


@dataclass(frozen=True)
class Request:
    threads: int
    # How many translations of each line to list, if any.
    nbest: int | None = None
    # For evaluation: a network's UNK is written out, not replaced.
    keep_unknown: bool = False


class Engine(Protocol):
    feature_names: tuple[str, ...]

    def search(
        self, sources: Sentences, copy_ids: Sentences, request: Request
    ) -> list[list[Hypothesis]]:
        """At least one translation of each sentence, best first."""


class PhraseEngine:
    def __init__(self, store: StageStore, system: SystemRecord) -> None:
        weights = load_named_weights(store.open(system.stages["tuning"]))
        self.feature_names, self._weights = tuple(weights), np.array([*weights.values()])
        self._decoder = PhraseDecoder(
            RuleTable.load(store.open(system.stages["rules"], TABLE) / TABLE),
            LanguageModel.load(store.open(system.stages["language_model"])),
            SearchSettings(**system.search),
        )

    def search(
        self, sources: Sentences, copy_ids: Sentences, request: Request
    ) -> list[list[Hypothesis]]:
        nbest = request.nbest or 1
        return self._decoder.decode(sources, copy_ids, self._weights, nbest, request.threads)


def load_engine(store: StageStore, system: SystemRecord, device: str) -> Engine:
    if system.kind == "phrase":
        return PhraseEngine(store, system)
    from jethro.translation.neural_engine import NeuralEngine  # imports torch

    return NeuralEngine(store, system, device)
