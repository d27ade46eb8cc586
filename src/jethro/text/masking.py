"""Masks: the models see only the kind of a token that must come through unchanged."""

import json
import unicodedata
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

from jethro.text.foreign import looks_foreign, main_script
from jethro.text.numbers import is_rewritten_before
from jethro.text.spacing import text_of
from jethro.text.splitting import mask_of
from jethro.text.tokens import Mask, Token

Words = Sequence[str]
NO_PARTNER = -1

# Enough of the most frequent words to tell which script a corpus is in.
_SCRIPT_SAMPLE = 500
# A foreign word that the corpus copies less often than this has a translation.
_COPIED_SHARE = 0.8
# One that is this frequent stays a word, so that the models can learn its own contexts.
_FAMILIAR_COUNT = 5


class MaskedPair(NamedTuple):
    source: list[str]
    target: list[str]
    # For each source word that is a mask, the position of its partner in the target.
    partners: list[int]


class CopyTally(NamedTuple):
    """How often each source word occurs, and how often its translation has it too."""

    counts: Counter[str]
    copies: Counter[str]

    @classmethod
    def of(cls, sources: Sequence[Words], targets: Sequence[Words]) -> Self:
        tally = cls(Counter(map(text_of, chain.from_iterable(sources))), Counter())
        for words, translation in zip(sources, targets, strict=True):
            written = {text_of(word).casefold() for word in translation}
            if found := [text for text in map(text_of, words) if text.casefold() in written]:
                tally.copies.update(found)
        return tally


@dataclass(frozen=True)
class Masker:
    source_language: str
    target_language: str
    # The source's own. Words of another are foreign.
    script: str
    # Foreign words that the corpus translates, and those that it often copies.
    translated: frozenset[str] = frozenset()
    familiar: frozenset[str] = frozenset()

    @classmethod
    def of(cls, tally: CopyTally, source: str, target: str) -> Self:
        counts, copies = tally
        script = main_script((text for text, _ in counts.most_common(_SCRIPT_SAMPLE)), source)
        foreign = {t for t in counts if not mask_of(t) and looks_foreign(t, source, script)}
        translated = frozenset(t for t in foreign if copies[t] < _COPIED_SHARE * counts[t])
        familiar = frozenset(t for t in foreign - translated if counts[t] >= _FAMILIAR_COUNT)
        return cls(source, target, script, translated, familiar)

    def save(self, path: Path) -> None:
        stored = json.dumps(asdict(self), ensure_ascii=False, default=sorted)
        path.write_text(stored, encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = json.loads(path.read_bytes())
        return cls(
            **stored | {name: frozenset(stored[name]) for name in ("translated", "familiar")}
        )

    def mask(self, tokens: Sequence[Token]) -> list[Token]:
        """A source's tokens, as they are to be translated."""
        masks = self._masks([token.word for token in tokens])
        return [replace(t, mask=mask) if mask else t for t, mask in zip(tokens, masks, strict=True)]

    def mask_pair(self, source: Words, target: Words) -> MaskedPair:
        """For training, only what both sides have is masked, so that every rule is balanced.

        The target loses any other placeholder, span or address, which no rule may write.
        """
        masks = self._masks(source)
        kinds = [mask_of(text_of(word)) for word in target]
        partners = _partners(source, masks, target, kinds)
        written = {at: mask.word for at, mask in zip(partners, masks, strict=True) if mask}
        kept = [at for at, kind in enumerate(kinds) if at in written or kind in (None, Mask.NUMBER)]
        places = {at: place for place, at in enumerate(kept)}
        return MaskedPair(
            [
                mask.word if mask and at != NO_PARTNER else word
                for word, mask, at in zip(source, masks, partners, strict=True)
            ],
            [written.get(at, target[at]) for at in kept],
            [places.get(at, NO_PARTNER) for at in partners],
        )

    def _masks(self, words: Words) -> list[Mask | None]:
        masks = [*map(self._mask_of, words)]
        languages = self.source_language, self.target_language
        for at, mask in enumerate(masks[:-1]):
            if mask is Mask.NUMBER and is_rewritten_before(text_of(words[at + 1]), *languages):
                masks[at] = None
        return masks

    @cached_property
    def _mask_of(self) -> Callable[[str], Mask | None]:
        def find(word: str) -> Mask | None:
            if (text := text_of(word)) in self.translated or text in self.familiar:
                return None
            is_name = looks_foreign(text, self.source_language, self.script)
            return mask_of(text) or (Mask.NAME if is_name else None)

        return lru_cache(maxsize=1 << 16)(find)


def mask_alone(words: Words) -> list[str]:
    """Target text that has no source."""
    return [mask.word if (mask := mask_of(text_of(word))) else word for word in words]


def _partners(
    source: Words, masks: Sequence[Mask | None], target: Words, kinds: Sequence[Mask | None]
) -> list[int]:
    """Equal texts are partners. So, in order, are those of a kind whose text was translated."""
    partners = [NO_PARTNER] * len(source)

    def match(owed: dict[int, Hashable], offered: dict[int, Hashable]) -> None:
        free: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for at in sorted(offered.keys() - partners):
            free[offered[at]].append(at)
        for position, key in owed.items():
            if partners[position] == NO_PARTNER and free[key]:
                partners[position] = free[key].popleft()

    if owed := {at: mask for at, mask in enumerate(masks) if mask}:
        match({at: _likeness(source[at]) for at in owed}, dict(enumerate(map(_likeness, target))))
        match({at: m for at, m in owed.items() if m is not Mask.NUMBER}, dict(enumerate(kinds)))
    return partners


@lru_cache(maxsize=1 << 16)
def _likeness(word: str) -> str:
    """Languages differ in how they punctuate a number."""
    return unicodedata.normalize("NFKC", text_of(word)).replace(",", ".").casefold()
