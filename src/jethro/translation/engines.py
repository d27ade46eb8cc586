"""The search of each kind of system, behind one interface."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from jethro.corpus.hypothesis import Hypothesis
from jethro.corpus.numbering import Numbering
from jethro.corpus.sources import Sources
from jethro.neural.settings import NO_SWITCHES, Switches
from jethro.smt.decoder import Decoder
from jethro.smt.features import Weights
from jethro.smt.stateless import Feature
from jethro.training.decoders import load_decoder
from jethro.training.manifest import SystemRecord
from jethro.training.smt_files import load_named_weights
from jethro.training.store import StageStore
from jethro.training.systems import STATISTICAL


@dataclass(frozen=True)
class Request:
    threads: int
    # How many translations of each line to list, if any.
    nbest: int | None = None
    switches: Switches = NO_SWITCHES
    # Whether a source that the memory holds gets its stored translation.
    exact_matches: bool = False
    # Whether a result names the most similar pair in the memory.
    fuzzy_matches: bool = False


class Engine(Protocol):
    feature_names: tuple[str, ...]

    def search(self, sources: Sources, request: Request) -> list[list[Hypothesis]]:
        """At least one translation of each sentence, best first."""


class StatisticalEngine:
    def __init__(self, decoder: Decoder, weights: Weights) -> None:
        self.decoder = decoder
        self.feature_names, self._weights = tuple(weights), np.array([*weights.values()])

    def search(self, sources: Sources, request: Request) -> list[list[Hypothesis]]:
        return self.decoder.decode(
            sources.words, sources.copy_ids, self._weights, request.nbest or 1, request.threads
        )


def load_engine(
    store: StageStore,
    system: SystemRecord,
    features: Mapping[str, Feature],
    numbering: Numbering,
    device: str,
) -> Engine:
    if system.kind in STATISTICAL:
        weights = load_named_weights(store.open(system.stages["tuning"]))
        return StatisticalEngine(load_decoder(store, system, features, device), weights)
    from jethro.translation.neural_engine import CombinedEngine, NeuralEngine  # imports torch

    return (CombinedEngine if system.members else NeuralEngine)(store, system, numbering, device)
