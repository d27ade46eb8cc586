"""Text with inline codes in it, to the model's `<g1>…</g1>` and `<x2/>` and back."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count, groupby

_TAG = re.compile(r"(</?g\d+>|<x\d+/>)")


@dataclass(frozen=True)
class Code:
    """Markup that stands in the file from `start` to `end`.

    A code that `opens` a key is paired with the one that `closes` it.
    """

    start: int
    end: int
    opens: Hashable = None
    closes: Hashable = None
    keeps_order: bool = False

    @property
    def is_half(self) -> bool:
        return self.opens is not None or self.closes is not None


@dataclass(frozen=True)
class Kept:
    """Text that the model must not see."""

    text: str


Piece = str | Code | Kept


def partners(pieces: Sequence[Piece]) -> dict[int, int]:
    """For the position of each opening code, that of its closing one. The pairs nest."""
    found: dict[int, int] = {}
    waiting: dict[Hashable, list[int]] = {}
    stack: list[tuple[Hashable, int]] = []
    for at, piece in enumerate(pieces):
        if not isinstance(piece, Code):
            continue
        if piece.opens is not None:
            stack.append((piece.opens, at))
            waiting.setdefault(piece.opens, []).append(at)
        elif waiting.get(piece.closes):
            opening = waiting[piece.closes][-1]
            found[opening] = at
            while stack and stack[-1][1] >= opening:  # What opened since would overlap.
                waiting[stack.pop()[0]].pop()
    return found


def has_text(pieces: Iterable[Piece]) -> bool:
    return any(isinstance(piece, str) and piece.strip() for piece in pieces)


def render(
    pieces: Iterable[Piece], escape: Callable[[str], str], markup: Callable[[Code], str]
) -> str:
    return "".join(
        markup(piece)
        if isinstance(piece, Code)
        else escape(piece if isinstance(piece, str) else piece.text)
        for piece in pieces
    )


def joined(pieces: Iterable[Piece]) -> list[Piece]:
    """The same pieces, with neighbouring texts made one."""
    result: list[Piece] = []
    for is_text, group in groupby(filter(None, pieces), key=lambda piece: isinstance(piece, str)):
        run = list(group)
        result += ["".join(map(str, run))] if is_text else run
    return result


class Tagged:
    """A segment as the model reads it: `text`, without the white space at its ends."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        flat = [part for piece in joined(pieces) for part in _hide_lookalikes(piece)]
        pairs = partners(flat)
        numbers = count(1)
        tags: dict[int, str] = {}
        self._codes: dict[str, Code | Kept] = {}
        self._ordered: set[str] = set()
        for at, piece in enumerate(flat):
            if isinstance(piece, str):
                continue
            if at in pairs:
                number = next(numbers)
                tags[at], tags[pairs[at]] = f"<g{number}>", f"</g{number}>"
            alone = at not in tags
            if alone:
                tags[at] = f"<x{next(numbers)}/>"
            self._codes[tags[at]] = piece
            # Halves of overlapping pairs travel alone, and an end must not overtake its start.
            if isinstance(piece, Code) and (piece.keeps_order or (alone and piece.is_half)):
                self._ordered.add(tags[at])
        whole = "".join(tags.get(at) or str(piece) for at, piece in enumerate(flat))
        self.text = whole.strip()
        self._before, _, self._after = whole.partition(self.text) if self.text else (whole, "", "")

    def restore(self, translation: str) -> tuple[list[Piece], bool]:
        """The translation with each code of the source once, and whether its tags were right."""
        parts = _TAG.split(translation.strip())
        if not has_text(parts[::2]):
            return self.restore_source(), False
        placed = self._well_placed(parts)
        tokens = [part for at, part in enumerate(parts) if at % 2 == 0 or at in placed]
        tokens = self._with_missing(tokens)
        tags = [token for token in tokens if token in self._codes]
        if self._among_ordered(tags) != self._among_ordered(self._codes):
            in_order = iter(self._codes)
            tokens = [next(in_order) if token in self._codes else token for token in tokens]
        return self._pieces(tokens), len(placed) == len(parts) // 2 == len(self._codes)

    def restore_source(self) -> list[Piece]:
        return self._pieces(_TAG.split(self.text))

    def _pieces(self, tokens: list[str]) -> list[Piece]:
        return joined(
            [self._before, *(self._codes.get(each, each) for each in tokens), self._after]
        )

    def _well_placed(self, parts: list[str]) -> set[int]:
        """The positions of the source's tags, where each first occurs and if its pair nests."""
        first = {parts[at]: at for at in reversed(range(1, len(parts), 2))}
        known = sorted(first[tag] for tag in self._codes if tag in first)
        pairs = partners([_as_code(parts[at]) for at in known])
        paired = {known[index] for pair in pairs.items() for index in pair}
        return paired | {at for at in known if parts[at].startswith("<x")}

    def _with_missing(self, tokens: list[str]) -> list[str]:
        """Tags that led the source go first, and others last. Either way they stay nested."""
        present = set(tokens)
        missing = [tag for tag in self._codes if tag not in present]
        leading = set()
        for at, part in enumerate(_TAG.split(self.text)):
            if at % 2 == 0 and part.strip():
                break
            leading.add(part)
        return [
            *(tag for tag in missing if tag in leading),
            *tokens,
            *(tag for tag in missing if tag not in leading),
        ]

    def _among_ordered(self, tags: Iterable[str]) -> list[str]:
        return [tag for tag in tags if tag in self._ordered]


def _hide_lookalikes(piece: Piece) -> list[Piece]:
    if not isinstance(piece, str):
        return [piece]
    return [Kept(part) if at % 2 else part for at, part in enumerate(_TAG.split(piece))]


def _as_code(tag: str) -> Code:
    name = tag.strip("</>")
    if tag.startswith("</"):
        return Code(0, 0, closes=name)
    return Code(0, 0, opens=name if tag.startswith("<g") else None)
