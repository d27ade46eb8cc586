"""Building the rule table of a linked corpus: extract, count, score."""

import numpy as np

from jethro.arrays import Flags, Floats, Ids, pair_keys
from jethro.corpus.encoded import ParallelCorpus
from jethro.smt.alignment.links import Links
from jethro.smt.rules.extraction import NO_WORDS, Occurrences, extract
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.settings import GrammarSettings, RuleSettings
from jethro.smt.rules.sides import Sides
from jethro.smt.rules.smoothing import PairCounts, orientation_scores
from jethro.smt.rules.table import RuleTable
from jethro.smt.rules.trie import number_phrases


def build_table(
    corpus: ParallelCorpus,
    links: Links,
    lexicon: Lexicon,
    settings: RuleSettings | GrammarSettings,
    threads: int,
    may_vanish: Flags = NO_WORDS,
) -> RuleTable:
    """Every rule of the corpus, unpruned. `lexicon` is counted from the same links."""
    found = extract(corpus, links, settings, threads, may_vanish)
    trie, target_phrases, sources, targets = number_phrases(
        corpus.source.ids, found.source, corpus.target.ids, found.target, threads
    )
    pairs, rules = _count_pairs(sources, targets, len(trie.words))
    examples = _typical_occurrences(rules, found.alignments, len(pairs.counts))
    source, target = found.source.select(examples), found.target.select(examples)
    if isinstance(settings, GrammarSettings):
        fractional_counts = np.bincount(rules, found.shares, minlength=len(examples))
        extra_scores = np.stack([target.sizes == 0, target.have_gaps], axis=1, dtype=np.float32)
        reordering_scores = np.empty((len(examples), 0), dtype=np.float32)
    else:
        fractional_counts = None
        extra_scores = np.empty((len(examples), 0), dtype=np.float32)
        reordering_scores = _reordering_scores(found, rules, pairs, settings.reordering_smoothing)
    inner_links, link_offsets, alignments = (
        found.links,
        found.link_offsets,
        found.alignments[examples],
    )
    del found, rules, sources, targets, examples  # They are most of the memory in use.

    inverse, direct = pairs.log_probabilities(slice(None), fractional_counts)
    lexical_inverse, lexical_direct = map(
        Sides.sums, (source, target), lexicon.word_weights(corpus, links)
    )
    return RuleTable(
        node_words=trie.words,
        first_child=trie.first_child,
        first_rule=trie.first_rules(pairs.sources),
        source_counts=pairs.source_counts,
        rule_targets=pairs.targets,
        rule_alignments=alignments,
        counts=pairs.counts,
        translation_scores=np.stack([inverse, lexical_inverse, direct, lexical_direct], axis=1),
        extra_scores=extra_scores,
        reordering_scores=reordering_scores,
        target_words=target_phrases.ids,
        target_offsets=target_phrases.offsets,
        target_counts=pairs.target_counts,
        links=inner_links,
        link_offsets=link_offsets,
    )


def _stable_order(ids: Ids) -> Ids:
    """Sorting ids together with their places is several times faster than `argsort`."""
    keys = pair_keys(ids, np.arange(len(ids), dtype=np.int32))
    keys.sort()
    return keys.astype(np.int32)


def _count_pairs(sources: Ids, targets: Ids, nodes: int) -> tuple[PairCounts, Ids]:
    """The distinct pairs, which become the rules, and the rule of each occurrence."""
    order = _stable_order(targets)
    order = order[_stable_order(sources[order])]
    sorted_sources, sorted_targets = sources[order], targets[order]
    is_first = np.ones(len(order), dtype=bool)
    is_first[1:] = (np.diff(sorted_sources) != 0) | (np.diff(sorted_targets) != 0)
    rules = np.empty(len(order), dtype=np.int32)
    rules[order] = np.cumsum(is_first, dtype=np.int32) - 1
    pairs = PairCounts(
        sources=sorted_sources[is_first],
        targets=sorted_targets[is_first],
        counts=np.diff(np.flatnonzero(is_first), append=len(order)).astype(np.int32),
        source_counts=np.bincount(sources, minlength=nodes).astype(np.int32),
        target_counts=np.bincount(targets).astype(np.int32),
    )
    return pairs, rules


def _typical_occurrences(rules: Ids, alignments: Ids, size: int) -> Ids:
    """For each rule, an occurrence with its most frequent inner alignment.

    Of equally frequent alignments, the one that came first in the corpus, in any rule, wins.
    """
    examples = np.empty(size, dtype=np.int32)
    examples[rules] = np.arange(len(rules), dtype=np.int32)
    # Nearly every rule has one alignment, and any of its occurrences will do.
    is_mixed = np.zeros(size, dtype=bool)
    is_mixed[rules[alignments != alignments[examples][rules]]] = True
    mixed = np.flatnonzero(is_mixed[rules])
    keys = pair_keys(rules[mixed], alignments[mixed])
    variants, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    ranking = np.lexsort((-counts, variants >> 32))
    chosen = mixed[firsts[ranking[np.diff(variants >> 32, prepend=-1) > 0]]]
    examples[rules[chosen]] = chosen
    return examples


def _reordering_scores(
    found: Occurrences, rules: Ids, pairs: PairCounts, smoothing: float
) -> Floats:
    sides = (found.previous, found.next)
    return np.hstack([orientation_scores(rules, side, pairs.counts, smoothing) for side in sides])
