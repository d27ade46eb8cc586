"""A token, and what it remembers of the text that it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple, Self

Span = tuple[int, int]
APOSTROPHES = frozenset("'’")
# Uzbek and Polynesian languages turn the sign round.
GLOTTAL_SIGNS = APOSTROPHES | {"‘"}
_WITHOUT_APOSTROPHES = dict.fromkeys(map(ord, GLOTTAL_SIGNS))


class Mask(Enum):
    """The kinds of token that must come through translation unchanged."""

    URL = "url"
    EMAIL = "email"
    TAG = "tag"
    PLACEHOLDER = "placeholder"
    CODE = "code"
    ROLE = "role"
    EMOJI = "emoji"
    NUMBER = "number"
    # A rare token that is no word of the source's language.
    NAME = "name"

    @property
    def word(self) -> str:
        """What the models see in its place. No token is spelt like this."""
        return f"⟦{self.value}⟧"


class Case(Enum):
    UNCASED = "uncased"
    LOWER = "lower"
    TITLE = "title"
    UPPER = "upper"
    MIXED = "mixed"

    @staticmethod
    def of(text: str) -> "Case":
        if text.islower():
            return Case.LOWER
        # To `istitle`, an apostrophe starts another word.
        if text.istitle() or text.translate(_WITHOUT_APOSTROPHES).istitle():
            return Case.TITLE
        if text.isupper():
            return Case.UPPER
        return Case.UNCASED if text.lower() == text else Case.MIXED


@dataclass(frozen=True, slots=True)
class Token:
    # What vocabularies number, unless it is masked: in NFC, truecased, with spacing marks.
    word: str
    # Exactly `line[start:end]`.
    surface: str
    start: int
    end: int
    # None if the text came tokenised, and so was not analysed.
    case: Case | None
    mask: Mask | None = None

    @property
    def span(self) -> Span:
        return self.start, self.end


# A piece of a translation: a target word, or a source token that is copied through.
Piece = str | Token


class Rendered(NamedTuple):
    text: str
    # Where each piece lies in the text.
    spans: list[Span]

    @classmethod
    def of(cls, pieces: Sequence[str], gaps_after: Sequence[str]) -> Self:
        spans, end = [], 0
        for piece, gap in zip(pieces, gaps_after, strict=True):
            spans.append((end, end + len(piece)))
            end += len(piece) + len(gap)
        return cls("".join(map(str.__add__, pieces, gaps_after)), spans)
