"""From a corpus's shards to occurrences of rules, and from those of some targets to counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jethro.arrays import Flags, Ids, map_array, pair_keys, sort_with_places, take_records
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.smt.alignment.links import Links
from jethro.smt.rules.extraction import extract
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.piles import Piece, Pile, Ranges, gather
from jethro.smt.rules.settings import GrammarSettings, RuleSettings
from jethro.smt.rules.sides import Sides
from jethro.smt.rules.smoothing import ORIENTATIONS, Census, orientation_scores
from jethro.smt.rules.trie import number_phrases

OCCURRENCE = np.dtype(
    [
        ("number", "i4"),  # of its inner alignment
        ("share", "f4"),
        ("lexical", "f4", 2),
        ("sizes", "u1", 2),
        ("orientations", "u1", 2),
    ]
)


def rule_record(settings: RuleSettings | GrammarSettings) -> np.dtype[np.void]:
    """A rule, with all that its scores need to know of its target."""
    is_grammar = isinstance(settings, GrammarSettings)
    return np.dtype(
        [
            ("number", "i4"),  # of its target
            ("alignment", "i4"),
            ("count", "i4"),
            ("share", "f4"),
            ("target_rules", "i4"),
            ("target_share", "f4"),
            ("lexical", "f4", 2),
            ("reordering", "f4", (0 if is_grammar else 2 * ORIENTATIONS,)),
            ("extra", "u1", (2 if is_grammar else 0,)),
            ("sizes", "u1", (1,)),
        ],
        align=True,
    )


@dataclass(frozen=True, eq=False)
class Extractor:
    settings: RuleSettings | GrammarSettings
    may_vanish: Flags
    lexicon_folder: Path
    target_ranges: Ranges
    spill: Path

    def __call__(self, shard: tuple[ParallelCorpus, Links]) -> tuple[Pile, list[bytes]]:
        """Its occurrences, and the inner alignments that they number."""
        corpus, links = shard
        found = extract(corpus, links, self.settings, self.may_vanish)
        records = np.zeros(len(found.source), dtype=OCCURRENCE)
        records["number"], records["share"] = found.alignments, found.shares
        weights = self._lexicon.word_weights(corpus, links)
        for column, sides in enumerate((found.source, found.target)):
            records["lexical"][:, column] = sides.sums(weights[column])
            records["sizes"][:, column] = sides.sizes
        if len(found.previous):
            records["orientations"] = np.column_stack([found.previous, found.next])
        order, starts = self.target_ranges.sort(corpus.target.ids, found.target)
        pile = Pile.save(
            self.spill,
            starts,
            take_records(records, order),
            found.source.select(order).symbols(corpus.source.ids),
            found.target.select(order).symbols(corpus.target.ids),
        )
        inner, ends = found.links.tobytes(), (2 * found.link_offsets).tolist()
        return pile, [*map(inner.__getitem__, map(slice, ends, ends[1:]))]

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon.load(self.lexicon_folder)


class Counted(NamedTuple):
    """The rules of one range of targets."""

    rules: Pile
    targets: Sentences
    target_counts: Ids
    census: Census


@dataclass(frozen=True, eq=False)
class RuleCounter:
    settings: RuleSettings | GrammarSettings
    # From the number that an occurrence has for its alignment, to the table's.
    alignments_file: Path
    source_ranges: Ranges
    spill: Path

    def __call__(self, pieces: Sequence[Piece]) -> Counted:
        found, (sources, targets) = gather(pieces, OCCURRENCE)
        sides = Sides.of_phrases(sources)
        _, phrases, nodes, rows = number_phrases(
            sources.ids, sides, targets.ids, Sides.of_phrases(targets), threads=1
        )
        rules, counts = _number_rules(nodes, rows)
        alignments = map_array(self.alignments_file)[found["number"]]
        examples = _typical_occurrences(rules, alignments, len(counts))

        records = np.zeros(len(counts), dtype=rule_record(self.settings))
        records["number"] = own = rows[examples]
        records["alignment"], records["count"] = alignments[examples], counts
        records["share"] = np.bincount(rules, found["share"])
        records["target_rules"] = np.bincount(own)[own]
        records["target_share"] = np.bincount(own, records["share"])[own]
        typical = take_records(found, examples)
        records["lexical"], records["sizes"] = typical["lexical"], typical["sizes"][:, :1]
        if isinstance(self.settings, GrammarSettings):  # As `features.GRAMMAR_SCORES` names them.
            gaps = np.insert(np.cumsum(phrases.ids < 0), 0, 0)[phrases.offsets]
            records["extra"] = np.column_stack([phrases.lengths == 0, np.diff(gaps) > 0])[own]
        else:
            smoothing, both = self.settings.reordering_smoothing, found["orientations"].T
            records["reordering"] = np.hstack(
                [orientation_scores(rules, side, counts, smoothing) for side in both]
            )
        sides = sides.select(examples)
        order, starts = self.source_ranges.sort(sources.ids, sides)
        symbols = sides.select(order).symbols(sources.ids)
        pile = Pile.save(self.spill, starts, take_records(records, order), symbols)
        return Counted(pile, phrases, np.bincount(rows).astype(np.int32), Census.of(counts))


def _number_rules(sources: Ids, targets: Ids) -> tuple[Ids, Ids]:
    """The rule of each occurrence, and each rule's count. They sort by source, then by target."""
    by_target, order = sort_with_places(targets)
    sorted_sources, places = sort_with_places(sources[order])
    sorted_targets, order = by_target[places], order[places]
    is_first = np.ones(len(order), dtype=bool)
    is_first[1:] = sorted_sources[1:] != sorted_sources[:-1]
    is_first[1:] |= sorted_targets[1:] != sorted_targets[:-1]
    rules = np.empty(len(order), dtype=np.int32)
    rules[order] = np.cumsum(is_first, dtype=np.int32) - 1
    return rules, np.diff(np.flatnonzero(is_first), append=len(order)).astype(np.int32)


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
