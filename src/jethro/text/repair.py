"""The last resort that keeps in a translation what can only be copied, and as often."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate

from jethro.text.codec import Codec
from jethro.text.foreign import ForeignTokens
from jethro.text.numbers import figure, says, spellings, values
from jethro.text.spacing import parse
from jethro.text.splitting import mask_of
from jethro.text.tokens import Mask, Piece, Token
from jethro.text.vocabulary import Vocabulary

# A source position and a target position.
Link = tuple[int, int]

# The most pieces that a number in words is looked for in.
_LONGEST_SPELLING = 12


@dataclass(eq=False)
class _Slot:
    """A piece of the output, with the source positions that it translates."""

    piece: Piece
    sources: set[int]
    # Whether it is the counterpart of a source token that is owed.
    claimed: bool = False

    @property
    def text(self) -> str:
        return parse(self.piece)[0] if isinstance(self.piece, str) else self.piece.surface

    def claim(self, position: int) -> None:
        self.claimed = True
        self.sources.add(position)


class Repairer:
    """Owes the output each masked or foreign source token. A number may change its form."""

    def __init__(self, source: Codec, target: Codec, source_vocabulary: Vocabulary) -> None:
        self._source, self._target = source, target
        self._foreign = ForeignTokens(source.language, source_vocabulary)

    def repair(
        self, pieces: Sequence[Piece], links: Iterable[Link], source: Sequence[Token]
    ) -> tuple[list[Piece], list[Link]]:
        if self._source.tokenized:
            return list(pieces), list(links)
        slots = [_Slot(piece, set()) for piece in pieces]
        for source_position, target_position in links:
            slots[target_position].sources.add(source_position)
        slots = _without_stutter(slots, source)

        owed = [at for at, token in enumerate(source) if token.mask or token in self._foreign]
        unmatched = _claim_equals(slots, owed, source)
        _restore_signs(slots, source)
        for position in [at for at in unmatched if not self._claim_value(slots, at, source)]:
            _supply(slots, position, source[position])
        slots = [slot for slot in slots if not self._is_surplus(slot, source)]
        slots = slots or [_Slot(token, {position}) for position, token in enumerate(source)]
        return (
            [slot.piece for slot in slots],
            sorted((position, at) for at, slot in enumerate(slots) for position in slot.sources),
        )

    def _claim_value(self, slots: list[_Slot], position: int, source: Sequence[Token]) -> bool:
        """Look for a number under another magnitude, in words, or as a month."""
        if not figure(source[position].surface):
            return False
        surfaces = [token.surface for token in source]
        worth = _worth(surfaces, position, self._source.language)
        texts, language = [slot.text for slot in slots], self._target.language
        unscaled = values(surfaces[position], "", self._source.language)
        words = frozenset().union(*(spellings(value, language) for value in worth | unscaled))

        def keeps(at: int) -> bool:
            if figure(texts[at]):
                # Equal figures are paired already, and version 3.10 is not 3.1.
                found = _worth(texts, at, language)
                rescaled = worth != unscaled or found != values(texts[at], "", language)
                return rescaled and not worth.isdisjoint(found)
            # Words such as `one` and `may` also translate other things than numbers.
            is_near = min((abs(other - position) for other in slots[at].sources), default=0) <= 1
            return is_near and _starts_spelling(texts, at, words)

        for at, slot in enumerate(slots):
            if not slot.claimed and keeps(at):
                slot.claim(position)
                return True
        return False

    def _is_surplus(self, slot: _Slot, source: Sequence[Token]) -> bool:
        """A number stays unless it only repeats one, since the source can have it in words."""
        mask = mask_of(slot.text)
        if slot.claimed or mask is None:
            return False
        if mask is not Mask.NUMBER:
            return True
        surfaces, language = [token.surface for token in source], self._source.language
        equal = {at for at, surface in enumerate(surfaces) if figure(surface) == figure(slot.text)}
        if not equal or not slot.sources <= equal:
            return False
        words = frozenset().union(
            *(spellings(v, language) for v in values(slot.text, "", language))
        )
        return not any(says(surface, words) for surface in surfaces)


def _worth(texts: Sequence[str], at: int, language: str) -> set[Decimal]:
    return values(texts[at], "".join(texts[at + 1 : at + 2]), language)


def _starts_spelling(texts: Sequence[str], at: int, words: frozenset[str]) -> bool:
    """Whether a run of pieces from `at` says one of the words, and needs its first piece to."""
    runs = accumulate(texts[at : at + _LONGEST_SPELLING])
    return any(says(run, words) and not says(run[len(texts[at]) :], words) for run in runs)


def _without_stutter(slots: list[_Slot], source: Sequence[Token]) -> list[_Slot]:
    """Drop copies that repeat the copy before them, while there are more than in the source."""
    excess = Counter(slot.text for slot in slots if isinstance(slot.piece, Token))
    excess.subtract(token.surface for token in source)
    kept = slots[:1]
    for slot in slots[1:]:
        are_copies = isinstance(slot.piece, Token) and isinstance(kept[-1].piece, Token)
        if are_copies and slot.text == kept[-1].text and excess[slot.text] > 0:
            excess[slot.text] -= 1
            kept[-1].sources |= slot.sources
        else:
            kept.append(slot)
    return kept


def _claim_equals(slots: list[_Slot], owed: list[int], source: Sequence[Token]) -> list[int]:
    """Pair owed tokens with equal pieces, linked ones first. Returns the positions left over."""
    equal: defaultdict[str, list[_Slot]] = defaultdict(list)
    for slot in slots:
        equal[figure(slot.text) or slot.text].append(slot)

    def claim(position: int, *, linked: bool) -> bool:
        surface = source[position].surface
        for slot in equal[figure(surface) or surface]:
            if not slot.claimed and (position in slot.sources or not linked):
                slot.claim(position)
                return True
        return False

    unlinked = [position for position in owed if not claim(position, linked=True)]
    return [position for position in unlinked if not claim(position, linked=False)]


def _restore_signs(slots: list[_Slot], source: Sequence[Token]) -> None:
    """`5` keeps `-5`, `$5` or `5%` only if a piece beside it may be saying the sign."""
    for at, slot in enumerate(slots):
        if not (slot.claimed and _is_bare(slot.text)):
            continue
        beside = slots[max(at - 1, 0) : at] + slots[at + 1 : at + 2]
        for position in sorted(slot.sources):
            token = source[position]
            is_signed = token.mask is Mask.NUMBER and not _is_bare(token.surface)
            is_said = any(not other.sources or position in other.sources for other in beside)
            if is_signed and not is_said and figure(token.surface) == figure(slot.text):
                slot.piece = token


def _is_bare(number: str) -> bool:
    return number[0].isdecimal() and number[-1].isdecimal()


def _supply(slots: list[_Slot], position: int, token: Token) -> None:
    """Put a missing mask in place of the wrong one that it became, or else insert the token."""
    for slot in slots if token.mask else ():
        if position in slot.sources and not slot.claimed and mask_of(slot.text):
            slot.piece, slot.claimed = token, True
            return
    slots.insert(_place(slots, position), _Slot(token, {position}, claimed=True))


def _place(slots: Sequence[_Slot], position: int) -> int:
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
