"""Writing a model's statistical system as a folder that Moses runs."""

import logging
import re
from pathlib import Path

from jethro.corpus.prepared import SOURCE_VOCABULARY, TARGET_VOCABULARY
from jethro.errors import InputError
from jethro.files import replacing, replacing_bytes
from jethro.smt.formats.arpa import write_arpa
from jethro.smt.formats.escaping import escape_for_moses
from jethro.smt.lm.model import LanguageModel
from jethro.smt.moses.features import REORDERING
from jethro.smt.moses.glue import GLUE_GRAMMAR
from jethro.smt.moses.system import MosesSystem, write_system
from jethro.smt.moses.table_writing import write_tables
from jethro.smt.rules.table import RuleTable
from jethro.text.vocabulary import Vocabulary
from jethro.training.manifest import SystemRecord
from jethro.training.smt_files import TABLE, load_named_weights, search_settings
from jethro.training.store import StageStore

log = logging.getLogger(__name__)

_INI = "moses.ini"
_TABLES = {"phrase": "phrase-table.gz", "hiero": "rule-table.gz"}
_REORDERING, _GLUE, _ARPA = "reordering-table.gz", "glue-grammar", "lm.arpa.gz"


def export_system(store: StageStore, record: SystemRecord, folder: Path) -> Path:
    """Returns the path of the `moses.ini`, which is written last."""
    if folder.exists() and _holds_files(folder):
        raise InputError(f"{folder} is not empty. Choose a new folder.")
    stages = {role: store.open(record.stages[role]) for role in record.stages}
    table = RuleTable.load(stages["rules"] / TABLE)
    language_model = LanguageModel.load(stages["language_model"])
    source_words = _spellings(stages["corpus"] / SOURCE_VOCABULARY)
    target_words = _spellings(stages["language_model"] / TARGET_VOCABULARY)

    folder.mkdir(parents=True, exist_ok=True)
    is_hierarchical = record.kind == "hiero"
    with (
        replacing_bytes(folder / _TABLES[record.kind]) as rules,
        replacing_bytes(folder / (_GLUE if is_hierarchical else _REORDERING)) as second,
        replacing_bytes(folder / _ARPA) as arpa,
    ):
        write_tables(
            table, (source_words, target_words), rules, None if is_hierarchical else second
        )
        if is_hierarchical:
            second.write(GLUE_GRAMMAR.encode())
        write_arpa(language_model, target_words, arpa)

    home = _as_moses_can_name(folder)
    system = MosesSystem(
        phrase_table=home / _TABLES[record.kind],
        table_scores=table.translation_scores.shape[1] + table.extra_scores.shape[1],
        reordering_table=None if is_hierarchical else home / _REORDERING,
        glue_grammar=home / _GLUE if is_hierarchical else None,
        orientations=list(range(len(REORDERING))),
        language_model=home / _ARPA,
        lm_order=language_model.order,
        weights=load_named_weights(stages["tuning"]),
        search=search_settings(record),
    )
    with replacing(folder / _INI) as file:
        file.write(write_system(system))
    return folder / _INI


def _holds_files(folder: Path) -> bool:
    return not folder.is_dir() or any(folder.glob("[!.]*"))


def _spellings(vocabulary: Path) -> list[str]:
    return [escape_for_moses(word) for word in Vocabulary.load(vocabulary).words]


def _as_moses_can_name(folder: Path) -> Path:
    """Moses reads a relative path from where it is run, so an absolute one is better."""
    if re.search(r"[\s#=]", str(folder.absolute())):
        log.warning("A moses.ini cannot name this folder, so run Moses from inside it.")
        return Path()
    return folder.absolute()
