"""Numbering phrases by sorting them into a trie, one level at a time."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jethro.arrays import Ids, offsets_of
from jethro.corpus.encoded import Sentences
from jethro.smt.rules.extraction import Spans

ROOT = 0
_NO_WORD = -1


@dataclass(frozen=True, eq=False)
class Trie:
    """Nodes are numbered shortest phrase first, then by their words' ids."""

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
    source_words: Ids, sources: Spans, target_words: Ids, targets: Spans, threads: int
) -> NumberedPairs:
    with ThreadPoolExecutor(threads) as pool:  # NumPy sorts without the GIL
        (trie, source_nodes), (_, target_nodes) = pool.map(
            build_trie, (source_words, target_words), (sources, targets)
        )
    # Of the target's trie, only the nodes that are whole phrases are kept.
    examples = np.full(target_nodes.max(initial=0) + 1, -1, dtype=np.int32)
    examples[target_nodes] = np.arange(len(target_nodes), dtype=np.int32)
    is_phrase = examples >= 0
    rows = (np.cumsum(is_phrase, dtype=np.int32) - 1)[target_nodes]
    phrases = Sentences(*targets.select(examples[is_phrase]).gather(target_words))
    return NumberedPairs(trie, phrases, source_nodes, rows)


def build_trie(words: Ids, phrases: Spans) -> tuple[Trie, Ids]:
    """The trie of these spans of `words`, and the node of each span.

    Spans that start together share a path, so each level sorts starts, which are far fewer.
    """
    depths = np.zeros(len(words) + 1, dtype=np.uint8)  # an empty span may start at the end
    np.maximum.at(depths, phrases.starts, phrases.lengths)
    deepest = int(depths.max(initial=0))
    width = int(words.max(initial=0)) + 1

    # The node reached from each start, by depth.
    paths = np.full((deepest + 1, len(depths)), ROOT, dtype=np.int32)
    levels = []  # a node is known by parent * width + word
    size = 1
    for depth in range(deepest):
        starts = np.flatnonzero(depths > depth)
        steps = paths[depth, starts].astype(np.int64) * width + words[starts + depth]
        level, ranks = np.unique(steps, return_inverse=True)
        paths[depth + 1, starts] = size + ranks
        levels.append(level)
        size += len(level)

    parents, last_words = np.divmod(np.concatenate([np.empty(0, np.int64), *levels]), width)
    trie = Trie(
        words=np.concatenate([[_NO_WORD], last_words]).astype(np.int32),
        first_child=(1 + offsets_of(np.bincount(parents, minlength=size))).astype(np.int32),
    )
    return trie, paths[phrases.lengths, phrases.starts]
