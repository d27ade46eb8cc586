"""Building the rule table of a linked corpus: extract, count, score."""

import numpy as np

from jethro.arrays import Flags, Floats, Ids, pair_keys
from jethro.corpus.encoded import ParallelCorpus
from jethro.smt.alignment.links import Links
from jethro.smt.rules.extraction import NO_WORDS, Occurrences, extract
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.settings import GrammarSettings, RuleSettings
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
    scores = np.empty((len(examples), 4), dtype=np.float32)
    source_weights, target_weights = lexicon.word_weights(corpus, links)
    scores[:, 1] = found.source.sums(source_weights)[examples]
    scores[:, 3] = found.target.sums(target_weights)[examples]
    no_scores = np.empty((len(examples), 0), dtype=np.float32)
    if isinstance(settings, GrammarSettings):
        fractional_counts = np.bincount(rules, found.shares, minlength=len(examples))
        extra_scores, reordering_scores = _grammar_scores(found, examples), no_scores
    else:
        fractional_counts, extra_scores = None, no_scores
        reordering_scores = _reordering_scores(found, rules, pairs, settings.reordering_smoothing)
    alignments, inner_links, link_offsets = (
        found.alignments[examples],
        found.links,
        found.link_offsets,
    )
    del found, rules, sources, targets, examples  # They are most of the memory in use.

    scores[:, 0], scores[:, 2] = pairs.log_probabilities(slice(None), fractional_counts)
    return RuleTable(
        node_words=trie.words,
        first_child=trie.first_child,
        first_rule=trie.first_rules(pairs.sources),
        source_counts=pairs.source_counts,
        rule_targets=pairs.targets,
        rule_alignments=alignments,
        counts=pairs.counts,
        translation_scores=scores,
        extra_scores=extra_scores,
        reordering_scores=reordering_scores,
        target_words=target_phrases.ids,
        target_offsets=target_phrases.offsets,
        target_counts=pairs.target_counts,
        links=inner_links,
        link_offsets=link_offsets,
    )


def _count_pairs(sources: Ids, targets: Ids, nodes: int) -> tuple[PairCounts, Ids]:
    """The distinct pairs, which become the rules, and the rule of each occurrence."""
    by_target, order = _sort_with_places(targets)
    sorted_sources, places = _sort_with_places(sources[order])
    sorted_targets, order = by_target[places], order[places]
    is_first = np.ones(len(order), dtype=bool)
    is_first[1:] = sorted_sources[1:] != sorted_sources[:-1]
    is_first[1:] |= sorted_targets[1:] != sorted_targets[:-1]
    firsts = np.flatnonzero(is_first)
    counts = np.diff(firsts, append=len(order)).astype(np.int32)
    rules = np.empty(len(order), dtype=np.int32)
    rules[order] = np.repeat(np.arange(len(firsts), dtype=np.int32), counts)
    pairs = PairCounts(
        sources=sorted_sources[firsts],
        targets=sorted_targets[firsts],
        counts=counts,
        source_counts=np.bincount(sorted_sources, minlength=nodes).astype(np.int32),
        target_counts=np.bincount(by_target).astype(np.int32),
    )
    return pairs, rules


def _sort_with_places(ids: Ids) -> tuple[Ids, Ids]:
    """The sorted ids and their stable order. One sort of both is much faster than `argsort`."""
    keys = pair_keys(ids, np.arange(len(ids), dtype=np.int32))
    keys.sort()
    order = keys.astype(np.int32)
    keys >>= 32
    return keys.astype(np.int32), order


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


def _grammar_scores(found: Occurrences, examples: Ids) -> Floats:
    """As `features.GRAMMAR_SCORES` names them."""
    flags = found.target.sizes == 0, found.target.have_gaps
    return np.stack([each[examples] for each in flags], axis=1, dtype=np.float32)


def _reordering_scores(
    found: Occurrences, rules: Ids, pairs: PairCounts, smoothing: float
) -> Floats:
    sides = (found.previous, found.next)
    return np.hstack([orientation_scores(rules, side, pairs.counts, smoothing) for side in sides])
