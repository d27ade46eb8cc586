"""What every search returns, statistical or neural."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from jethro.text.vocabulary import UNK, Vocabulary

T = TypeVar("T")


class Step(NamedTuple):
    """One rule of a statistical derivation. A negative position is a gap, as in a rule."""

    source: tuple[int, ...]
    target: tuple[int, ...]
    # A row of the table, or COPIED, or ADDED.
    rule: int
    features: tuple[float, ...]


COPIED, ADDED = -1, -3


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """One translation of one sentence, in word ids."""

    words: tuple[int, ...]
    score: float
    # Pairs of (source position, target position).
    links: tuple[tuple[int, int], ...]
    # From the target position of each word that is copied through to its source position.
    copies: Mapping[int, int] = field(default_factory=dict)
    # A statistical system's feature values, in the order of its weights.
    features: tuple[float, ...] = ()
    # By target position, words that the vocabulary lacks. Their id is UNK.
    coined: Mapping[int, str] = field(default_factory=dict)
    # These two are filled only if they are asked for.
    steps: tuple[Step, ...] = ()
    confidences: tuple[float, ...] = ()

    @classmethod
    def of(
        cls, words: Sequence[str], vocabulary: Vocabulary, links: Iterable[tuple[int, int]] = ()
    ) -> "Hypothesis":
        ids = vocabulary.encode(words)
        coined = {at: word for at, word in enumerate(words) if ids[at] == UNK}
        return cls(tuple(ids), 0.0, tuple(links), coined=coined)

    def spliced(self, positions: range, other: "Hypothesis") -> "Hypothesis":
        """With the words of `other` in place of those at `positions`. It keeps its score."""
        start, growth = positions.start, len(other.words) - len(positions)

        def joined(
            own: Iterable[tuple[int, T]], new: Iterable[tuple[int, T]]
        ) -> list[tuple[int, T]]:
            kept = [(at + growth * (at >= start), x) for at, x in own if at not in positions]
            return kept + [(at + start, x) for at, x in new]

        links = joined(*([link[::-1] for link in each.links] for each in (self, other)))
        return Hypothesis(
            words=(*self.words[:start], *other.words, *self.words[positions.stop :]),
            score=self.score,
            links=tuple(sorted((source, at) for at, source in links)),
            copies=dict(joined(self.copies.items(), other.copies.items())),
            coined=dict(joined(self.coined.items(), other.coined.items())),
        )

    def spelt(self, vocabulary: Vocabulary, spelt_copies: Sequence[str]) -> tuple[str, ...]:
        """`spelt_copies` has each source word as it is copied. No UNK may have been kept."""
        given = {at: spelt_copies[source] for at, source in self.copies.items()} | {**self.coined}
        return tuple(given.get(at) or vocabulary.word(word) for at, word in enumerate(self.words))
