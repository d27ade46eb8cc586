"""Building the rule table of a linked corpus: extract, count, score."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from jethro.arrays import Floats, Ids, Offsets, offsets_of
from jethro.corpus.encoded import ParallelCorpus
from jethro.settings import PositiveFloat, Section
from jethro.smt.alignment.links import Links
from jethro.smt.rules.extraction import Occurrences, extract
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.smoothing import PairCounts, orientation_scores
from jethro.smt.rules.table import RuleTable
from jethro.smt.rules.trie import build_trie


@dataclass(frozen=True)
class RuleSettings(Section):
    max_length: Annotated[int, Ge(1), Le(32)] = 7  # words on either side of a rule
    reordering_smoothing: PositiveFloat = 0.5  # added to the count of every orientation


def build_table(
    corpus: ParallelCorpus, links: Links, lexicon: Lexicon, settings: RuleSettings, threads: int
) -> RuleTable:
    """Every phrase pair of the corpus, unpruned. `lexicon` is counted from the same links."""
    found = extract(corpus, links, settings.max_length, threads)
    with ThreadPoolExecutor(threads) as pool:  # NumPy sorts without the GIL
        (trie, sources), (_, target_nodes) = pool.map(
            build_trie, (corpus.source.ids, corpus.target.ids), (found.source, found.target)
        )
    targets = _without_gaps(target_nodes)
    pairs, rules = _count_pairs(sources, targets, len(trie.words))
    examples = _typical_occurrences(rules, found.alignments, len(pairs.counts))

    spellings = found.target.select(_last_of_each(targets, len(pairs.target_counts)))
    target_words, target_offsets = spellings.gather(corpus.target.ids)
    rules_per_node = np.bincount(pairs.sources, minlength=len(trie.words))
    return RuleTable(
        node_words=trie.words,
        first_child=trie.first_child,
        first_rule=offsets_of(rules_per_node).astype(np.int32),
        source_counts=pairs.source_counts,
        rule_targets=pairs.targets,
        rule_alignments=found.alignments[examples],
        counts=pairs.counts,
        translation_scores=_translation_scores(corpus, links, lexicon, pairs, found, examples),
        reordering_scores=_reordering_scores(found, rules, pairs, settings.reordering_smoothing),
        target_words=target_words,
        target_offsets=target_offsets,
        target_counts=pairs.target_counts,
        links=found.links,
        link_offsets=found.link_offsets,
    )


def _without_gaps(numbers: Ids) -> Ids:
    """Renumber from 0, in the same order, leaving out the numbers that are not used."""
    return np.cumsum(np.bincount(numbers) > 0, dtype=np.int32)[numbers] - np.int32(1)


def _last_of_each(numbers: Ids | Offsets, size: int) -> Offsets:
    """Where each number below `size` last occurs."""
    last = np.zeros(size, dtype=np.int64)
    np.maximum.at(last, numbers, np.arange(len(numbers)))
    return last


def _count_pairs(sources: Ids, targets: Ids, nodes: int) -> tuple[PairCounts, Offsets]:
    """The distinct pairs, which become the rules, and the rule of each occurrence."""
    keys = sources.astype(np.int64) << 32 | targets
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
