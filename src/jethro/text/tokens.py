"""A token, and what it remembers of the text that it came from."""

from dataclasses import dataclass
from enum import Enum


class Mask(Enum):
    """The kinds of token that must come through translation unchanged."""

    URL = "url"
    EMAIL = "email"
    TAG = "tag"
    PLACEHOLDER = "placeholder"
    NUMBER = "number"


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
        if text.istitle():
            return Case.TITLE
        if text.isupper():
            return Case.UPPER
        return Case.UNCASED if text.lower() == text else Case.MIXED


@dataclass(frozen=True, slots=True)
class Token:
    # What vocabularies number: truecased, and with its spacing marks.
    word: str
    # Exactly `line[start:end]`.
    surface: str
    start: int
    end: int
    # None if the text came tokenised, and so was not analysed.
    case: Case | None
    mask: Mask | None


# A piece of a translation: a target word, or a source token that is copied through.
Piece = str | Token
