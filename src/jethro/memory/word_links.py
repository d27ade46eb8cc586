"""How often two words were linked, in training and in what was taught."""

from collections.abc import Callable, Iterator

import numpy as np

from jethro.arrays import Floats, Ids, Offsets, find_keys, pair_keys, rows_of_values
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.memory.index import LESSON, Index
from jethro.smt.alignment.links import Links
from jethro.smt.rules.lexicon import Doubles, Lexicon
from jethro.text.vocabulary import BOS, EOS

# How many training pairs a taught one counts as.
WEIGHT = 2.0
# In place of a word: any word, and the partner of a word that has no link.
_ANY, _NULL = BOS, EOS


class WordLinks:
    def __init__(self, lexicon: Lexicon | None) -> None:
        self._taught = Index(LESSON)
        self._trained_keys, self._trained_counts = _tallies(lexicon)

    def add(self, corpus: ParallelCorpus, links: Links, lessons: Ids) -> None:
        rows, at_source, at_target = _with_null_links(corpus, links)
        words = _words_at(corpus.source, at_source), _words_at(corpus.target, at_target)
        keys = np.concatenate([*_keys_with_totals(*words)])
        self._taught.add(keys, np.tile(lessons[rows], 3).view(LESSON))

    def remove(self, lessons: Ids) -> None:
        self._taught.remove(lessons)

    def weights(
        self, taught: Sentences, trained: Sentences, targets: Sentences, links: Links
    ) -> Floats:
        """The logs of lex(f|e) and lex(e|f) of taught rules, whose sources come in both ids."""
        _, at_source, at_target = _with_null_links(ParallelCorpus(taught, targets), links)
        target = _words_at(targets, at_target)
        both, of_source, of_target = (
            WEIGHT * _once_each(self._taught.count, own) + _once_each(self._trained, theirs)
            for own, theirs in zip(
                _keys_with_totals(_words_at(taught, at_source), target),
                _keys_with_totals(_words_at(trained, at_source), target),
                strict=True,
            )
        )
        inverse = _log_products(taught, at_source, both / of_target)
        direct = _log_products(targets, at_target, both / of_source)
        return np.stack([inverse, direct], axis=1, dtype=np.float32)

    def _trained(self, keys: Offsets) -> Floats:
        counts = np.zeros(len(keys), dtype=np.float32)
        found, places = find_keys(keys, self._trained_keys)
        counts[found] = self._trained_counts[places]
        return counts


def _once_each(look_up: Callable[[Offsets], Offsets | Floats], keys: Offsets) -> Offsets | Floats:
    """Most keys repeat, and sorted ones are found sooner."""
    distinct, rows = np.unique(keys, return_inverse=True)
    return look_up(distinct)[rows]


def _tallies(lexicon: Lexicon | None) -> tuple[Offsets, Floats]:
    if lexicon is None:
        return np.zeros(0, np.int64), np.zeros(0, np.float32)
    unaligned = lexicon.source_unaligned, lexicon.target_unaligned
    sources, targets = (np.arange(len(each), dtype=np.int32) for each in unaligned)
    source = np.concatenate([lexicon.source, sources, np.full_like(targets, _NULL)])
    target = np.concatenate([lexicon.target, np.full_like(sources, _NULL), targets])
    counts = np.tile(np.concatenate([lexicon.counts, *unaligned]), 3)
    keys, rows = np.unique(
        np.concatenate([*_keys_with_totals(source, target)]), return_inverse=True
    )
    return keys, np.bincount(rows, counts).astype(np.float32)


def _keys_with_totals(source: Ids, target: Ids) -> Iterator[Offsets]:
    """Of each pair, of all the links of its source, and of all those of its target."""
    anything = np.full_like(source, _ANY)
    yield from map(pair_keys, (source, source, anything), (target, anything, target))


def _with_null_links(corpus: ParallelCorpus, links: Links) -> tuple[Offsets, Offsets, Offsets]:
    """Each link's pair, and its ends in the flat arrays. A word that has none gets one to -1."""
    rows, sides = rows_of_values(np.diff(links.offsets)), (corpus.source, corpus.target)
    linked = [side.offsets[rows] + ends for side, ends in zip(sides, links.pairs.T, strict=True)]
    lone = [np.delete(np.arange(len(s.ids)), at) for s, at in zip(sides, linked, strict=True)]
    owners = [rows_of_values(side.lengths)[at] for side, at in zip(sides, lone, strict=True)]
    return (
        np.concatenate([rows, *owners]),
        np.concatenate([linked[0], lone[0], np.full_like(lone[1], -1)]),
        np.concatenate([linked[1], np.full_like(lone[0], -1), lone[1]]),
    )


def _words_at(text: Sentences, positions: Offsets) -> Ids:
    return np.append(text.ids, np.int32(_NULL))[positions]


def _log_products(text: Sentences, positions: Offsets, probabilities: Doubles) -> Floats:
    """Over each sentence's words, of the mean probability of a word's links."""
    words, probabilities = positions[positions >= 0], probabilities[positions >= 0]
    logs = np.log(np.bincount(words, probabilities) / np.bincount(words))
    return np.bincount(rows_of_values(text.lengths), logs).astype(np.float32)
