"""Writing a rule table as Moses' phrase table and reordering table."""

from collections.abc import Sequence
from typing import BinaryIO

import numpy as np

from jethro.arrays import Ids, offsets_of
from jethro.corpus.encoded import Sentences
from jethro.smt.alignment.links import Links
from jethro.smt.formats.links import spell_links
from jethro.smt.formats.writing import Column, in_chunks, lines_of
from jethro.smt.rules.table import RuleTable
from jethro.smt.rules.trie import ROOT
from jethro.text.vocabulary import FIRST_WORD

_SEPARATOR = " ||| "


def write_tables(
    table: RuleTable,
    spellings: tuple[Sequence[str], Sequence[str]],
    phrase_table: BinaryIO,
    reordering_table: BinaryIO,
) -> None:
    """`spellings` are those of the source and target ids from `FIRST_WORD` on, already escaped."""
    source_words, target_words = (Column.of_texts([""] * FIRST_WORD + [*s]) for s in spellings)
    targets = Sentences(table.target_words, table.target_offsets)
    inner_links = Links(table.links.astype(np.int16), table.link_offsets)
    sources, parents = table.rule_sources(), table.node_parents()
    for rules in in_chunks(np.arange(len(table))):
        nodes, phrases = sources[rules], table.rule_targets[rules]
        pair = [
            source_words.spell(_paths(nodes, parents, table.node_words)),
            target_words.spell(targets.select(phrases)),
        ]
        scores = np.hstack([table.translation_scores[rules], table.extra_scores[rules]])
        counts = [table.target_counts[phrases], table.source_counts[nodes], table.counts[rules]]
        details = [
            Column.of_numbers(np.exp(scores)),
            spell_links(inner_links.select(table.rule_alignments[rules])),
            Column.of_numbers(np.stack(counts, axis=1)),
        ]
        phrase_table.write(lines_of(pair + details, _SEPARATOR))
        orientations = Column.of_numbers(np.exp(table.reordering_scores[rules]))
        reordering_table.write(lines_of([*pair, orientations], _SEPARATOR))


def _paths(nodes: Ids, parents: Ids, words: Ids) -> Sentences:
    """The phrase of each node of the trie."""
    upwards = []
    while nodes.any():
        upwards.append(nodes)
        nodes = parents[nodes]
    paths = np.stack(upwards[::-1], axis=1)
    on_path = paths != ROOT
    return Sentences(words[paths[on_path]], offsets_of(on_path.sum(axis=1)))
