"""Reading Moses' text tables, whose lines are `source ||| target ||| scores ||| links ||| …`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jethro.arrays import Floats, Ids, Offsets, find_keys, offsets_of, pair_keys, rows_of_values
from jethro.corpus.encoded import Sentences
from jethro.errors import InputError
from jethro.smt.alignment.links import Links
from jethro.smt.formats.escaping import unescape
from jethro.smt.formats.links import parse_links
from jethro.smt.formats.reading import Lines, adding_to, read_blocks
from jethro.smt.moses.features import REORDERING, TRANSLATION
from jethro.smt.moses.gaps import GAP, HEAD, number_gaps
from jethro.smt.moses.system import MosesSystem
from jethro.smt.rules.sides import GAPS
from jethro.smt.rules.table import MAX_PHRASE_WORDS, RuleTable
from jethro.smt.rules.trie import number_phrases
from jethro.text.vocabulary import Vocabulary

_SOURCE, _TARGET, _SCORES, _LINKS, _COUNTS = range(5)
_SEPARATOR = "|||"
_RESERVED = re.compile(r".*\|.*|\[.*\]")
# Moses' floor for the log of a score.
_LOWEST_LOG = -100


class _Pairs(NamedTuple):
    source: Sentences
    target: Sentences
    scores: Floats  # [pairs, scores], as logs


def read_tables(system: MosesSystem, source: Vocabulary, target: Vocabulary) -> RuleTable:
    """The words of the tables are added to the two vocabularies."""
    rules, links, counts = [], [], []
    is_hierarchical = system.glue_grammar is not None
    for block in _blocks(system.phrase_table, is_hierarchical):
        rules.append(pairs := block.pairs(source, target, system.table_scores))
        links.append(block.links(pairs))
        counts.append(block.counts())
    if not rules:
        raise InputError(f"{system.phrase_table} holds no phrase pair.")
    reordering = []
    for block in _blocks(system.reordering_table, False) if system.reordering_table else ():
        reordering.append(block.pairs(source, target, len(system.orientations)))

    # Numbered together, the pairs of one table can be found in the other.
    sources = Sentences.joined([each.source for each in rules + reordering])
    targets = Sentences.joined([each.target for each in rules + reordering])
    numbered = number_phrases(sources, targets)
    scores = np.concatenate([each.scores for each in rules])
    keys, reordering_keys = np.split(pair_keys(numbered.sources, numbered.targets), [len(scores)])
    order = np.argsort(keys, kind="stable")
    nodes, phrases = numbered.sources[order], numbered.targets[order]

    # A rule that the reordering table lacks costs nothing, as in Moses.
    width = 0 if is_hierarchical else len(REORDERING)
    reordering_scores = np.zeros((len(order), width), dtype=np.float32)
    if reordering:
        rows, found = _find(keys[order], reordering_keys)
        listed = np.concatenate([each.scores for each in reordering])
        reordering_scores[rows[:, None], system.orientations] = listed[found]

    scores = np.pad(scores[order], ((0, 0), (0, max(len(TRANSLATION) - system.table_scores, 0))))
    of_target, of_source, of_pair = np.concatenate(counts)[order].T
    inner = Links.joined(links)
    return RuleTable(
        node_words=numbered.trie.words,
        first_child=numbered.trie.first_child,
        first_rule=numbered.trie.first_rules(nodes),
        source_counts=_spread(of_source, nodes, len(numbered.trie.words)),
        rule_targets=phrases,
        rule_alignments=order.astype(np.int32),
        counts=of_pair.copy(),
        translation_scores=scores[:, : len(TRANSLATION)].copy(),
        extra_scores=scores[:, len(TRANSLATION) :].copy(),
        reordering_scores=reordering_scores,
        target_words=numbered.target_phrases.ids,
        target_offsets=numbered.target_phrases.offsets,
        target_counts=_spread(of_target, phrases, len(numbered.target_phrases)),
        links=inner.pairs.astype(np.uint8),
        link_offsets=inner.offsets,
    )


@dataclass(frozen=True, eq=False)
class _Block:
    lines: Lines
    # For each token but the separators: itself, the row of its line, and its field.
    tokens: Offsets
    rows: Offsets
    fields: Offsets
    is_hierarchical: bool

    def field(self, index: int) -> tuple[Offsets, Offsets]:
        """Its tokens, and how many of them each line has."""
        chosen = self.fields == index
        return self.tokens[chosen], np.bincount(self.rows[chosen], minlength=len(self.lines))

    def pairs(self, source: Vocabulary, target: Vocabulary, score_count: int) -> _Pairs:
        tokens, sizes = self.field(_SCORES)
        self.lines.refuse(
            sizes != score_count, f"expected source ||| target ||| and {score_count} scores"
        )
        scores = self.lines.floats(tokens)
        self.lines.refuse_tokens(tokens[(scores < 0) | np.isinf(scores)], "is no probability")
        with np.errstate(divide="ignore"):
            logs = np.maximum(np.log(scores), _LOWEST_LOG).astype(np.float32)
        phrases = self._phrases(_SOURCE, source), self._phrases(_TARGET, target)
        self.lines.refuse(phrases[0].lengths == 0, "the source phrase is empty")
        return _Pairs(*phrases, logs.reshape(-1, score_count))

    def links(self, pairs: _Pairs) -> Links:
        links = parse_links(self.lines, *self.field(_LINKS))
        outside = links.outside(pairs.source.lengths, pairs.target.lengths)
        self.lines.refuse(outside, "a link points outside its phrases")
        if self.is_hierarchical:
            return number_gaps(self.lines, pairs.source, pairs.target, links)
        return links

    def counts(self) -> Ids:
        """c(e), c(f) and c(f, e), or zeros where a line has not all three."""
        tokens, sizes = self.field(_COUNTS)
        counts = np.zeros((len(self.lines), 3), dtype=np.int32)
        whole = tokens[np.repeat(sizes == 3, sizes)].reshape(-1, 3)
        counts[sizes == 3] = self.lines.floats(whole).clip(0, np.iinfo(np.int32).max).round()
        return counts

    def _phrases(self, field: int, vocabulary: Vocabulary) -> Sentences:
        tokens, sizes = self.field(field)
        if self.is_hierarchical:
            tokens, sizes = self._without_heads(tokens, sizes), sizes - 1
        self.lines.refuse(sizes > MAX_PHRASE_WORDS, f"a phrase has over {MAX_PHRASE_WORDS} words")
        spellings, which = self.lines.distinct(tokens)
        is_gap = np.array([self.is_hierarchical and word == GAP for word in spellings], dtype=bool)
        reserved = np.array([bool(_RESERVED.fullmatch(word)) for word in spellings], dtype=bool)
        self.lines.refuse_tokens(
            tokens[(reserved & ~is_gap)[which]],
            "has factors or is a non-terminal that is not supported",
        )
        ids = np.full(len(spellings), GAPS[0], dtype=np.int32)
        ids[~is_gap] = adding_to(vocabulary)([*map(unescape, compress(spellings, ~is_gap))])
        return Sentences(ids[which], offsets_of(sizes))

    def _without_heads(self, tokens: Offsets, sizes: Offsets) -> Offsets:
        problem = f"both sides of a rule must end in {HEAD}"
        self.lines.refuse(sizes == 0, problem)
        lasts = np.cumsum(sizes) - 1
        spellings, which = self.lines.distinct(tokens[lasts])
        self.lines.refuse(np.array([word != HEAD for word in spellings])[which], problem)
        return np.delete(tokens, lasts)


def _blocks(path: Path, is_hierarchical: bool) -> Iterator[_Block]:
    for block in read_blocks(path):
        if not len(lines := block[block.sizes > 0]):
            continue
        tokens, rows = lines.tokens(), rows_of_values(lines.sizes)
        is_separator = lines.start_with(tokens, _SEPARATOR[0])
        spellings, which = lines.distinct(tokens[is_separator])
        is_separator[is_separator] = np.array([word == _SEPARATOR for word in spellings])[which]
        before = offsets_of(is_separator)
        fields = before[:-1] - before[offsets_of(lines.sizes)[:-1]][rows]
        kept = ~is_separator
        yield _Block(lines, tokens[kept], rows[kept], fields[kept], is_hierarchical)


def _find(sought: Offsets, keys: Offsets) -> tuple[Offsets, Offsets]:
    """Which of `sought` are among `keys`, and where. Of equal keys the last counts, as in Moses."""
    order = np.argsort(keys, kind="stable")
    found, places = find_keys(sought, keys[order])
    return found, order[places]


def _spread(values: Ids, places: Ids, size: int) -> Ids:
    spread = np.zeros(size, dtype=np.int32)
    spread[places] = values
    return spread
