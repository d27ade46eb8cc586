"""A glossary, and where its terms are in a line."""

import json
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from jethro.corpus.pairs import Pair
from jethro.errors import UNREADABLE, InputError, ModelError
from jethro.files import replacing, writing_model
from jethro.memory.fuzzy import terms_of
from jethro.text.patterns import HAN
from jethro.text.splitting import compiled
from jethro.text.tokens import Mask, Span, Token

FILE_NAME = "glossary.json"
MAX_TERM_CHARACTERS, MAX_FORMS = 200, 50
# A program needs these, so no term may take their place.
_UNTOUCHABLE = (Mask.PLACEHOLDER, Mask.TAG)
# `C++` and `C#` are not `C`.
_GOES_ON = re.compile(r"(?<=[A-Za-z])(?:\+\+|#)")


class Found(NamedTuple):
    span: Span
    # Empty if the term is not to be translated.
    targets: Sequence[str]


class Glossary:
    def __init__(self, targets: dict[str, list[str]]) -> None:
        """From each source term to its forms."""
        self.targets = targets

    @classmethod
    def of(cls, pairs: Iterable[Pair]) -> Self:
        """A source that is repeated has several forms."""
        targets: dict[str, list[str]] = {}
        for pair in pairs:
            source, target = " ".join(pair.source.split()), " ".join(pair.target.split())
            forms = targets.setdefault(source, [])
            if target not in forms:
                forms.append(target)
            if problem := _problem(source, forms):
                raise InputError(f"{pair.origin or 'The glossary'}: {problem}.")
        return cls({source: [*filter(None, forms)] for source, forms in targets.items()})

    def save(self, folder: Path) -> None:
        with writing_model(folder), replacing(folder / FILE_NAME) as file:
            json.dump(self.targets, file, ensure_ascii=False, indent=0)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            stored = json.loads(path.read_bytes()).items()
            if not all(isinstance(forms, list) for _, forms in stored):
                raise TypeError
            return cls.of(Pair(source, form) for source, forms in stored for form in forms or [""])
        except (*UNREADABLE, InputError):
            raise ModelError(f"The glossary is damaged: {path}. Store it again.") from None

    def __len__(self) -> int:
        return len(self.targets)

    def find(
        self, line: str, tokens: Sequence[Token], is_known: Callable[[str], bool] | None = None
    ) -> list[Found]:
        """Every occurrence, even those that overlap.

        A term starts and ends where tokens do. Given `is_known`, it may also cut a Chinese word
        that is unknown, or shorter than itself.
        """
        text, starts, ends = "", dict[int, int](), dict[int, int]()
        # Where a known word may be cut, the length that a term needs to do so.
        needs: dict[int, int] = {}
        for token in tokens:
            start = len(text)
            text += "\0" if token.mask in _UNTOUCHABLE else _token_key(token.surface)
            starts[start], ends[len(text)] = token.start, token.end
            if is_known and not token.mask and _is_divisible(token.surface):
                need = (len(token.surface) + 1) * is_known(token.word)
                for inner in range(1, len(token.surface)):
                    starts[start + inner] = ends[start + inner] = token.start + inner
                    needs[start + inner] = need
        found, openings = [], self._openings
        for start in starts:
            if text[start : start + 2] not in openings and text[start : start + 1] not in openings:
                continue
            for key in self._keys_at(text, start):
                end = start + len(key)
                if end in ends and len(key) >= max(needs.get(start, 0), needs.get(end, 0)):
                    span = starts[start], ends[end]
                    if not _GOES_ON.match(line, span[1]):
                        found += self._meant(key, line[slice(*span)], span)
        return found

    def _keys_at(self, text: str, start: int) -> Iterator[str]:
        keys, at = self._keys, 0
        for end in range(start + 1, len(text) + 1):
            at = bisect_left(keys, part := text[start:end], at)
            if at == len(keys) or not keys[at].startswith(part):
                return
            if keys[at] == part:
                yield part

    def _meant(self, key: str, surface: str, span: Span) -> list[Found]:
        """Of terms that differ in case, the one that is written so wins."""
        surface, words = " ".join(surface.split()), _words(surface)
        sources = [source for source in self._sources[key] if _words(source) == words]
        # `US` and a name such as `Windows` are not the common words.
        if surface.islower():
            sources = [s for s in sources if s.islower() or (self.targets[s] and not s.isupper())]
        elif not surface.isupper():
            sources = [source for source in sources if not source.isupper()]
        if surface in sources:
            sources = [surface]
        forms = dict.fromkeys(form for source in sources for form in self.targets[source])
        return [Found(span, [*forms])] if sources else []

    @cached_property
    def _sources(self) -> dict[str, list[str]]:
        sources: dict[str, list[str]] = {}
        for source in self.targets:
            sources.setdefault(_key(source), []).append(source)
        return sources

    @cached_property
    def _keys(self) -> list[str]:
        return sorted(self._sources)

    @cached_property
    def _openings(self) -> set[str]:
        return {key[:2] for key in self._sources}


def longest(found: Iterable[Found]) -> list[Found]:
    """Of occurrences that overlap, the longest stays, and then the first. They come in order."""
    kept, taken = [], set[int]()
    for each in sorted(found, key=lambda each: (each.span[0] - each.span[1], each.span[0])):
        if taken.isdisjoint(characters := range(*each.span)):
            taken.update(characters)
            kept.append(each)
    return sorted(kept, key=lambda each: each.span)


def _problem(source: str, forms: list[str]) -> str:
    if not source:
        return f"{forms[-1]!r} has no source term. Give it one, or remove it"
    if max(len(source), len(forms[-1])) > MAX_TERM_CHARACTERS:
        return f"a term may have {MAX_TERM_CHARACTERS} characters. Teach a sentence with `learn`"
    if len(forms) > MAX_FORMS:
        return f"{source!r} has over {MAX_FORMS} forms. Remove some"
    if len(forms) > 1 and "" in forms:
        return f"{source!r} has a translation, and an empty one, which forbids any. Remove one"
    return ""


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("’", "'")


def _key(text: str) -> str:
    return "".join(_normal(text).casefold().split())


_token_key = lru_cache(maxsize=1 << 16)(_key)


@lru_cache(maxsize=1 << 16)
def _words(text: str) -> list[str]:
    return terms_of(_normal(text))


@lru_cache(maxsize=1 << 16)
def _is_divisible(surface: str) -> bool:
    return len(_key(surface)) == len(surface) and bool(compiled(f"{HAN}+").fullmatch(surface))
