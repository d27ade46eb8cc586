"""The search of a neural system."""

from dataclasses import replace

import torch

from jethro.corpus.encoded import Sentences
from jethro.corpus.hypothesis import Hypothesis
from jethro.neural.beam_search import beam_search
from jethro.neural.interface import Network
from jethro.neural.settings import BeamSettings
from jethro.smt.lm.model import LanguageModel
from jethro.training.manifest import SystemRecord
from jethro.training.network_files import load_advised, load_unadvised
from jethro.training.store import StageStore
from jethro.translation.engines import Request


class NeuralEngine:
    feature_names: tuple[str, ...] = ()

    def __init__(self, store: StageStore, system: SystemRecord, device: str) -> None:
        self._settings = BeamSettings(**system.search)
        self._network = _load(store, system).to(device)

    def search(
        self, sources: Sentences, copy_ids: Sentences, request: Request
    ) -> list[list[Hypothesis]]:
        torch.set_num_threads(request.threads)
        # A beam yields about as many translations as it is wide.
        settings = replace(self._settings, size=max(self._settings.size, request.nbest or 1))
        return beam_search(
            self._network, sources, copy_ids, settings, keep_unknown=request.keep_unknown
        )


def _load(store: StageStore, system: SystemRecord) -> Network:
    folder = store.open(system.stages["network"])
    if "language_model" in system.stages:
        return load_advised(folder, LanguageModel.load(store.open(system.stages["language_model"])))
    return load_unadvised(folder)
