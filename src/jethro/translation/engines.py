"""The search of each kind of system, behind one interface."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Protocol

from jethro.corpus.hypothesis import Hypothesis
from jethro.corpus.numbering import Numbering
from jethro.smt.decoder import Decoder
from jethro.smt.features import Weights
from jethro.smt.stateless import Feature
from jethro.training.decoders import load_decoder
from jethro.training.manifest import SystemRecord
from jethro.training.smt_files import load_named_weights
from jethro.training.store import StageStore
from jethro.training.systems import STATISTICAL
from jethro.translation.requests import Request, Task
from jethro.translation.statistical_engine import StatisticalEngine

if TYPE_CHECKING:
    from jethro.neural.writer import Writer


class Engine(Protocol):
    # Of the features that its hypotheses have values for.
    weights: Weights

    @property
    def rule_weights(self) -> Weights:
        """Of the features that the steps of a derivation have values for."""

    @property
    def decoder(self) -> Decoder | None: ...

    def search(self, task: Task, request: Request) -> list[list[Hypothesis]]:
        """At least one translation of each sentence, best first."""

    def writer_for(self, task: Task) -> "Writer | None":
        """Its network, or the first of them."""


def load_engine(
    store: StageStore,
    system: SystemRecord,
    features: Mapping[str, Feature],
    numbering: Numbering,
    device: str,
) -> Engine:
    if system.kind in STATISTICAL:
        weights = load_named_weights(store.open(system.stages["tuning"]))
        decoder = load_decoder(store, system, features, device)
        return StatisticalEngine(decoder, weights, numbering.target_vocabulary)
    from jethro.translation.neural_engine import load_neural_engine  # imports torch

    return load_neural_engine(store, system, numbering, device)
