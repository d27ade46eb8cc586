"""Making a model folder of a Moses system."""

import hashlib
import logging
from dataclasses import asdict
from pathlib import Path

from jethro.corpus.prepared import SOURCE_CODEC, SOURCE_VOCABULARY, TARGET_CODEC, TARGET_VOCABULARY
from jethro.errors import InputError
from jethro.smt.decoder import MAX_SOURCE_WORDS
from jethro.smt.formats.arpa import read_arpa
from jethro.smt.moses.system import MosesSystem, read_system
from jethro.smt.moses.table_reading import read_tables
from jethro.text.codec import Codec
from jethro.text.vocabulary import Vocabulary
from jethro.training.manifest import SystemRecord
from jethro.training.smt_files import TABLE, TUNING
from jethro.training.store import stage_name, write_json
from jethro.training.systems import Kind
from jethro.training.workspace import Purpose, check_destination, open_workspace

log = logging.getLogger(__name__)


def import_system(
    ini: Path, folder: Path, *, source: str, target: str, replace: bool, threads: int
) -> None:
    check_destination(folder)
    system = read_system(ini)
    log.info("Reading %s and %s", system.phrase_table, system.language_model)
    source_words, target_words = Vocabulary(), Vocabulary()
    language_model = read_arpa(system.language_model, target_words, threads)
    if language_model.order > system.lm_order:
        raise InputError(
            f"{ini} cuts a language model of order {language_model.order} to order "
            f"{system.lm_order}, which Jethro does not support. Name a model of that order."
        )
    table = read_tables(system, source_words, target_words)

    def save_words(stage: Path) -> None:
        Codec(source, tokenized=True, is_target=False).save(stage / SOURCE_CODEC)
        Codec(target, tokenized=True, is_target=True).save(stage / TARGET_CODEC)
        source_words.save(stage / SOURCE_VOCABULARY)
        target_words.save(stage / TARGET_VOCABULARY)

    def save_language_model(stage: Path) -> None:
        language_model.save(stage)
        target_words.save(stage / TARGET_VOCABULARY)

    builders = {
        "corpus": save_words,
        "rules": lambda stage: table.save(stage / TABLE),
        "language_model": save_language_model,
        "tuning": lambda stage: write_json(stage / TUNING, {"weights": system.weights}),
    }
    inputs = source, target, _digests(ini, system)
    stages = {role: stage_name(role, *inputs) for role in builders}
    purpose = Purpose(source, target, True, stages["corpus"], systems=[], replace=replace)
    with open_workspace(folder, purpose) as workspace:
        for role, build in builders.items():
            workspace.stage(stages[role], build)
        kind: Kind = "hiero" if system.glue_grammar else "phrase"
        workspace.publish(kind, SystemRecord(kind, stages, asdict(system.search), MAX_SOURCE_WORDS))
    log.info("Imported %s rules into %s", f"{len(table):,}", folder)


def _digests(ini: Path, system: MosesSystem) -> list[str]:
    digests = []
    tables = system.phrase_table, system.reordering_table, system.glue_grammar
    for path in filter(None, [ini, *tables, system.language_model]):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digests
