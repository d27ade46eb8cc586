"""Building the rule table of a linked corpus: extract, count, score."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from jethro.arrays import Floats, Ids, Offsets, pair_keys
from jethro.corpus.encoded import ParallelCorpus
from jethro.settings import PositiveFloat, Section
from jethro.smt.alignment.links import Links
from jethro.smt.rules.extraction import Occurrences, extract
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.smoothing import PairCounts, orientation_scores
from jethro.smt.rules.table import MAX_PHRASE_WORDS, RuleTable
from jethro.smt.rules.trie import number_phrases


@dataclass(frozen=True)
class RuleSettings(Section):
    max_length: Annotated[int, Ge(1), Le(MAX_PHRASE_WORDS)] = 7  # words on either side of a rule
    reordering_smoothing: PositiveFloat = 0.5  # added to the count of every orientation


def build_table(
    corpus: ParallelCorpus, links: Links, lexicon: Lexicon, settings: RuleSettings, threads: int
) -> RuleTable:
    """Every phrase pair of the corpus, unpruned. `lexicon` is counted from the same links."""
    found = extract(corpus, links, settings.max_length, threads)
    trie, target_phrases, sources, targets = number_phrases(
        corpus.source.ids, found.source, corpus.target.ids, found.target, threads
    )
    pairs, rules = _count_pairs(sources, targets, len(trie.words))
    examples = _typical_occurrences(rules, found.alignments, len(pairs.counts))
    return RuleTable(
        node_words=trie.words,
        first_child=trie.first_child,
        first_rule=trie.first_rules(pairs.sources),
        source_counts=pairs.source_counts,
        rule_targets=pairs.targets,
        rule_alignments=found.alignments[examples],
        counts=pairs.counts,
        translation_scores=_translation_scores(corpus, links, lexicon, pairs, found, examples),
        extra_scores=np.empty((len(pairs.counts), 0), dtype=np.float32),
        reordering_scores=_reordering_scores(found, rules, pairs, settings.reordering_smoothing),
        target_words=target_phrases.ids,
        target_offsets=target_phrases.offsets,
        target_counts=pairs.target_counts,
        links=found.links,
        link_offsets=found.link_offsets,
    )


def _last_of_each(numbers: Ids | Offsets, size: int) -> Offsets:
    """Where each number below `size` last occurs."""
    last = np.zeros(size, dtype=np.int64)
    np.maximum.at(last, numbers, np.arange(len(numbers)))
    return last


def _count_pairs(sources: Ids, targets: Ids, nodes: int) -> tuple[PairCounts, Offsets]:
    """The distinct pairs, which become the rules, and the rule of each occurrence."""
    keys = pair_keys(sources, targets)
    distinct, rules, counts = np.unique(keys, return_inverse=True, return_counts=True)
    pairs = PairCounts(
        sources=(distinct >> 32).astype(np.int32),
        targets=(distinct & 0xFFFFFFFF).astype(np.int32),
        counts=counts.astype(np.int32),
        source_counts=np.bincount(sources, minlength=nodes).astype(np.int32),
        target_counts=np.bincount(targets).astype(np.int32),
    )
    return pairs, rules


def _typical_occurrences(rules: Offsets, alignments: Ids, size: int) -> Offsets:
    """For each rule, an occurrence with its most frequent inner alignment.

    Of equally frequent alignments, the one that came first in the corpus, in any rule, wins.
    """
    variants, counts = np.unique(rules << 32 | alignments, return_counts=True)
    merits = np.zeros(size, dtype=np.int64)
    np.maximum.at(merits, variants >> 32, (counts << 32) - (variants & 0xFFFFFFFF))
    best = (-merits & 0xFFFFFFFF).astype(np.int32)
    typical = np.flatnonzero(alignments == best[rules])
    return typical[_last_of_each(rules[typical], size)]


def _translation_scores(
    corpus: ParallelCorpus,
    links: Links,
    lexicon: Lexicon,
    pairs: PairCounts,
    found: Occurrences,
    examples: Offsets,
) -> Floats:
    inverse, direct = pairs.log_probabilities(slice(None))
    source_weights, target_weights = lexicon.word_weights(corpus, links)
    lexical_inverse = found.source.select(examples).sums(source_weights)
    lexical_direct = found.target.select(examples).sums(target_weights)
    return np.stack([inverse, lexical_inverse, direct, lexical_direct], axis=1, dtype=np.float32)


def _reordering_scores(
    found: Occurrences, rules: Offsets, pairs: PairCounts, smoothing: float
) -> Floats:
    sides = (found.previous, found.next)
    return np.hstack([orientation_scores(rules, side, pairs.counts, smoothing) for side in sides])
