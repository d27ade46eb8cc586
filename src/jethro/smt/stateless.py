"""Features that score a sentence's rules in one batch, before the search."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from jethro.arrays import Floats, Ids
from jethro.corpus.encoded import Sentences
from jethro.errors import SettingsError
from jethro.smt.rules.sides import Sides
from jethro.smt.rules.table import DIRECT, RuleTable
from jethro.text.vocabulary import UNK

# Past this, a weighted sum would lose the other features to rounding.
_LARGEST_VALUE = 1e9


class Spellings(NamedTuple):
    """From a word's id to its text."""

    source: Callable[[int], str]
    target: Callable[[int], str]


class Candidate(NamedTuple):
    """One way to translate some words of a sentence. Its gaps are left out."""

    source: tuple[str, ...]
    target: tuple[str, ...]
    # Where each source word is in the sentence.
    positions: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Candidates:
    """The rules that the search of one sentence may use. Iterating spells them out."""

    table: RuleTable
    spellings: Spellings
    source: Ids
    # Each place where a source phrase of the table lies in `source`.
    matches: Sides
    # For each candidate, a row of `matches` and a rule of `table`.
    match_rows: Ids
    rules: Ids

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Candidate]:
        positions = [tuple(row[row >= 0].tolist()) for row in self.matches.places()]
        phrases = [tuple(self.sentence[at] for at in row) for row in positions]
        for match, target in zip(self.match_rows.tolist(), self.targets, strict=True):
            words = tuple(self.spellings.target(word) for word in target.tolist() if word >= 0)
            yield Candidate(phrases[match], words, positions[match])

    @cached_property
    def sentence(self) -> list[str]:
        """The source's words. One that training never saw is empty."""
        return ["" if word == UNK else self.spellings.source(word) for word in self.source.tolist()]

    @property
    def targets(self) -> Sentences:
        return self.table.targets(self.rules)

    def log_probabilities(self) -> Floats:
        """The table's log p(e|f) of each."""
        logs: Floats = self.table.translation_scores[self.rules, DIRECT]
        return logs


class Feature(Protocol):
    """A tuned feature. A translation's value is the sum of those of its rules."""

    @property
    def name(self) -> str: ...

    def score(self, candidates: Candidates) -> ArrayLike:
        """A number for each candidate."""


def values_of(feature: Feature, candidates: Candidates) -> Floats:
    scores = np.asarray(feature.score(candidates))
    if scores.shape != (len(candidates),) or scores.dtype.kind not in "biuf":
        raise SettingsError(
            f"The feature {feature.name!r} must return a list of {len(candidates)} numbers, one "
            f"for each candidate, not {scores.dtype} of shape {scores.shape}."
        )
    if not (np.abs(scores) < _LARGEST_VALUE).all():
        raise SettingsError(
            f"The feature {feature.name!r} returned NaN, or a number beyond ±{_LARGEST_VALUE:.0e}."
        )
    return scores.astype(np.float32)
