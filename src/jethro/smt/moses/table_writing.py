"""Writing a rule table as Moses' text tables."""

from collections.abc import Sequence
from typing import BinaryIO

import numpy as np

from jethro.arrays import Ids, offsets_of
from jethro.corpus.encoded import Sentences
from jethro.smt.formats.links import spell_links
from jethro.smt.formats.writing import Column, in_chunks, lines_of
from jethro.smt.moses.gaps import GAP, HEAD, link_gaps
from jethro.smt.rules.table import RuleTable
from jethro.smt.rules.trie import ROOT
from jethro.text.vocabulary import BOS, EOS, FIRST_WORD

_SEPARATOR = " ||| "
_GAP_ID, _HEAD_ID = BOS, EOS


def write_tables(
    table: RuleTable,
    spellings: tuple[Sequence[str], Sequence[str]],
    rule_table: BinaryIO,
    reordering_table: BinaryIO | None,
) -> None:
    """`spellings` are those of the source and target ids from `FIRST_WORD` on, already escaped.

    Without a reordering table, the rules are hierarchical.
    """
    # Ids that no text maps to spell a gap and a rule's head.
    specials = [{_GAP_ID: GAP, _HEAD_ID: HEAD}.get(word, "") for word in range(FIRST_WORD)]
    source_words, target_words = (Column.of_texts([*specials, *words]) for words in spellings)
    parents = table.node_parents()
    for rules in in_chunks(np.arange(len(table))):
        nodes, links = table.nodes_of(rules), table.alignments(rules)
        source, target = _paths(nodes, parents, table.node_words), table.targets(rules)
        if reordering_table is None:
            links = link_gaps(source, target, links)
            source, target = _as_rule(source), _as_rule(target)
        pair = [source_words.spell(source), target_words.spell(target)]
        scores = np.hstack([table.translation_scores[rules], table.extra_scores[rules]])
        of_target = table.target_counts[table.rule_targets[rules]]
        counts = np.stack([of_target, table.source_counts[nodes], table.counts[rules]], axis=1)
        details = [Column.of_numbers(np.exp(scores)), spell_links(links), Column.of_numbers(counts)]
        rule_table.write(lines_of(pair + details, _SEPARATOR))
        if reordering_table:
            orientations = Column.of_numbers(np.exp(table.reordering_scores[rules]))
            reordering_table.write(lines_of([*pair, orientations], _SEPARATOR))


def _as_rule(side: Sentences) -> Sentences:
    symbols = np.insert(np.where(side.ids < 0, _GAP_ID, side.ids), side.offsets[1:], _HEAD_ID)
    return Sentences(symbols, offsets_of(side.lengths + 1))


def _paths(nodes: Ids, parents: Ids, words: Ids) -> Sentences:
    """The phrase of each node of the trie."""
    upwards = []
    while nodes.any():
        upwards.append(nodes)
        nodes = parents[nodes]
    paths = np.stack(upwards[::-1], axis=1)
    on_path = paths != ROOT
    return Sentences(words[paths[on_path]], offsets_of(on_path.sum(axis=1)))
