"""Putting a statistical system's decoder together from its stages."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from jethro.context.familiarity import Familiar, Unfamiliar
from jethro.corpus.prepared import SOURCE_CODEC, SOURCE_VOCABULARY, TARGET_CODEC, TARGET_VOCABULARY
from jethro.errors import SettingsError
from jethro.smt.decoder import Additions, Decoder
from jethro.smt.joint_model import JointModel
from jethro.smt.lm.model import LanguageModel
from jethro.smt.rules.table import RuleTable
from jethro.smt.stateless import Feature, Spellings
from jethro.text.codec import Codec
from jethro.text.vocabulary import Vocabulary
from jethro.training.manifest import SystemRecord
from jethro.training.smt_files import FAMILIAR, TABLE, load_weights, search_settings
from jethro.training.store import StageStore
from jethro.training.systems import CONTEXT_NETWORKS, JOINT_NETWORK

if TYPE_CHECKING:
    from jethro.context.confidence import Confidence


def load_decoder(
    store: StageStore, system: SystemRecord, supplied: Mapping[str, Feature], device: str
) -> Decoder:
    """The system need not be tuned yet. `supplied` holds the user's own features, by name."""
    return Decoder(
        RuleTable.load(store.open(system.stages["rules"], TABLE) / TABLE),
        LanguageModel.load(store.open(system.stages["language_model"])),
        search_settings(system),
        _additions(store, system, supplied, device) if system.features else None,
    )


def added_features(system: SystemRecord) -> list[str]:
    """Their names, in the order of their weights."""
    return _stateless_names(system) + [JOINT_NETWORK] * (JOINT_NETWORK in system.features)


def _stateless_names(system: SystemRecord) -> list[str]:
    context = [name for name in CONTEXT_NETWORKS if name in system.features]
    return [*context, *[Unfamiliar.name] * bool(context), *system.own_features]


def _confidence(store: StageStore, system: SystemRecord, name: str, device: str) -> "Confidence":
    from jethro.context.confidence import Confidence  # imports torch
    from jethro.training.network_files import load_context_network

    network = load_context_network(store.open(system.stages[name])).to(device)
    return Confidence(name, network, _familiar(store, system))


def _additions(
    store: StageStore, system: SystemRecord, supplied: Mapping[str, Feature], device: str
) -> Additions:
    def feature(name: str) -> Feature:
        if name in system.own_features:
            if name not in supplied:
                raise SettingsError(
                    f"This system was tuned with a Python feature named {name!r}. "
                    "Pass that feature to jethro.load(folder, features=[...])."
                )
            return supplied[name]
        if name == Unfamiliar.name:
            return Unfamiliar(_familiar(store, system))
        return _confidence(store, system, name, device)

    stateless = [*map(feature, _stateless_names(system))]
    joint_stage = system.stages.get(JOINT_NETWORK)
    return Additions(
        ranking=load_weights(store.open(system.stages["ranking"])),
        spellings=_spellings(store, system),
        stateless=stateless,
        joint=JointModel.load(store.open(joint_stage)) if joint_stage else None,
    )


def _familiar(store: StageStore, system: SystemRecord) -> Familiar:
    stage = store.open(system.stages["instances"], FAMILIAR)
    return Familiar.load(stage / FAMILIAR)


def _spellings(store: StageStore, system: SystemRecord) -> Spellings:
    files = (SOURCE_CODEC, SOURCE_VOCABULARY), (TARGET_CODEC, TARGET_VOCABULARY)
    stage = store.open(system.stages["corpus"], *files[0], *files[1])
    return Spellings(*(_speller(stage / codec, stage / words) for codec, words in files))


def _speller(codec_file: Path, vocabulary_file: Path) -> Callable[[int], str]:
    codec, vocabulary = Codec.load(codec_file), Vocabulary.load(vocabulary_file)
    return cache(lambda word: codec.plain(vocabulary.word(word)))
