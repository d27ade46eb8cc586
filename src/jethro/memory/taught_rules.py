"""The phrase pairs of what was taught, scored with the trained counts and their own together."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import Flags, Floats, Ids, Offsets, offsets_of, pair_keys, ranges, rows_of_values
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.memory.index import LESSON, Index, Records
from jethro.memory.word_links import WEIGHT, WordLinks
from jethro.smt.alignment.links import Links
from jethro.smt.amendments import ADDED_RULE, AddedRules
from jethro.smt.rules.extraction import extract
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.settings import RuleSettings
from jethro.smt.rules.smoothing import orientation_scores
from jethro.smt.rules.table import DIRECT, INVERSE, RuleTable

_SETTINGS = RuleSettings()
# A rule's links are the bits of a square with this side.
_SIDE = 8
# A source phrase is judged by its newest occurrences, and offers its commonest translations.
_SAMPLE, _OFFERED = 300, 10
_DISCOUNT = 0.75
# An imported table may have no counts. A phrase of it is then taken to be this frequent.
_UNCOUNTED = 5
_MULTIPLIER = np.int64(0x2545F4914F6CDD1D)

_OCCURRENCE = np.dtype(
    [
        ("target_key", "i8"),
        ("links", "<u8"),
        ("lesson", "i4"),
        ("target_start", "i4"),
        ("target_size", "u1"),
        ("previous", "u1"),
        ("next", "u1"),
    ],
    align=True,
)


class TaughtRules:
    """Source words have ids of their own here. Target words have the model's, and more."""

    def __init__(self, table: RuleTable | None, lexicon: Lexicon | None) -> None:
        self._table, self._words = table, WordLinks(lexicon)
        self._by_source, self._by_target = Index(_OCCURRENCE), Index(LESSON)
        self._target_text: Ids = np.zeros(0, dtype=np.int32)

    def add(self, corpus: ParallelCorpus, links: Links, lessons: Ids) -> None:
        """`lessons` numbers the pairs."""
        found = extract(corpus, links, _SETTINGS)
        bits = np.uint64(1) << (found.links @ [_SIDE, 1]).astype(np.uint64)
        records = np.zeros(len(found.source), dtype=_OCCURRENCE)
        records["target_key"] = _keys(corpus.target.ids, found.target.starts, found.target.sizes)
        records["links"] = np.bitwise_or.reduceat(bits, found.link_offsets[:-1])[found.alignments]
        records["lesson"] = np.repeat(lessons, corpus.source.lengths)[found.source.starts]
        records["target_start"] = found.target.starts + len(self._target_text)
        records["target_size"] = found.target.sizes
        records["previous"], records["next"] = found.previous, found.next
        self._target_text = np.append(self._target_text, corpus.target.ids)
        self._by_source.add(
            _keys(corpus.source.ids, found.source.starts, found.source.sizes), records
        )
        self._by_target.add(records["target_key"].copy(), records[["lesson"]].astype(LESSON))
        self._words.add(corpus, links, lessons)

    def remove(self, lessons: Ids) -> None:
        for part in (self._by_source, self._by_target, self._words):
            part.remove(lessons)

    def matching(self, sources: Sentences, trained_ids: Ids) -> AddedRules:
        """The rules of each span. `trained_ids` are the same words, as the model numbers them."""
        spans = _Spans.of(sources, _SETTINGS.max_length)
        keys = _keys(sources.ids, spans.starts, spans.sizes)
        keys, examples, phrase_of_span = np.unique(keys, return_index=True, return_inverse=True)
        rules = _Rules.counted(*self._by_source.newest(keys, _SAMPLE))
        at = examples[rules.phrases]
        places, offsets = ranges(spans.starts[at], spans.sizes[at])
        taught, trained = (Sentences(ids[places], offsets) for ids in (sources.ids, trained_ids))
        words, offsets = ranges(rules.examples["target_start"], rules.examples["target_size"])
        targets, links = Sentences(self._target_text[words], offsets), rules.links()

        records = self._scored(rules, self._by_source.count(keys)[rules.phrases], trained, targets)
        records["translation"][:, 1::2] = self._words.weights(taught, trained, targets, links)
        first_rules = rules.phrases.searchsorted(np.arange(len(keys) + 1))
        counts = np.diff(first_rules)[phrase_of_span]
        rows, _ = ranges(first_rules[phrase_of_span], counts)
        span = rows_of_values(counts)
        records, sentences = records[rows], spans.sentences[span]
        records["start"] = spans.starts[span] - sources.offsets[sentences]
        records["end"] = records["start"] + spans.sizes[span]
        return AddedRules(sentences, records, targets.select(rows), links.select(rows))

    def _scored(
        self, rules: "_Rules", source_counts: Offsets, sources: Sentences, targets: Sentences
    ) -> Records:
        """Each direction's probability is the trained one and the taught one, weighed by counts."""
        counts = rules.counts * np.maximum(source_counts / _SAMPLE, 1)
        target_counts = np.maximum(self._by_target.count(rules.examples["target_key"]), counts)
        trained = _Trained.of(self._table, sources, targets)
        records = np.zeros(len(counts), dtype=ADDED_RULE)
        for column, own, theirs in (
            (INVERSE, target_counts, trained.target_counts),
            (DIRECT, source_counts, trained.source_counts),
        ):
            share = theirs * trained.probabilities[:, column] + WEIGHT * (counts - _DISCOUNT)
            records["translation"][:, column] = np.log(share / (theirs + WEIGHT * own))
        left = trained.source_counts / (trained.source_counts + WEIGHT * source_counts)
        np.log(left, out=records["dilution"], where=left > 0, casting="same_kind")
        records["reordering"] = rules.reordering
        return records


@dataclass(frozen=True)
class _Spans:
    sentences: Offsets
    starts: Offsets  # in the flat array
    sizes: Offsets

    @classmethod
    def of(cls, text: Sentences, longest: int) -> Self:
        owners = rows_of_values(text.lengths)
        room = text.offsets[owners + 1] - np.arange(len(owners))
        starts, extra = np.nonzero(room[:, None] > np.arange(longest))
        return cls(owners[starts], starts, extra + 1)


@dataclass(frozen=True)
class _Rules:
    """By source phrase, and then the commonest first. Of equals, the newest is first."""

    phrases: Offsets
    counts: Ids
    # The newest occurrence of each.
    examples: Records
    reordering: Floats

    @classmethod
    def counted(cls, phrases: Offsets, occurrences: Records) -> Self:
        targets = np.unique(occurrences["target_key"], return_inverse=True)[1].astype(np.int32)
        _, firsts, rules, sizes = np.unique(pair_keys(phrases, targets), True, True, True)
        counts, examples = sizes.astype(np.int32), occurrences[firsts]
        sides = occurrences["previous"], occurrences["next"]
        smoothing = _SETTINGS.reordering_smoothing
        reordering = np.hstack([orientation_scores(rules, s, counts, smoothing) for s in sides])
        order = np.lexsort(
            (
                examples["target_start"],
                examples["target_size"],
                -examples["lesson"],
                -counts,
                phrases[firsts],
            )
        )
        phrases = phrases[firsts][order]
        is_kept = np.arange(len(order)) - phrases.searchsorted(phrases) < _OFFERED
        kept = order[is_kept]
        return cls(phrases[is_kept], counts[kept], examples[kept], reordering[kept])

    def links(self) -> Links:
        squares = self.examples["links"].copy().view(np.uint8).reshape(-1, _SIDE, 1)
        rules, *ends = np.nonzero(np.unpackbits(squares, axis=2, bitorder="little"))
        offsets = offsets_of(np.bincount(rules, minlength=len(squares)))
        return Links(np.column_stack(ends).astype(np.int16), offsets)


@dataclass(frozen=True)
class _Trained:
    """What a table knows of some phrase pairs."""

    source_counts: Ids
    target_counts: Ids
    probabilities: Floats

    @classmethod
    def of(cls, table: RuleTable | None, sources: Sentences, targets: Sentences) -> Self:
        source_counts, target_counts = np.zeros((2, len(sources)), dtype=np.int32)
        known = cls(source_counts, target_counts, np.zeros((len(sources), 4), dtype=np.float32))
        if table is None:
            return known
        nodes, rules, rows = table.native.look_up(sources.rows, targets.rows)
        has_rules: Flags = (nodes >= 0) & (table.first_rule[nodes + 1] > table.first_rule[nodes])
        for counts, held, at, is_held in (
            (known.source_counts, table.source_counts, nodes, has_rules),
            (known.target_counts, table.target_counts, rows, rows >= 0),
        ):
            counts[is_held] = np.where(held[at[is_held]], held[at[is_held]], _UNCOUNTED)
        known.probabilities[rules >= 0] = np.exp(table.translation_scores[rules[rules >= 0]])
        return known


def _keys(words: Ids, starts: NDArray[np.integer], sizes: NDArray[np.integer]) -> Offsets:
    """A hash of each phrase."""
    keys = np.zeros(len(starts), dtype=np.int64)
    for extra in range(sizes.max(initial=0)):
        longer = (keys + words.take(starts + extra, mode="clip") + 1) * _MULTIPLIER
        keys = np.where(sizes > extra, longer ^ (longer >> 32), keys)
    return keys
