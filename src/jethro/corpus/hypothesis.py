"""What every search returns, statistical or neural."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from jethro.text.vocabulary import Vocabulary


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
    # By target position, words that a network spelt and no vocabulary has. Their id is UNK.
    coined: Mapping[int, str] = field(default_factory=dict)

    def spelt(self, vocabulary: Vocabulary, spelt_copies: Sequence[str]) -> tuple[str, ...]:
        """`spelt_copies` has each source word as it is copied. No UNK may have been kept."""
        given = {at: spelt_copies[source] for at, source in self.copies.items()} | {**self.coined}
        return tuple(given.get(at) or vocabulary.word(word) for at, word in enumerate(self.words))
