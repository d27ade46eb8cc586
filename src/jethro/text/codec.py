"""From raw text to the words that models count, and back."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

from jethro.text.casing import Truecaser
from jethro.text.languages import base_language, is_chinese
from jethro.text.spacing import SIGNS, WIDE, Kind, kind_of, mark_chunk, parse, spell
from jethro.text.splitting import chunks, mask_of, surfaces, tokenized_words
from jethro.text.tokens import Case, Piece, Token

# Enough lines to tell how a corpus spaces Chinese from other scripts.
_SPACING_SAMPLE = 2000
# These end the lines of a corpus, so no joiner records that the next sentence follows unspaced.
_JAPANESE_ENDS = frozenset("。．！？」』）")


class Rendered(NamedTuple):
    text: str
    # Where each piece lies in the text.
    spans: list[tuple[int, int]]


@dataclass(frozen=True)
class Codec:
    """The tokeniser, truecaser and detokeniser of one side of a corpus."""

    language: str
    tokenized: bool
    is_target: bool
    truecaser: Truecaser = field(default_factory=Truecaser)
    # In a Chinese target, the boundaries with other scripts at which the corpus puts a space.
    spaced_boundaries: list[str] = field(default_factory=list)

    @classmethod
    def learn(
        cls, lines: Sequence[str], language: str, *, tokenized: bool, is_target: bool
    ) -> tuple[Self, list[list[str]]]:
        """The codec of these lines, and the words of each."""
        codec = cls(language, tokenized, is_target)
        sentences = [codec._split(line) for line in lines]
        if codec._truecases:
            codec = replace(codec, truecaser=Truecaser.learn(sentences))
        elif is_target and not tokenized:
            sample = lines[:: len(lines) // _SPACING_SAMPLE + 1]
            codec = replace(codec, spaced_boundaries=codec._usual_spaces(sample))
        return codec, [codec._truecase(words) for words in sentences]

    def save(self, path: Path) -> None:
        stored = json.dumps(asdict(self), ensure_ascii=False, default=sorted)
        path.write_text(stored, encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = json.loads(path.read_bytes())
        return cls(**stored | {"truecaser": Truecaser.from_json(stored["truecaser"])})

    def words(self, text: str) -> list[str]:
        return self._truecase(self._split(text))

    def encode(self, text: str) -> list[Token]:
        """The tokens of a text. Only white space lies between them."""
        tokens, end = [], 0
        as_written = self._split(text)
        for written, word in zip(as_written, self._truecase(as_written), strict=True):
            surface = self._text(written)
            start = text.index(surface, end)
            end = start + len(surface)
            case, mask = (None, None) if self.tokenized else (Case.of(surface), mask_of(surface))
            tokens.append(Token(word, surface, start, end, case, mask))
        return tokens

    def adopt(self, token: Token) -> str:
        """The word under which this codec would number a source token that is copied through."""
        if self.tokenized:
            return token.surface
        _, joins_left, joins_right = parse(token.word)
        return spell(token.surface, joins_left, joins_right)

    def plain(self, word: str) -> str:
        """The word without its spacing marks, in lower case."""
        return self._text(word).lower()

    def decode(self, pieces: Sequence[Piece], source: Sequence[Token] = ()) -> Rendered:
        """Case and space a translation. Tokens copied from `source` keep their exact surface."""
        words = [piece if isinstance(piece, str) else self.adopt(piece) for piece in pieces]
        cased = self.truecaser.restore(words)
        following = dict(pairwise(source))
        spaced_as = _with_kept_words(pieces, source)
        parts: list[str] = []
        spans, end = [], 0
        for i, piece in enumerate(pieces):
            previous = spaced_as[i - 1]
            if i == 0:
                space = False
            elif isinstance(previous, Token) and following.get(previous) == spaced_as[i]:
                space = previous.end < following[previous].start
            else:
                space = self._is_spaced(words[i - 1], words[i])
            text = self._text(cased[i]) if isinstance(piece, str) else piece.surface
            parts.append(" " * space + text)
            end += len(parts[-1])
            spans.append((end - len(text), end))
        return Rendered("".join(parts), spans)

    def fragment(self, words: Sequence[str]) -> str:
        """The text of some words that need not start a sentence."""
        spaces = [False, *(self._is_spaced(left, right) for left, right in pairwise(words))]
        return "".join(" " * space + self._text(w) for space, w in zip(spaces, words, strict=False))

    @property
    def _truecases(self) -> bool:
        # In Chinese, the words that have case are foreign names, and their case is their own.
        return not (self.tokenized or is_chinese(self.language))

    def _split(self, text: str) -> list[str]:
        if self.tokenized:
            return tokenized_words(text)
        chinese = is_chinese(self.language)
        return [w for chunk in chunks(text) for w in _chunk_words(chunk, chinese, self.is_target)]

    def _truecase(self, words: list[str]) -> list[str]:
        if not self._truecases:
            return words
        return self.truecaser.truecase(words) if self.is_target else self.truecaser.normalise(words)

    def _text(self, word: str) -> str:
        return word if self.tokenized else parse(word)[0]

    def _is_spaced(self, left: str, right: str) -> bool:
        if self.tokenized:
            return True
        (left_text, _, joins_right), (right_text, joins_left, _) = parse(left), parse(right)
        if joins_right or joins_left:
            return False
        if left_text in _JAPANESE_ENDS and base_language(self.language) == "ja":
            return False
        boundary = self._unmarked_boundary(left_text, right_text)
        return boundary is None or boundary in self.spaced_boundaries

    def _unmarked_boundary(self, left: str, right: str) -> str | None:
        """The name of a boundary next to Chinese, whose spacing no joiner records."""
        kinds = [kind_of(text, is_chinese(self.language)) for text in (left, right)]
        return "|".join(kinds) if SIGNS.isdisjoint(kinds) and not WIDE.isdisjoint(kinds) else None

    def _usual_spaces(self, lines: Sequence[str]) -> list[str]:
        votes: Counter[str] = Counter()
        for line in lines:
            for left, right in pairwise(self.encode(line)):
                boundary = self._unmarked_boundary(left.surface, right.surface)
                if boundary and Kind.WORD in boundary.split("|"):
                    votes[boundary] += 1 if left.end < right.start else -1
        return [boundary for boundary, count in votes.items() if count > 0]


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
def _chunk_words(chunk: str, chinese: bool, is_target: bool) -> tuple[str, ...]:
    """Most chunks recur, so most text is tokenised by looking it up."""
    return tuple(mark_chunk(surfaces(chunk, chinese=chinese), chinese=chinese, is_target=is_target))
