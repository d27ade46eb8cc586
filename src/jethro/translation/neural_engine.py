"""The searches of the systems that need torch."""

import numpy as np

from jethro.corpus.hypothesis import Hypothesis
from jethro.corpus.numbering import Numbering
from jethro.corpus.sources import Sources
from jethro.hardware import use_processor
from jethro.training.combining import load_pooler
from jethro.training.manifest import SystemRecord
from jethro.training.network_files import load_writer
from jethro.training.smt_files import load_named_weights
from jethro.training.store import StageStore
from jethro.translation.engines import Request


class NeuralEngine:
    feature_names: tuple[str, ...] = ()

    def __init__(
        self, store: StageStore, system: SystemRecord, numbering: Numbering, device: str
    ) -> None:
        self._writer = load_writer(store, system, numbering, device)

    def search(self, sources: Sources, request: Request) -> list[list[Hypothesis]]:
        use_processor(request.threads)
        # The beam is as wide whatever `nbest` is, so that asking for more changes no translation.
        return self._writer.search(sources, request.switches)


class CombinedEngine:
    def __init__(
        self, store: StageStore, system: SystemRecord, numbering: Numbering, device: str
    ) -> None:
        self._pooler = load_pooler(store, system, numbering, device)
        self.feature_names = self._pooler.feature_names
        tuned = load_named_weights(store.open(system.stages["tuning"]))
        self._weights = np.array([tuned.get(name, 0.0) for name in self.feature_names])

    def search(self, sources: Sources, request: Request) -> list[list[Hypothesis]]:
        use_processor(request.threads)
        return [each.ranked(self._weights) for each in self._pooler.pool(sources, request.threads)]
