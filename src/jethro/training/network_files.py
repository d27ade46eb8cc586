"""The files of a network's stage."""

from pathlib import Path

from safetensors.torch import load_file, save
from torch import nn

from jethro.advice.advisor import Advisor
from jethro.advice.network import AdvisedNetwork
from jethro.advice.settings import AdviceSettings
from jethro.advice.spelling import Speller
from jethro.context.network import ContextNetwork
from jethro.context.settings import ContextSettings, ContextShape
from jethro.corpus.numbering import Numbering
from jethro.neural.int8 import has_int8
from jethro.neural.interface import Backbone, Network
from jethro.neural.rnnsearch import RnnSearch
from jethro.neural.settings import BeamSettings, Shape, TransformerShape
from jethro.neural.subwords import Subwords
from jethro.neural.transformer import Transformer
from jethro.neural.unadvised import UnadvisedNetwork
from jethro.neural.units import Pieces, Units, WholeWords
from jethro.neural.writer import Writer
from jethro.smt.lm.model import LanguageModel
from jethro.training.manifest import SystemRecord
from jethro.training.store import StageStore, read_json, write_json

# A Transformer's shape has a name of its own, by which it is known.
_SHAPE, _TRANSFORMER_SHAPE = "shape.json", "transformer.json"
_WEIGHTS = "weights.safetensors"
_ADVICE = "advice.json"
_ADVISOR = "advisor"


def save_network(folder: Path, network: Network, units: Units) -> None:
    _save(folder, network, network.backbone.shape)
    if isinstance(units, Pieces):
        units.subwords.save(folder)
    if isinstance(network, AdvisedNetwork):
        write_json(folder / _ADVICE, network.settings)
        network.advisor.save(folder / _ADVISOR)


def load_writer(
    store: StageStore, system: SystemRecord, numbering: Numbering, device: str
) -> Writer:
    network, units = load_network(store, system, numbering)
    settings = BeamSettings(**system.search)
    if device == "cpu":
        network.freeze(int8=settings.int8 and has_int8())
    return Writer(network.to(device), units, settings)


def load_network(
    store: StageStore, system: SystemRecord, numbering: Numbering
) -> tuple[Network, Units]:
    folder = store.open(system.stages["network"])
    backbone, units = _untrained_backbone(folder, numbering)
    network: Network = UnadvisedNetwork(backbone)
    if system.kind == "advised":
        language_model = LanguageModel.load(store.open(system.stages["language_model"]))
        advisor = Advisor.load(folder / _ADVISOR, language_model, known_words(backbone, units))
        settings = AdviceSettings(**read_json(folder / _ADVICE))
        network = AdvisedNetwork(backbone, advisor, settings, speller_of(units))
    network.load_state_dict(load_file(folder / _WEIGHTS))
    return network, units


def known_words(backbone: Backbone, units: Units) -> int:
    """How many of the vocabulary's ids the network can write."""
    if isinstance(units, Pieces):
        return len(units.numbering.target_vocabulary)
    return backbone.target_size


def speller_of(units: Units) -> Speller | None:
    if isinstance(units, Pieces):
        return Speller(units.subwords, units.numbering.target_vocabulary)
    return None


def save_context_network(folder: Path, network: ContextNetwork) -> None:
    _save(folder, network, network.shape)


def load_context_network(folder: Path) -> ContextNetwork:
    shape = read_json(folder / _SHAPE)
    shape["settings"] = ContextSettings(**shape["settings"])
    network = ContextNetwork(ContextShape(**shape))
    network.load_state_dict(load_file(folder / _WEIGHTS))
    return network


def _save(folder: Path, network: nn.Module, shape: Shape | TransformerShape | ContextShape) -> None:
    write_json(
        folder / (_TRANSFORMER_SHAPE if isinstance(shape, TransformerShape) else _SHAPE), shape
    )
    # `save_file` would make a file that only its owner can read.
    (folder / _WEIGHTS).write_bytes(save(network.state_dict()))


def _untrained_backbone(folder: Path, numbering: Numbering) -> tuple[Backbone, Units]:
    if not (folder / _TRANSFORMER_SHAPE).exists():
        return RnnSearch(Shape(**read_json(folder / _SHAPE))), WholeWords(numbering)
    shape, subwords = (
        TransformerShape(**read_json(folder / _TRANSFORMER_SHAPE)),
        Subwords.load(folder),
    )
    return Transformer(shape, subwords.ends_word), Pieces(numbering, subwords, shape.is_mirrored)
