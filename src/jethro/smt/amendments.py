"""What a search is told beside its table and its language model: taught rules, and terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import Floats, Offsets, offsets_of
from jethro.corpus.encoded import Sentences
from jethro.smt.alignment.links import Links

# The scores are logs, as in a table. `dilution` is added to log p(e|f) of the table's own rules for
# the same words. Every rule that touches a term must cover it, and write one of its forms.
ADDED_RULE = np.dtype(
    [
        ("start", "i4"),
        ("end", "i4"),
        ("translation", "f4", 4),
        ("reordering", "f4", 6),
        ("dilution", "f4"),
        ("is_term", "i4"),
    ]
)
# A term's own rule is a fair one, which a longer rule that holds the term can still beat.
_TERM_TRANSLATION = np.log(0.1)
_TERM_REORDERING = np.log([0.6, 0.1, 0.3] * 2)


@dataclass(frozen=True, eq=False)
class AddedRules:
    """Rules without gaps, each for one span of one sentence."""

    sentences: Offsets
    records: NDArray[np.void]
    targets: Sentences
    links: Links

    @classmethod
    def of_terms(cls, forms: Sequence[tuple[int, range, Sequence[int]]]) -> Self:
        """Each form has its sentence, its term's positions there, and its words."""
        records = np.zeros(len(forms), dtype=ADDED_RULE)
        records["start"] = [positions.start for _, positions, _ in forms]
        records["end"] = [positions.stop for _, positions, _ in forms]
        records["translation"], records["reordering"] = _TERM_TRANSLATION, _TERM_REORDERING
        records["is_term"] = True
        return cls(
            np.array([sentence for sentence, _, _ in forms], dtype=np.int64),
            records,
            Sentences.of(words for _, _, words in forms),
            Links.of(diagonal(len(positions), len(words)) for _, positions, words in forms),
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.sentences for part in parts]),
            np.concatenate([part.records for part in parts]),
            Sentences.joined([part.targets for part in parts]),
            Links.joined([part.links for part in parts]),
        )

    def select(self, rows: NDArray[np.integer]) -> Self:
        parts = self.targets.select(rows), self.links.select(rows)
        return type(self)(self.sentences[rows], self.records[rows], *parts)

    @property
    def sizes(self) -> NDArray[np.int32]:
        """In source words."""
        return np.asarray(self.records["end"] - self.records["start"])


@dataclass(frozen=True, eq=False)
class Amendments:
    rules: AddedRules
    # For each sentence, the share of the language model's probability that comes from `counts`.
    shares: Floats
    counts: _native.NgramCounts | None = None

    def native(self) -> _native.Amendments:
        records, sentences = self.rules.records, self.rules.sentences
        order = np.lexsort((records["is_term"], records["end"], records["start"], sentences))
        rules = self.rules.select(order)
        offsets = offsets_of(np.bincount(sentences, minlength=len(self.shares)))
        return _native.Amendments(
            (rules.records.view(np.uint8), offsets),
            rules.targets.rows,
            (rules.links.pairs.astype(np.uint8), rules.links.offsets),
            self.counts,
            self.shares,
        )


def diagonal(sources: int, targets: int) -> list[tuple[int, int]]:
    """Links that leave no word of either side out."""
    steps = max(sources, targets)
    return [(at * sources // steps, at * targets // steps) for at in range(steps)]
