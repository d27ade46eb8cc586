"""The stretches of an HTML page that are translated as one: text, with its inline elements."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from jethro.corpus.formats.original import Original
from jethro.translation.documents.html_tokens import BLOCKS, Element, Token, names
from jethro.translation.documents.inline import Code, Piece, partners

# These may hold any few words of a sentence. Links and the like, side by side, are a menu.
_STYLING = names("b big del em font i ins mark s small span strike strong sub sup u")
_WHITE_SPACE = re.compile(r"[ \t\r\n\f]+")
_SENTENCE_GOES_ON = re.compile(r"\s*(\w)")


class Passage(NamedTuple):
    start: int
    end: int
    pieces: list[Piece]


class _Text(NamedTuple):
    start: int
    end: int
    text: str


_Run = list[_Text | Code]


def plain_text(raw: str) -> str:
    """As a browser shows it. To the model, a line break in the page's code would end a sentence."""
    return html.unescape(_WHITE_SPACE.sub(" ", raw))


def has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def find_passages(
    tokens: Sequence[Token], file: Original, is_wanted: Callable[[Element], bool]
) -> Iterator[Passage]:
    """The passages made of the text of those elements that are wanted."""
    run: _Run = []
    for token in tokens:
        kind, start, end, element = token
        if _is_boundary(token, file):
            yield from _passages(run, file)
            run = []
        elif kind == "text" and is_wanted(element):
            run.append(_Text(start, end, plain_text(file.text[start:end])))
        else:
            opens, closes = (element if kind == each else None for each in ("start", "end"))
            run.append(Code(start, end, opens, closes))
    yield from _passages(run, file)


def _is_boundary(token: Token, file: Original) -> bool:
    if token.kind in ("text", "other") or token.element.is_foreign:
        return False
    if token.element.name == "br":
        following = _SENTENCE_GOES_ON.match(file.text, token.end)
        return not (following and following[1].islower())
    return token.element.name in BLOCKS


def _passages(run: _Run, file: Original) -> Iterator[Passage]:
    run = _fold_textless_pairs(run)
    pairs = _pairs(run)
    paired = {at for pair in pairs.items() for at in pair}
    # A tag without its partner styles all that follows or precedes it, so no word may cross it.
    halves = [
        at
        for at, item in enumerate(run)
        if isinstance(item, Code) and item.is_half and at not in paired
    ]
    stretches = [(a + 1, b) for a, b in zip([-1, *halves], [*halves, len(run)], strict=True)]
    while stretches:
        first, stop = stretches.pop()
        children = list(_children(first, stop, pairs))
        wrappers = [(a, b) for a, b in children if a < b]
        is_prose = any(_is_words(run[a]) for a, _ in children) or (
            len(wrappers) > 1 and any(_is_styling(run[a]) for a, _ in wrappers)
        )
        if is_prose:
            yield _passage(run[first:stop], file)
        else:
            stretches += [(a + 1, b) for a, b in wrappers]


def _children(first: int, stop: int, pairs: dict[int, int]) -> Iterator[tuple[int, int]]:
    """The first and last position of each outermost item. A pair that was cut is no item."""
    while first < stop:
        last = pairs.get(first, first)
        last = last if last < stop else first
        yield first, last
        first = last + 1


def _fold_textless_pairs(run: _Run) -> _Run:
    """`<code>…</code>` or an icon becomes one code."""
    pairs = _pairs(run)
    texts = [0, *accumulate(isinstance(item, _Text) for item in run)]
    folded: _Run = []
    at = 0
    while at < len(run):
        last = pairs.get(at, at)
        if last > at and texts[last] == texts[at]:
            folded.append(Code(run[at].start, run[last].end))
            at = last
        else:
            folded.append(run[at])
        at += 1
    return folded


def _passage(run: _Run, file: Original) -> Passage:
    """Without the white space at its ends, which is the page's layout, or the comments there."""

    def is_padding(item: _Text | Code) -> bool:
        if isinstance(item, _Text):
            return not item.text.strip()
        return file.text.startswith(("<!", "<?"), item.start)

    inner = [at for at, item in enumerate(run) if not is_padding(item)]
    run = run[inner[0] : inner[-1] + 1]
    raw = file.text[run[0].start : run[-1].end]
    start = run[-1].end - len(raw.lstrip(" \t\r\n\f"))
    end = run[0].start + len(raw.rstrip(" \t\r\n\f"))
    pieces: list[Piece] = [
        item
        if isinstance(item, Code)
        else plain_text(file.text[max(item.start, start) : min(item.end, end)])
        for item in run
    ]
    return Passage(start, end, pieces)


def _pairs(run: _Run) -> dict[int, int]:
    return partners([item if isinstance(item, Code) else "" for item in run])


def _is_words(item: _Text | Code) -> bool:
    return isinstance(item, _Text) and has_words(item.text)


def _is_styling(item: _Text | Code) -> bool:
    element = item.opens if isinstance(item, Code) else None
    return isinstance(element, Element) and element.name in _STYLING
