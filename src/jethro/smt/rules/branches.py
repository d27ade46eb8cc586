"""The rules of one range of sources, scored as a branch of the trie, and joining such branches."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jethro.arrays import (
    ArrayRecord,
    Floats,
    Ids,
    Offsets,
    offsets_of,
    sort_with_places,
    take_records,
)
from jethro.corpus.encoded import Sentences
from jethro.smt.rules.piles import Piece, Ranges, Records, gather
from jethro.smt.rules.sides import Sides
from jethro.smt.rules.smoothing import Census
from jethro.smt.rules.table import DIRECT, INVERSE, MAX_PHRASE_WORDS, check_size
from jethro.smt.rules.trie import build_trie
from jethro.spilling import RecordWriter, new_folder


@dataclass(frozen=True, eq=False)
class _Nodes(ArrayRecord):
    node_words: Ids
    first_child: Ids
    first_rule: Ids
    source_counts: Ids


@dataclass(frozen=True, eq=False)
class _Rules(ArrayRecord):
    rule_targets: Ids
    rule_alignments: Ids
    counts: Ids
    translation_scores: Floats
    extra_scores: Floats
    reordering_scores: Floats


class Branch(NamedTuple):
    folder: Path
    # Its nodes of each depth, without those on the path that it shares with the branch before.
    starts: Offsets
    ends: Offsets


@dataclass(frozen=True, eq=False)
class Scorer:
    record: np.dtype[np.void]
    census: Census
    source_ranges: Ranges
    spill: Path

    def __call__(self, shard: tuple[int, Sequence[Piece]]) -> Branch:
        index, pieces = shard
        records, [sources] = gather(pieces, self.record)
        # With the end of the range before, the shared path is the first node of each depth.
        shared = self.source_ranges.ends[index - 1] if index else np.zeros(0, np.int32)
        sources = Sentences.joined([sources, Sentences.of([shared])])
        trie, nodes = build_trie(sources.ids, Sides.of_phrases(sources))
        # A source's rules arrive in the order of their targets.
        nodes, order = sort_with_places(nodes[:-1])
        records, folder = take_records(records, order), new_folder(self.spill)
        source_counts = np.bincount(nodes, records["count"], len(trie.words)).astype(np.int32)
        _Nodes(trie.words, trie.first_child, trie.first_rules(nodes), source_counts).save(folder)
        self._scored(records, nodes).save(folder)

        levels = [0]
        for _ in range(MAX_PHRASE_WORDS + 2):
            levels.append(int(trie.first_child[levels[-1]]))
        is_shared = (np.arange(len(levels) - 1) <= len(shared)) & (index > 0)
        return Branch(folder, np.array(levels[:-1]) + is_shared, np.array(levels[1:]))

    def _scored(self, records: Records, nodes: Ids) -> _Rules:
        """A rule's fractional count loses the same share to smoothing as its whole count would."""
        counts, shares = records["count"].copy(), records["share"]
        smoothed = self.census.smoothed(counts, np.bincount(nodes)[nodes], records["target_rules"])
        smoothed *= shares
        smoothed /= counts
        scores = np.empty((len(records), 4), dtype=np.float32)
        scores[:, INVERSE] = np.log(smoothed / records["target_share"])
        scores[:, DIRECT] = np.log(smoothed / np.bincount(nodes, shares)[nodes])
        scores[:, 1::2] = records["lexical"]
        extra, reordering = (records[name].astype(np.float32) for name in ("extra", "reordering"))
        targets, alignments = (records[name].copy() for name in ("number", "alignment"))
        return _Rules(targets, alignments, counts, scores, extra, reordering)


def join(branches: Sequence[Branch], table: RecordWriter) -> None:
    """A table's nodes come by depth, and those of one depth by branch."""
    sizes = np.stack([branch.ends - branch.starts for branch in branches], axis=1)
    places = offsets_of(sizes.ravel())
    check_size(int(places[-1]))
    first_nodes = places[:-1].reshape(sizes.shape)
    for depth, index in np.argwhere(sizes).tolist():
        folder, starts, ends = branches[index]
        nodes, rules, own = (
            _Nodes.load(folder),
            _Rules.load(folder),
            slice(starts[depth], ends[depth]),
        )
        first, last = nodes.first_rule[[own.start, own.stop]].tolist()
        table.add(
            node_words=nodes.node_words[own],
            first_child=nodes.first_child[own]
            + int(first_nodes[depth + 1, index] - starts[depth + 1]),
            first_rule=nodes.first_rule[own] + (table.rows("counts") - first),
            source_counts=nodes.source_counts[own],
        )
        table.add(**{field.name: getattr(rules, field.name)[first:last] for field in fields(rules)})
    table.add(first_child=places[-1:], first_rule=np.array([table.rows("counts")]))
