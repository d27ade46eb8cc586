"""Numbering phrases by sorting them into a trie, one level at a time."""

from dataclasses import dataclass

import numpy as np

from jethro.arrays import Ids, offsets_of
from jethro.smt.rules.extraction import Spans

ROOT = 0
_NO_WORD = -1


@dataclass(frozen=True, eq=False)
class Trie:
    """Nodes are numbered shortest phrase first, then by their words' ids."""

    words: Ids  # [nodes]
    first_child: Ids  # [nodes + 1]


def build_trie(words: Ids, phrases: Spans) -> tuple[Trie, Ids]:
    """The trie of these spans of `words`, and the node of each span.

    Spans that start together share a path, so each level sorts starts, which are far fewer.
    """
    depths = np.zeros(len(words), dtype=np.uint8)
    np.maximum.at(depths, phrases.starts, phrases.lengths)
    deepest = int(depths.max(initial=0))
    width = int(words.max(initial=0)) + 1

    # The node reached from each start, by depth.
    paths = np.full((deepest + 1, len(words)), ROOT, dtype=np.int32)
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
