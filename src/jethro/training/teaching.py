"""What teaching a model reads of its stages."""

import numpy as np

from jethro.arrays import Ids
from jethro.corpus.numbering import Numbering
from jethro.memory.taught import Taught
from jethro.memory.taught_rules import TaughtRules
from jethro.smt.lm.model import LanguageModel
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.table import RuleTable
from jethro.smt.rules.trie import ROOT
from jethro.spilling import count_ids
from jethro.training.corpus_files import load_training_text
from jethro.training.manifest import SystemRecord
from jethro.training.smt_files import LEXICON, TABLE
from jethro.training.store import StageStore


def load_overlay(
    store: StageStore, system: SystemRecord, statistical: SystemRecord | None, numbering: Numbering
) -> Taught:
    """It is empty. `statistical` has the table whose counts the lessons add to, if any has."""
    table, lexicon, order = None, None, 1
    if statistical:
        rules = store.open(statistical.stages["rules"])
        table = RuleTable.load(rules / TABLE)
        lexicon = None if statistical.is_imported else Lexicon.load(rules / LEXICON)
        order = LanguageModel.load(store.open(statistical.stages["language_model"])).order
    size = len(numbering.source_vocabulary)
    if table is not None and system.is_imported:
        frequencies = _frequencies_in(table, size)
    else:
        text = load_training_text(store, system).source
        frequencies = count_ids(text.ids, size).astype(np.int32)
    return Taught(TaughtRules(table, lexicon), numbering.target_vocabulary, frequencies, order)


def _frequencies_in(table: RuleTable, vocabulary_size: int) -> Ids:
    """A table without counts has more rules for a commoner word."""
    nodes = np.arange(*table.first_child[ROOT : ROOT + 2])
    nodes = nodes[table.node_words[nodes] >= 0]
    frequencies = np.zeros(vocabulary_size, dtype=np.int32)
    counts = np.maximum(table.source_counts[nodes], np.diff(table.first_rule)[nodes])
    frequencies[table.node_words[nodes]] = counts
    return frequencies
