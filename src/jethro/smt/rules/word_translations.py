"""The words that each source word may become: the candidates of SMT advice."""

from dataclasses import dataclass

import numpy as np

from jethro.arrays import ArrayRecord, Floats, Ids
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.smoothing import PairCounts
from jethro.smt.rules.table import RuleTable
from jethro.smt.rules.trie import ROOT


@dataclass(frozen=True, eq=False)
class WordTranslations(ArrayRecord):
    """Word pairs, sorted by source word and then by target word."""

    source: Ids
    target: Ids
    scores: Floats  # [pairs, 4] logs of p(f|e), lex(f|e), p(e|f), lex(e|f)


def word_translations(
    table: RuleTable, lexicon: Lexicon, without: tuple[RuleTable, Lexicon] | None = None
) -> WordTranslations:
    """The table's one-word rules, and the lexicon's entries for source words that have none.

    `without` is built from some of the same sentence pairs, with the same links and settings.
    The result is then exactly that of a table and a lexicon built from the other pairs.
    """
    pairs = PairCounts(
        table.rule_sources(),
        table.rule_targets,
        table.counts,
        table.source_counts,
        table.target_counts,
    )
    if without is not None:
        part, part_lexicon = without
        pairs = pairs.without(_locate(table, part), part.counts)
        lexicon = lexicon.without(part_lexicon)

    rules = one_word_rules(table)
    rules = rules[pairs.counts[rules] > 0]
    source = table.node_words[pairs.sources[rules]]
    target = table.target_words[table.target_offsets[pairs.targets[rules]]]

    # A one-word rule is a single link, so it has a lexicon entry, which is its lexical weight.
    entries = lexicon.locate(source, target)
    inverse, direct = np.log(lexicon.probabilities)
    scores = np.stack([inverse, inverse, direct, direct], axis=1, dtype=np.float32)
    scores[entries, 0], scores[entries, 2] = pairs.log_probabilities(rules)

    kept = ~np.isin(lexicon.source, source)
    kept[entries] = True
    return WordTranslations(lexicon.source[kept], lexicon.target[kept], scores[kept])


def one_word_rules(table: RuleTable) -> Ids:
    # The root holds no rule, so those of its children come first.
    end = table.first_rule[table.first_child[ROOT + 1]]
    phrases = table.rule_targets[:end]
    lengths = table.target_offsets[phrases + 1] - table.target_offsets[phrases]
    return np.flatnonzero(lengths == 1).astype(np.int32)


def _locate(table: RuleTable, part: RuleTable) -> Ids:
    rules = table.native.locate(part.native)
    if np.any(rules < 0) or np.any(table.counts[rules] < part.counts):
        raise ValueError("the table to subtract was not built from a part of the same corpus")
    return rules
