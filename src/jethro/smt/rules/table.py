"""The rule table, as flat arrays that load by memory map."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import ArrayRecord, Floats, Ids, Offsets, gather_rows, rows_at
from jethro.corpus.encoded import Sentences
from jethro.errors import InputError
from jethro.smt.alignment.links import Links

# Moses' own limit for a source phrase.
MAX_PHRASE_WORDS = 20
# The columns of log p(f|e) and log p(e|f) among the translation scores.
INVERSE, DIRECT = 0, 2
_MAX_SIZE = 2**31 - 1


def check_size(rules_or_nodes: int) -> None:
    if rules_or_nodes > _MAX_SIZE:
        raise InputError(
            f"A table holds at most {_MAX_SIZE:,} rules and as many source phrases. "
            "Train on fewer pairs, or set a lower max_length for the rules."
        )


@dataclass(frozen=True, eq=False)
class RuleTable(ArrayRecord):
    """A trie of source phrases, whose nodes hold rules.

    Nodes and target phrases are both numbered shortest first, then by their symbols, which are
    words and `sides.GAPS`. So the root is node 0, and a node's children are a sorted range. Rules
    are sorted by node, then by target phrase. Rules share their target phrases and their inner
    alignments. Counts are of occurrences, even where the scores come from fractional ones.
    """

    node_words: Ids  # [nodes] the last symbol of the node's phrase
    first_child: Ids  # [nodes + 1]
    first_rule: Ids  # [nodes + 1]
    source_counts: Ids  # [nodes] c(f)

    rule_targets: Ids  # [rules] a target phrase
    rule_alignments: Ids  # [rules] the inner alignment that the rule most often had
    counts: Ids  # [rules] c(f, e)
    translation_scores: Floats  # [rules, 4] logs of p(f|e), lex(f|e), p(e|f), lex(e|f)
    extra_scores: Floats  # [rules, any number] each a feature of its own
    reordering_scores: Floats  # [rules, 6] logs: previous m, s, d, next m, s, d; or [rules, 0]

    target_words: Ids
    target_offsets: Offsets  # [target phrases + 1]
    target_counts: Ids  # [target phrases] c(e)

    links: NDArray[np.uint8]  # [links, 2] linked words, by their places among a rule's symbols
    link_offsets: Offsets  # [alignments + 1]

    def __len__(self) -> int:
        return len(self.rule_targets)

    @cached_property
    def native(self) -> _native.RuleTable:
        return _native.RuleTable(
            self.node_words,
            self.first_child,
            self.first_rule,
            self.rule_targets,
            self.rule_alignments,
            self.translation_scores,
            self.extra_scores,
            self.reordering_scores,
            self.target_words,
            self.target_offsets,
            self.links,
            self.link_offsets,
        )

    def find(self, source: Sequence[int] | Ids) -> range:
        """The rules whose source side is exactly these words."""
        return range(*self.native.find(np.asarray(source, dtype=np.int32)))

    def target(self, rule: int) -> Ids:
        phrase = self.rule_targets[rule]
        return self.target_words[self.target_offsets[phrase] : self.target_offsets[phrase + 1]]

    def targets(self, rules: NDArray[np.integer]) -> Sentences:
        return Sentences(self.target_words, self.target_offsets).select(self.rule_targets[rules])

    def alignments(self, rules: NDArray[np.integer]) -> Links:
        positions, offsets = gather_rows(self.link_offsets, self.rule_alignments[rules])
        return Links(self.links[positions].astype(np.int16), offsets)

    def rule_sources(self) -> Ids:
        """The node of each rule."""
        nodes = np.arange(len(self.node_words), dtype=np.int32)
        return np.repeat(nodes, np.diff(self.first_rule))

    def nodes_of(self, rules: NDArray[np.integer]) -> Ids:
        return rows_at(self.first_rule, rules).astype(np.int32)

    def first_node_longer_than(self, symbols: int) -> int:
        node = 0
        for _ in range(min(symbols, MAX_PHRASE_WORDS) + 1):
            node = int(self.first_child[node])
        return node

    def node_parents(self) -> Ids:
        """The root is its own parent."""
        nodes = np.arange(len(self.node_words), dtype=np.int32)
        if (self.first_child[:-1] <= nodes).any() or self.first_child[0] != 1:
            raise _native.InconsistentData  # A walk up to the root might never end.
        return np.insert(np.repeat(nodes, np.diff(self.first_child)), 0, 0)
