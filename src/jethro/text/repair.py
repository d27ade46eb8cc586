"""The last resort that keeps numbers, placeholders, tags and addresses in a translation."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from jethro.text.spacing import parse
from jethro.text.splitting import mask_of
from jethro.text.tokens import Mask, Piece, Token

# A source position and a target position.
Link = tuple[int, int]


@dataclass(eq=False)
class _Slot:
    """A piece of the output, with the source positions that it translates."""

    piece: Piece
    sources: set[int]
    # Whether it is the counterpart of a masked source token.
    claimed: bool = False

    @property
    def text(self) -> str:
        return parse(self.piece)[0] if isinstance(self.piece, str) else self.piece.surface


def restore_masks(
    pieces: Sequence[Piece], links: Iterable[Link], source: Sequence[Token]
) -> tuple[list[Piece], list[Link]]:
    """Make each masked source token appear in the output as often as in the source."""
    if any(token.case is None for token in source):
        return list(pieces), list(links)  # Text that came tokenised has no masks.
    slots = [_Slot(piece, set()) for piece in pieces]
    for source_position, target_position in links:
        slots[target_position].sources.add(source_position)

    for position in _claim_counterparts(slots, source):
        _supply(slots, position, source[position])
    owed = {_identity(token.surface) for token in source if token.mask}
    slots = [slot for slot in slots if not _is_surplus(slot, owed)]
    return (
        [slot.piece for slot in slots],
        sorted((position, at) for at, slot in enumerate(slots) for position in slot.sources),
    )


def _identity(text: str) -> str:
    """Numbers compare by their digits, so `2,000` is `2.000`, and `3` is kept by `3rd`."""
    if text[0].isdecimal() and mask_of(text) in (Mask.NUMBER, None):
        return "".join(str(unicodedata.decimal(c)) for c in text if c.isdecimal())
    return text


def _claim_counterparts(slots: list[_Slot], source: Sequence[Token]) -> list[int]:
    """Pair masked tokens with equal pieces, linked ones first. Returns the positions left over."""
    equal: defaultdict[str, list[_Slot]] = defaultdict(list)
    for slot in slots:
        equal[_identity(slot.text)].append(slot)

    def claim(position: int, *, linked: bool) -> bool:
        for slot in equal[_identity(source[position].surface)]:
            if not slot.claimed and (position in slot.sources or not linked):
                slot.claimed = True
                slot.sources.add(position)
                return True
        return False

    masked = [position for position, token in enumerate(source) if token.mask]
    unlinked = [position for position in masked if not claim(position, linked=True)]
    return [position for position in unlinked if not claim(position, linked=False)]


def _supply(slots: list[_Slot], position: int, token: Token) -> None:
    """Put a missing token in place of the wrong mask that it became, or else insert it."""
    for slot in slots:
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


def _is_surplus(slot: _Slot, owed: set[str]) -> bool:
    """A number that the source lacks may stay, since the source can have it in words."""
    mask = mask_of(slot.text)
    if slot.claimed or mask is None:
        return False
    return mask is not Mask.NUMBER or _identity(slot.text) in owed
