"""Truecasing (Lita et al., 2003): a word is counted in its own case, not in its position's."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple, Self

from jethro.text.spacing import JOINER, text_of
from jethro.text.splitting import mask_of
from jethro.text.tokens import APOSTROPHES, Case, Mask, Token

_STOPS = frozenset(JOINER + stop for stop in ".!?")
_OPENING = frozenset(sign + JOINER for sign in "\"'“‘„«([¿¡") | {"-", "–", "—", "«"}
# What follows the first word of `os.path` or `print()`, whose case is not the sentence's to change.
_CODE = frozenset(JOINER + sign + JOINER for sign in ".(=")
_APOSTROPHES = frozenset(JOINER + sign + JOINER for sign in APOSTROPHES)
# A headline has this many capitals, and no small word longer than `with`.
_SHORTEST_HEADLINE, _LONGEST_SMALL_WORD = 2, 4


@dataclass(frozen=True)
class Casing:
    """How a translation is cased beyond its words' own forms."""

    # Whether its first word starts a sentence.
    opens: bool = True
    everywhere: Case | None = None
    # By position.
    cases: Mapping[int, Case] = field(default_factory=dict)


class CaseTally(NamedTuple):
    """Counts of words, which add up over the parts of a corpus."""

    everywhere: Counter[str]
    openers: Counter[str]
    # Wherever a sentence may start.
    first: Counter[str]
    # For a word before a stop, the capitals that follow less the small letters.
    stop_votes: Counter[str]

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> Self:
        first, stop_votes = Counter[str](), Counter[str]()
        for words in sentences:
            for position, before_stop in _possible_starts(words):
                word = words[position]
                first[word] += 1
                if before_stop:
                    stop_votes[before_stop] += word[0].isupper() - word[0].islower()
        openers = Counter(words[0] for words in sentences if words)
        return cls(Counter(chain.from_iterable(sentences)), openers, first, stop_votes)


@dataclass(frozen=True)
class Truecaser:
    """What a corpus shows about case. The default has learnt nothing and changes nothing."""

    # How often each cased word occurs other than at the start of a sentence.
    counts: dict[str, int] = field(default_factory=dict)
    # Whether sentences start with a capital, and the words that stay small even there.
    capitalises: bool = False
    always_lower: frozenset[str] = frozenset()
    # Words whose full stop does not end a sentence.
    abbreviations: frozenset[str] = frozenset()

    @classmethod
    def of(cls, tally: CaseTally) -> Self:
        everywhere, openers, first, stop_votes = tally
        counts = {w: n - first[w] for w, n in everywhere.items() if w.lower() != w.upper()}
        if sum(n * (w[0].isupper() - w[0].islower()) for w, n in openers.items()) <= 0:
            return cls(counts)
        return cls(
            counts,
            capitalises=True,
            always_lower=frozenset(w for w in openers if first[w] > first[_capitalised(w)]),
            abbreviations=frozenset(word for word, votes in stop_votes.items() if votes < 0),
        )

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        sets = {name: frozenset(stored[name]) for name in ("always_lower", "abbreviations")}
        return cls(stored["counts"], stored["capitalises"], **sets)

    def truecase(self, words: Sequence[str]) -> list[str]:
        """Take the capital from each sentence's first word, if it is more usual without.

        In a headline, every word takes its usual form.
        """
        if _is_headline(words):
            return [self._usual_form(word) for word in words]
        cased = list(words)
        for position in self._starts(words):
            word = words[position]
            lower = word.lower()
            if _capitalised(lower) == word and self._count(lower) >= max(self._count(word), 0):
                cased[position] = lower
        return cased

    def normalise(self, words: Sequence[str]) -> list[str]:
        """Truecase a source, where unknown capitals fall back on known forms."""
        cased = self.truecase(words)
        for position, word in enumerate(cased):
            in_markup = position > 0 and cased[position - 1].endswith(JOINER)
            if word[0].isupper() and word not in self.counts and not in_markup:
                cased[position] = self._usual_form(word)
        return cased

    def casing(self, source: Sequence[Token], links: Iterable[tuple[int, int]]) -> Casing:
        """What truecasing took from a source, for its translation to get back."""
        words = {at: t for at, t in enumerate(source) if not t.mask and t.case is not Case.UNCASED}
        if not words:
            return Casing()
        folded = {at: t.case for at, t in words.items() if _is_folded(t)}
        if Case.UPPER in folded.values() and all(t.surface.isupper() for t in words.values()):
            return Casing(everywhere=Case.UPPER)
        is_headline = _is_headline([token.surface for token in words.values()])
        is_title = is_headline and any(at > min(words) for at in folded)
        if is_title and not any(token.case is Case.LOWER for token in words.values()):
            return Casing(everywhere=Case.TITLE)
        cases = {
            target: case
            for position, target in links
            if (case := folded.get(position)) is Case.UPPER
            or (case := Case.TITLE if is_title and source[position].surface[0].isupper() else None)
        }
        first = source[0]
        is_small = (
            first.case is Case.LOWER and not first.mask and first.word not in self.always_lower
        )
        return Casing(opens=not (is_small and self.capitalises), cases=cases)

    def restore(self, words: Sequence[str], casing: Casing) -> list[str]:
        """Start sentences as the corpus does, and case words as their source was."""
        cased = list(words)
        for position, before in _possible_starts(words) if self.capitalises else ():
            is_start = before not in self.abbreviations if before else casing.opens
            if is_start and words[position] not in self.always_lower:
                cased[position] = _capitalised(words[position])
        for position, word in enumerate(words):
            case = casing.cases.get(position, casing.everywhere)
            if case is Case.UPPER and Case.of(word) is not Case.MIXED:
                cased[position] = word.upper()
            elif case is Case.TITLE and not (position and words[position - 1] in _APOSTROPHES):
                cased[position] = _capitalised(word)
        return cased

    def _starts(self, words: Sequence[str]) -> list[int]:
        return [at for at, before in _possible_starts(words) if before not in self.abbreviations]

    def _count(self, word: str) -> int:
        """An unknown word ranks below one that was seen only at the start of sentences."""
        return self.counts.get(word, -1)

    def _usual_form(self, word: str) -> str:
        if Case.of(word) not in (Case.TITLE, Case.UPPER):
            return word
        best = max(word.lower(), word, word.capitalize(), key=self._count)
        return best if best in self.counts else word


def _possible_starts(words: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Each position where a sentence may start, with the word before the stop that led there."""
    stops = [position for position, word in enumerate(words) if word in _STOPS and position]
    for stop in [-1, *stops]:
        position = stop + 1
        while position < len(words) and _leads_in(words[position]):
            position += 1
        if position < len(words) and _CODE.isdisjoint(words[position + 1 : position + 2]):
            yield position, words[stop - 1] if stop > 0 else ""


def _leads_in(word: str) -> bool:
    return word in _OPENING or mask_of(text_of(word)) is Mask.EMOJI


def _capitalised(word: str) -> str:
    """Names such as `iOS` and `max_size` keep their spelling, as do addresses."""
    return word.capitalize() if word.islower() and set(word).isdisjoint("_.:@") else word


def _is_folded(token: Token) -> bool:
    return Case.of(text_of(token.word)) is not token.case


def _is_headline(words: Sequence[str]) -> bool:
    small = [word for word in words if word.islower()]
    if any(len(word) > _LONGEST_SMALL_WORD for word in small):
        return False
    return sum(word[0].isupper() for word in words) >= max(_SHORTEST_HEADLINE, len(small) + 1)
