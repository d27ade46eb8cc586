"""The last resort that keeps in a translation what can only be copied, and as often."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import accumulate, groupby

import regex

from jethro.text.masking import Masker
from jethro.text.numbers import figure, is_number, magnitude, multiplied, says, spellings, values
from jethro.text.spacing import text_of
from jethro.text.splitting import mask_of
from jethro.text.tokens import Mask, Piece, Token

# The most pieces that a number in words is looked for in.
_LONGEST_SPELLING = 12
# These take their arguments, or open and close, by their order alone.
_ORDERED = regex.compile(
    r"%(?!\d+\$|[(<{%]|\d+$|\w+%$).*|\{(?:[:!%].*)?\}|\{\{[#/^].*|<.*(?<!/)>|\[.*", regex.DOTALL
)
_MAX_REPEATS = 2


@dataclass(eq=False)
class Slot:
    """A piece of the output, with the source positions that it translates."""

    piece: Piece
    sources: set[int]
    # Whether it is the counterpart of a source token that is owed, and whether repair put it there.
    is_claimed: bool = False
    is_supplied: bool = False
    is_term: bool = False
    # In the hypothesis, if it comes from there.
    position: int | None = None

    @property
    def text(self) -> str:
        return text_of(self.piece) if isinstance(self.piece, str) else self.piece.surface


@dataclass(frozen=True)
class Repairer:
    """Owes the output each mask, each number, and each word that the corpus always copies."""

    masker: Masker

    def repair(self, slots: list[Slot], source: Sequence[Token]) -> list[Slot]:
        slots = _without_stutter(slots, source)
        masks = [at for at, token in enumerate(source) if token.mask]
        others = [at for at, token in enumerate(source) if not token.mask and self._is_owed(token)]
        in_terms = {at for slot in slots if slot.is_term for at in slot.sources}
        others = [at for at in others if at not in in_terms]
        missing = [at for at in masks if not _claim_copy(slots, source[at])]
        missing += [at for at in others if not self._claim_word(slots, at, source)]
        for position in missing:
            _supply(slots, position, self._in_full(slots, source, position))
        slots = [slot for slot in slots if not _is_surplus(slot, source)]
        _restore_order(slots)
        return slots or [Slot(token, {at}, is_supplied=True) for at, token in enumerate(source)]

    def _in_full(self, slots: list[Slot], source: Sequence[Token], position: int) -> Token:
        """What to supply. `3万` becomes `30,000`, in place of any other words for that value."""
        token, language = source[position], self.masker.target_language
        following = "".join(each.surface for each in source[position + 1 : position + 2])
        is_word = token.mask or mask_of(token.surface) is not Mask.NUMBER
        if is_word or (factor := magnitude(following, self.masker.source_language)) == 1:
            return token

        def is_wrong(slot: Slot) -> bool:
            is_numeral = is_number(slot.text, language) or slot.text == following
            return (
                is_numeral and not slot.is_claimed and bool(slot.sources & {position, position + 1})
            )

        slots[:] = [slot for slot in slots if not is_wrong(slot)]
        return replace(token, surface=multiplied(token.surface, factor, language))

    def _is_owed(self, token: Token) -> bool:
        return text_of(token.word) in self.masker.familiar or bool(mask_of(token.surface))

    def _claim_word(self, slots: list[Slot], position: int, source: Sequence[Token]) -> bool:
        """It may gain an ending, and a number may have another magnitude, or be a month."""
        token = source[position]
        is_figure = mask_of(token.surface) is Mask.NUMBER

        def keeps(at: int) -> bool:
            if is_figure:
                return self._keeps_value(slots, at, source, position)
            text, sought = slots[at].text.casefold(), text_of(token.word).casefold()
            return text == sought or (position in slots[at].sources and text.startswith(sought))

        for at in sorted(range(len(slots)), key=lambda at: position not in slots[at].sources):
            if not slots[at].is_claimed and keeps(at):
                slots[at].is_claimed = True
                slots[at].sources.add(position)
                return True
        return False

    def _keeps_value(
        self, slots: list[Slot], at: int, source: Sequence[Token], position: int
    ) -> bool:
        own, language = self.masker.source_language, self.masker.target_language
        surfaces = [token.surface for token in source[position : position + 2]]
        texts, worth = [slot.text for slot in slots[at:][:_LONGEST_SPELLING]], _worth(surfaces, own)
        if figure(texts[0]):
            return not worth.isdisjoint(_worth(texts, language))
        # Words such as `one` and `may` also translate other things than numbers.
        is_near = min((abs(other - position) for other in slots[at].sources), default=0) <= 1
        words = frozenset().union(*(spellings(value, language) for value in worth))
        return is_near and _starts_spelling(texts, words)


def _worth(texts: Sequence[str], language: str) -> set[Decimal]:
    return values(texts[0], "".join(texts[1:2]), language)


def _starts_spelling(texts: Sequence[str], words: frozenset[str]) -> bool:
    """Whether a run of pieces says one of the words, and needs its first piece to."""
    runs = accumulate(texts)
    return any(says(run, words) and not says(run[len(texts[0]) :], words) for run in runs)


def _without_stutter(slots: list[Slot], source: Sequence[Token]) -> list[Slot]:
    """A word is not written more often in a row than twice, or than any is in the source."""
    runs = (len([*run]) for _, run in groupby(token.surface.casefold() for token in source))
    most = max(_MAX_REPEATS, *runs)
    copies = Counter(token.surface.casefold() for token in source)
    kept: list[Slot] = []
    for text, group in groupby(slots, lambda slot: slot.text.casefold()):
        run = list(group)
        are_copies = all(isinstance(slot.piece, Token) for slot in run)
        limit = copies[text] if are_copies else most
        limit = len(run) if any(slot.is_term for slot in run) else limit
        kept += run[:limit]
        kept[-1].sources.update(*(slot.sources for slot in run[limit:]))
    return kept


def _claim_copy(slots: list[Slot], token: Token) -> bool:
    for slot in slots:
        if slot.piece is token:
            slot.is_claimed = True
            return True
    return False


def _is_surplus(slot: Slot, source: Sequence[Token]) -> bool:
    """A number stays unless it comes from a mask, since the source can have it in words."""
    if slot.is_claimed:
        return False
    if isinstance(slot.piece, Token):
        return slot.piece.mask is not None
    if (mask := mask_of(slot.text)) is Mask.NUMBER:
        return bool(slot.sources) and all(source[at].mask for at in slot.sources)
    return mask is not None


def _restore_order(slots: list[Slot]) -> None:
    """`%s has %d` must not become `%d in %s`, which would crash the program that prints it."""
    for kind in (Mask.PLACEHOLDER, Mask.TAG):
        ordered = [
            (at, slot.piece.start)
            for at, slot in enumerate(slots)
            if isinstance(slot.piece, Token) and slot.piece.mask is kind
            if _ORDERED.fullmatch(slot.text)
        ]
        moved = [slots[at] for at, _ in sorted(ordered, key=lambda each: each[1])]
        for (at, _), slot in zip(ordered, moved, strict=True):
            slots[at] = slot


def _supply(slots: list[Slot], position: int, token: Token) -> None:
    """Put a missing number in place of the wrong one that it became, or else insert the token."""
    supplied = Slot(token, {position}, is_claimed=True, is_supplied=True)
    for at, slot in enumerate(slots):
        if position in slot.sources and not slot.is_claimed and mask_of(slot.text):
            slots[at] = supplied
            return
    slots.insert(place_beside(slots, position), supplied)


def place_beside(slots: Sequence[Slot], position: int) -> int:
    """Beside the translation of the nearest source token, on the same side as in the source."""
    neighbours = [
        (abs(other - position), other > position, at if other > position else -at)
        for at, slot in enumerate(slots)
        for other in slot.sources
        if other != position
    ]
    if not neighbours:
        return len(slots) if position else 0
    _, follows, at = min(neighbours)
    return at if follows else 1 - at
