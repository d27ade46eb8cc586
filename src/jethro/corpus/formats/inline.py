"""The inline codes of TMX and XLIFF, spelt as `<g1>…</g1>` if paired and as `<x2/>` if not.

Codes are numbered in the order of the source, and a target's codes take the numbers of those that
they correspond to. So a segment is spelt the same whichever tool or format it comes from.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from lxml import etree

from jethro.corpus.formats.xml_units import Element, local_name

_STARTS = frozenset({"bpt", "bx", "sc"})
_ENDS = {"ept": "bpt", "ex": "bx", "ec": "sc"}
# What these hold, if anything, is the markup of the original document.
_NATIVE = frozenset({*_STARTS, *_ENDS, "ph", "x", "it", "ut"})
_WRAPPERS = frozenset({"g", "pc", "hi"})
_ANNOTATIONS = frozenset({"mrk", "sm", "em"})
_TRADOS_DELETIONS = frozenset({"x-sdl-deleted", "x-sdl-feedback-deleted"})
_MEMOQ_CHANGE = "{MQXliff}tctype"


class SegmentError(ValueError):
    """A segment cannot be read. The message is a reason to skip it, such as 'a bad <cp>'."""


@dataclass(eq=False, slots=True)
class Code:
    """One mark in a segment. An element that wraps text gives two, which share it."""

    element: Element
    role: Literal["open", "close", "alone"]
    number: int = 0
    # For a closing mark, the one that opened it.
    opener: "Code | None" = None

    def __str__(self) -> str:
        return {"open": "<g{}>", "close": "</g{}>", "alone": "<x{}/>"}[self.role].format(
            self.number
        )


Content: TypeAlias = list[str | Code]


def content_of(segment: Element) -> Content:
    """A segment's text and codes, in order and numbered."""
    if len(segment) == 0:
        return [segment.text or ""]
    content = list(_walk(segment))
    _pair_up(content)
    for number, code in enumerate(_numbered(content), start=1):
        code.number = number
    _number_closers(content)
    return content


def spell(content: Content) -> str:
    return "".join(map(str, content))


def has_text(content: Content) -> bool:
    return any(isinstance(part, str) and part.strip() for part in content)


def renumber(target: Content, source: Content) -> None:
    """Give the target's codes the numbers of the source's. Those that it adds continue them."""
    waiting, free = _numbered(target), _numbered(source)
    added_from = len(free) + 1
    for key in _CORRESPONDENCES:
        if not waiting:
            break
        waiting, free = _match(waiting, free, key)
    for number, code in enumerate(waiting, start=added_from):
        code.number = number
    _number_closers(target)


def _walk(segment: Element) -> Iterator[str | Code]:
    yield segment.text or ""
    # Not recursive: a file may nest its elements deeper than Python does its calls.
    stack: list[tuple[Iterator[Element], Content]] = [(iter(segment), [])]
    while stack:
        children, ending = stack[-1]
        if (element := next(children, None)) is None:
            stack.pop()
            yield from ending
            continue
        name, tail = local_name(element), element.tail or ""
        if isinstance(element, etree._Entity):
            raise SegmentError("an XML entity, which is never expanded")
        if not name or _is_deleted(element):
            yield tail
        elif name == "cp":
            yield _character(element) + tail
        elif name in _ANNOTATIONS:
            yield element.text or ""
            stack.append((iter(element), [tail]))
        elif name in _WRAPPERS or (name not in _NATIVE and (element.text or len(element))):
            yield (opener := Code(element, "open"))
            yield element.text or ""
            stack.append((iter(element), [Code(element, "close", opener=opener), tail]))
        else:
            yield Code(element, "alone")
            yield tail


def _is_deleted(element: Element) -> bool:
    """Whether this is text that was removed while Trados or memoQ tracked changes."""
    return element.get("mtype") in _TRADOS_DELETIONS or element.get(_MEMOQ_CHANGE) == "del"


def _character(element: Element) -> str:
    try:
        return chr(int(element.get("hex", ""), 16)).encode().decode()  # Surrogates fail.
    except (ValueError, OverflowError):
        raise SegmentError("a <cp> that is no character") from None


def _pair_up(content: Content) -> None:
    """Join each end mark to its start. One whose partner is in another segment stays alone."""
    started: defaultdict[tuple[str, str], list[Code]] = defaultdict(list)
    for code in content:
        if isinstance(code, str):
            continue
        name = local_name(code.element)
        link = _attribute(code, "startRef", "i", "rid", "id")
        if name in _STARTS:
            started[name, link].append(code)
        elif name in _ENDS and (openers := started[_ENDS[name], link]):
            code.opener = openers.pop()
            code.opener.role, code.role = "open", "close"


def _numbered(content: Content) -> list[Code]:
    return [code for code in content if isinstance(code, Code) and code.role != "close"]


def _number_closers(content: Content) -> None:
    for code in content:
        if isinstance(code, Code) and code.opener:
            code.number = code.opener.number


def _match(
    waiting: list[Code], free: list[Code], key: Callable[[Code], Hashable]
) -> tuple[list[Code], list[Code]]:
    """Number the waiting codes by free ones of the same key. Return what is left of both."""
    offers: defaultdict[Hashable, deque[Code]] = defaultdict(deque)
    for code in free:
        offers[code.role, key(code)].append(code)
    done: set[Code] = set()
    for code in waiting:
        if key(code) and (offer := offers[code.role, key(code)]):
            partner = offer.popleft()
            code.number = partner.number
            done.update((code, partner))
    return [c for c in waiting if c not in done], [c for c in free if c not in done]


def _attribute(code: Code, *names: str) -> str:
    return next((value for name in names if (value := code.element.get(name))), "")


def _identity(code: Code) -> str:
    """What ties a code to its translation: `x` in TMX, and `id` in XLIFF."""
    return _attribute(code, "x", "id", "startRef")


def _markup(code: Code) -> str:
    native = code.element.text if local_name(code.element) in _NATIVE else ""
    return native or _attribute(code, "dataRef", "dataRefStart", "equiv-text", "type", "ctype")


# Many tools omit `x`, so weaker evidence is tried in turn. The last is order alone.
_CORRESPONDENCES: tuple[Callable[[Code], Hashable], ...] = (
    _identity,
    lambda code: _markup(code) and (_markup(code), _attribute(code, "i")),
    _markup,
    lambda code: _attribute(code, "i"),
    lambda code: not _identity(code),
)
