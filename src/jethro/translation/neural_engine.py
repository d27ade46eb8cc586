"""The search of a neural system."""

import torch

from jethro.arrays import Ids
from jethro.corpus.encoded import Sentences
from jethro.corpus.hypothesis import Hypothesis
from jethro.neural.beam_search import beam_search
from jethro.neural.settings import BeamSettings
from jethro.training.manifest import SystemRecord
from jethro.training.network_files import load_network
from jethro.training.store import StageStore
from jethro.translation.engines import Request


class NeuralEngine:
    feature_names: tuple[str, ...] = ()

    def __init__(self, store: StageStore, system: SystemRecord, masks: Ids, device: str) -> None:
        self._masks = masks
        self._settings = BeamSettings(**system.search)
        self._network = load_network(store, system.kind, system.stages).to(device)

    def search(
        self, sources: Sentences, copy_ids: Sentences, request: Request
    ) -> list[list[Hypothesis]]:
        torch.set_num_threads(request.threads)
        # The beam is as wide whatever `nbest` is, so that asking for more changes no translation.
        return beam_search(
            self._network,
            sources,
            copy_ids,
            self._settings,
            masks=self._masks,
            keep_unknown=request.keep_unknown,
        )
