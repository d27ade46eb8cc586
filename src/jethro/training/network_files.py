"""The files of a network's stage."""

from collections.abc import Mapping
from pathlib import Path

from safetensors.torch import load_file, save
from torch import nn

from jethro.advice.advisor import Advisor
from jethro.advice.network import AdvisedNetwork
from jethro.advice.settings import AdviceSettings
from jethro.context.network import ContextNetwork
from jethro.context.settings import ContextSettings, ContextShape
from jethro.neural.interface import Network
from jethro.neural.rnnsearch import RnnSearch
from jethro.neural.settings import Shape
from jethro.neural.unadvised import UnadvisedNetwork
from jethro.smt.lm.model import LanguageModel
from jethro.training.store import StageStore, read_json, write_json
from jethro.training.systems import Kind

_SHAPE = "shape.json"
_WEIGHTS = "weights.safetensors"
_ADVICE = "advice.json"
_ADVISOR = "advisor"


def save_network(folder: Path, network: Network, shape: Shape) -> None:
    _save(folder, network, shape)
    if isinstance(network, AdvisedNetwork):
        write_json(folder / _ADVICE, network.settings)
        network.advisor.save(folder / _ADVISOR)


def load_network(store: StageStore, kind: Kind, stages: Mapping[str, str]) -> Network:
    folder = store.open(stages["network"])
    if kind == "advised":
        return _load_advised(folder, LanguageModel.load(store.open(stages["language_model"])))
    return load_unadvised(folder)


def load_shape(folder: Path) -> Shape:
    return Shape(**read_json(folder / _SHAPE))


def load_unadvised(folder: Path) -> UnadvisedNetwork:
    network = UnadvisedNetwork(RnnSearch(load_shape(folder)))
    network.load_state_dict(load_file(folder / _WEIGHTS))
    return network


def save_context_network(folder: Path, network: ContextNetwork) -> None:
    _save(folder, network, network.shape)


def load_context_network(folder: Path) -> ContextNetwork:
    shape = read_json(folder / _SHAPE)
    shape["settings"] = ContextSettings(**shape["settings"])
    network = ContextNetwork(ContextShape(**shape))
    network.load_state_dict(load_file(folder / _WEIGHTS))
    return network


def _save(folder: Path, network: nn.Module, shape: Shape | ContextShape) -> None:
    write_json(folder / _SHAPE, shape)
    # `save_file` would make a file that only its owner can read.
    (folder / _WEIGHTS).write_bytes(save(network.state_dict()))


def _load_advised(folder: Path, language_model: LanguageModel) -> AdvisedNetwork:
    shape = load_shape(folder)
    advisor = Advisor.load(folder / _ADVISOR, language_model, shape.target_size)
    settings = AdviceSettings(**read_json(folder / _ADVICE))
    network = AdvisedNetwork(RnnSearch(shape), advisor, settings)
    network.load_state_dict(load_file(folder / _WEIGHTS))
    return network
