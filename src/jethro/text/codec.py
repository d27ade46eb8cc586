"""From raw text to the words that models count, and back."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Self

from jethro.text.casing import CaseTally, Casing, Truecaser
from jethro.text.languages import base_language, spells_with_apostrophes
from jethro.text.spacing import SIGNS, WIDE, Kind, kind_of, mark_chunk, parse, spell, text_of
from jethro.text.splitting import (
    SPACED_BY_CLAUSE,
    chunks,
    inner_apostrophes,
    is_unspaced,
    surfaces,
    tokenized_words,
    with_inner_apostrophe,
)
from jethro.text.tokens import Case, Piece, Rendered, Token

# Enough lines to tell how a corpus spaces Chinese from other scripts.
_SPACING_SAMPLE = 2000


@dataclass(frozen=True)
class Codec:
    """The tokeniser, truecaser and detokeniser of one side of a corpus."""

    language: str
    tokenized: bool
    is_target: bool
    truecaser: Truecaser = field(default_factory=Truecaser)
    # In a Chinese or Japanese target, the boundaries with other scripts that the corpus spaces.
    spaced_boundaries: list[str] = field(default_factory=list)
    # Where it is a letter, the form of the apostrophe that the corpus prefers. Others count as it.
    apostrophe: str = "'"

    @classmethod
    def learn(
        cls, lines: Sequence[str], language: str, *, tokenized: bool, is_target: bool
    ) -> tuple[Self, list[list[str]]]:
        """The codec of these lines, and the words of each."""
        codec = cls.untrained(lines, language, tokenized=tokenized, is_target=is_target)
        sentences = [*map(codec.split, lines)]
        codec = codec.trained(codec.tally(sentences), lines[:: sample_step(len(lines))])
        return codec, [*map(codec.truecase, sentences)]

    @classmethod
    def untrained(
        cls, lines: Iterable[str], language: str, *, tokenized: bool, is_target: bool
    ) -> Self:
        """It can split these lines, but knows nothing yet of their case or spacing."""
        codec = cls(language, tokenized, is_target)
        if tokenized or not spells_with_apostrophes(language):
            return codec
        forms = Counter(chain.from_iterable(map(inner_apostrophes, lines)))
        return replace(codec, apostrophe=max("'’", key=forms.__getitem__))

    def tally(self, sentences: Sequence[Sequence[str]]) -> CaseTally:
        return CaseTally.of(sentences if self._truecases else [])

    def trained(self, tally: CaseTally, sample: Iterable[str]) -> Self:
        if self._truecases:
            return replace(self, truecaser=Truecaser.of(tally))
        if self.is_target and not self.tokenized and self._is_unspaced:
            return replace(self, spaced_boundaries=self._usual_spaces(sample))
        return self

    def save(self, path: Path) -> None:
        stored = json.dumps(asdict(self), ensure_ascii=False, default=sorted)
        path.write_text(stored, encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = json.loads(path.read_bytes())
        return cls(**stored | {"truecaser": Truecaser.from_json(stored["truecaser"])})

    def words(self, text: str) -> list[str]:
        return self.truecase(self.split(text))

    def encode(self, text: str) -> list[Token]:
        """The tokens of a text. Only white space lies between them."""
        tokens, end = [], 0
        for surface, word in zip(self._surfaces(text), self.words(text), strict=True):
            start = text.index(surface, end)
            end = start + len(surface)
            case = None if self.tokenized else Case.of(surface)
            tokens.append(Token(word, surface, start, end, case))
        return tokens

    def as_sentence(self, tokens: list[Token]) -> list[Token]:
        """Truecase some tokens of a line again, now that they are known to start a sentence."""
        words = self.truecase([token.word for token in tokens])
        pairs = zip(tokens, words, strict=True)
        return [token if token.word == word else replace(token, word=word) for token, word in pairs]

    def adopt(self, token: Token) -> str:
        """The word under which this codec would number a source token that is copied through."""
        if self.tokenized:
            return token.surface
        _, joins_left, joins_right = parse(token.word)
        return spell(token.surface, joins_left, joins_right)

    def text(self, word: str) -> str:
        """The word without its spacing marks."""
        return word if self.tokenized else text_of(word)

    def plain(self, word: str) -> str:
        """The same, in lower case."""
        return self.text(word).lower()

    def casing(
        self, source: Sequence[Token], links: Iterable[tuple[int, int]], *, continues: bool
    ) -> Casing:
        """Of the translation of these tokens, to whose words they are linked."""
        casing = self.truecaser.casing(source, links) if self._truecases else Casing()
        return replace(casing, opens=casing.opens and not continues)

    def decode(
        self, pieces: Sequence[Piece], source: Sequence[Token] = (), casing: Casing | None = None
    ) -> Rendered:
        """Case and space a translation. Tokens copied from `source` keep their exact surface."""
        words = [piece if isinstance(piece, str) else self.adopt(piece) for piece in pieces]
        cased = self.truecaser.restore(words, casing or Casing()) if self._truecases else words
        following = dict(pairwise(source))

        def gap(at: int, left: Piece, right: Piece) -> str:
            if isinstance(left, Token) and following.get(left) == right:
                return " " * (left.end < following[left].start)
            return " " * self._is_spaced(words[at], words[at + 1])

        neighbours = pairwise(_with_kept_words(pieces, source))
        texts = [
            self.text(word) if isinstance(piece, str) else piece.surface
            for word, piece in zip(cased, pieces, strict=True)
        ]
        gaps = [gap(at, *pair) for at, pair in enumerate(neighbours)]
        return Rendered.of(texts, [*gaps, ""][: len(texts)])

    def fragment(self, words: Sequence[str]) -> str:
        """The text of some words that need not start a sentence."""
        return self.decode(words, casing=Casing(opens=False)).text

    def gap(self, left: str, right: str) -> str:
        """What the corpus puts between two sentences."""
        if not left or not right:
            return ""
        return " " * self._is_spaced(spell(left[-1], False, False), spell(right[0], False, False))

    @cached_property
    def _truecases(self) -> bool:
        # In an unspaced language, only foreign names have case, and it is their own.
        return not (self.tokenized or is_unspaced(self.language))

    @cached_property
    def _is_unspaced(self) -> bool:
        """Whether a space beside its words is left unrecorded. A Thai target has to learn them."""
        learns_spaces = self.is_target and base_language(self.language) in SPACED_BY_CLAUSE
        return is_unspaced(self.language) and not learns_spaces

    def _surfaces(self, text: str) -> list[str]:
        if self.tokenized:
            return tokenized_words(text)
        return [surface for chunk in chunks(text) for surface in surfaces(chunk, self.language)]

    def split(self, text: str) -> list[str]:
        """Its words, in the case that they are written in."""
        if self.tokenized:
            return tokenized_words(text)
        how = self.language, self._is_unspaced, self.is_target, self.apostrophe
        return [word for chunk in chunks(text) for word in _chunk_words(chunk, *how)]

    def truecase(self, words: list[str]) -> list[str]:
        if not self._truecases:
            return words
        return self.truecaser.truecase(words) if self.is_target else self.truecaser.normalise(words)

    def _is_spaced(self, left: str, right: str) -> bool:
        if self.tokenized:
            return True
        (left_text, _, joins_right), (right_text, joins_left, _) = parse(left), parse(right)
        if joins_right or joins_left:
            return False
        boundary = self._unmarked_boundary(left_text, right_text)
        return boundary is None or boundary in self.spaced_boundaries

    def _unmarked_boundary(self, left: str, right: str) -> str | None:
        """The name of a boundary next to an unspaced script, whose spacing no joiner records."""
        kinds = [kind_of(text, self._is_unspaced) for text in (left, right)]
        if Kind.WIDE_SIGN in kinds:  # It brings its own white space, whatever stands beside it.
            kinds = [Kind.WORD if kind in SIGNS else kind for kind in kinds]
        return "|".join(kinds) if SIGNS.isdisjoint(kinds) and not WIDE.isdisjoint(kinds) else None

    def _usual_spaces(self, lines: Iterable[str]) -> list[str]:
        votes: Counter[str] = Counter()
        for line in lines:
            for left, right in pairwise(self.encode(line)):
                boundary = self._unmarked_boundary(left.surface, right.surface)
                if boundary and Kind.WORD in boundary.split("|"):
                    votes[boundary] += 1 if left.end < right.start else -1
        return [boundary for boundary, count in votes.items() if count > 0]


def sample_step(lines: int) -> int:
    """`Codec.trained` needs one line in this many."""
    return lines // _SPACING_SAMPLE + 1


def _with_kept_words(pieces: Sequence[Piece], source: Sequence[Token]) -> list[Piece]:
    """Take a word that translates as itself for a copy, if it touched the copy beside it."""
    touching = [(left, right) for left, right in pairwise(source) if left.end == right.start]
    after, before = dict(touching), {right: left for left, right in touching}
    kept = list(pieces)
    for i, (left, right) in enumerate(pairwise(pieces)):
        if isinstance(left, Token) and left in after and _is_word(after[left], right):
            kept[i + 1] = after[left]
        if isinstance(right, Token) and right in before and _is_word(before[right], left):
            kept[i] = before[right]
    return kept


def _is_word(token: Token, piece: Piece) -> bool:
    return piece == token.surface and token.surface.isalnum()


@lru_cache(maxsize=1 << 16)
def _chunk_words(
    chunk: str, language: str, unspaced: bool, is_target: bool, apostrophe: str
) -> tuple[str, ...]:
    """Most chunks recur, so most text is tokenised by looking it up."""
    composed = [unicodedata.normalize("NFC", surface) for surface in surfaces(chunk, language)]
    folded = [with_inner_apostrophe(word, apostrophe) for word in composed]
    return tuple(mark_chunk(folded, unspaced=unspaced, is_target=is_target))
