"""Numbering the sides of rules by sorting them into a trie."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jethro import _native
from jethro.arrays import Ids, offsets_of
from jethro.corpus.encoded import Sentences
from jethro.smt.rules.sides import Sides

ROOT = 0


@dataclass(frozen=True, eq=False)
class Trie:
    """Nodes are numbered shortest phrase first, then by their symbols."""

    words: Ids  # [nodes]
    first_child: Ids  # [nodes + 1]

    def first_rules(self, rule_nodes: Ids) -> Ids:
        """Where each node's rules start, given the node of each of the sorted rules."""
        return offsets_of(np.bincount(rule_nodes, minlength=len(self.words))).astype(np.int32)


class NumberedPairs(NamedTuple):
    """Phrase pairs, by their source's node in a trie and their row of the target phrases."""

    trie: Trie
    target_phrases: Sentences
    sources: Ids
    targets: Ids


def number_phrases(
    source_words: Ids, sources: Sides, target_words: Ids, targets: Sides, threads: int
) -> NumberedPairs:
    with ThreadPoolExecutor(threads) as pool:
        numbered_targets = pool.submit(_number_distinct, target_words, targets)
        trie, nodes = pool.submit(build_trie, source_words, sources).result()
        phrases, rows = numbered_targets.result()
    return NumberedPairs(trie, phrases, nodes, rows)


def build_trie(words: Ids, sides: Sides) -> tuple[Trie, Ids]:
    """With the node of each side."""
    symbols, first_child, nodes = _native.build_trie(words, sides.data)
    return Trie(symbols, first_child), nodes


def _number_distinct(words: Ids, sides: Sides) -> tuple[Sentences, Ids]:
    """Of a trie, only the nodes that are whole phrases are kept."""
    _, nodes = build_trie(words, sides)
    examples = np.full(nodes.max(initial=0) + 1, -1, dtype=np.int32)
    examples[nodes] = np.arange(len(nodes), dtype=np.int32)
    is_phrase = examples >= 0
    rows = (np.cumsum(is_phrase, dtype=np.int32) - 1)[nodes]
    return sides.select(examples[is_phrase]).symbols(words), rows
