"""From a corpus's shards to occurrences of rules, and from those of some targets to counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jethro.arrays import Flags, Ids, map_array, take_records
from jethro.batching import batches_within
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.smt.alignment.links import Links
from jethro.smt.rules.extraction import extract
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.occurrences import OCCURRENCE, Occurrences, number_rules
from jethro.smt.rules.piles import Piece, Pile, Ranges
from jethro.smt.rules.settings import GrammarSettings, RuleSettings
from jethro.smt.rules.sides import Sides
from jethro.smt.rules.smoothing import ORIENTATIONS, Census, orientation_scores
from jethro.smt.rules.trie import number_phrases
from jethro.spilling import folded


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
    # Occurrences whose records take more than this are merged as they are read.
    most_bytes: int

    def __call__(self, pieces: Sequence[Piece]) -> Counted:
        found = self._read(pieces)
        _, phrases, nodes, rows = number_phrases(sources := found.sources, found.targets)
        counts = found.counts(rules := number_rules(nodes, rows))
        examples = found.typical(rules, len(counts))
        typical = take_records(found.records, examples)

        records = np.zeros(len(counts), dtype=rule_record(self.settings))
        records["number"] = own = rows[examples]
        records["alignment"], records["count"] = typical["number"], counts
        records["share"] = np.bincount(rules, found.shares)
        records["target_rules"] = np.bincount(own)[own]
        records["target_share"] = np.bincount(own, records["share"])[own]
        records["lexical"], records["sizes"] = typical["lexical"], typical["sizes"][:, :1]
        if isinstance(self.settings, GrammarSettings):  # As `features.GRAMMAR_SCORES` names them.
            gaps = np.insert(np.cumsum(phrases.ids < 0), 0, 0)[phrases.offsets]
            records["extra"] = np.column_stack([phrases.lengths == 0, np.diff(gaps) > 0])[own]
        else:
            smoothing, both = self.settings.reordering_smoothing, found.records["orientations"].T
            records["reordering"] = np.hstack(
                [orientation_scores(rules, side, counts, smoothing, found.repeats) for side in both]
            )
        sides = Sides.of_phrases(sources).select(examples)
        order, starts = self.source_ranges.sort(sources.ids, sides)
        symbols = sides.select(order).symbols(sources.ids)
        pile = Pile.save(self.spill, starts, take_records(records, order), symbols)
        return Counted(pile, phrases, found.counts(rows), Census.of(counts))

    def _read(self, pieces: Sequence[Piece]) -> Occurrences:
        """No range can be narrower than one phrase, and a phrase can be in every sentence."""
        numbers = map_array(self.alignments_file)
        batches = [*batches_within(pieces, lambda piece: piece.places[0, 1], self.most_bytes)]
        parts = (Occurrences.read(batch, numbers) for batch in batches)
        return next(parts) if len(batches) == 1 else folded(parts, Occurrences.merged)
