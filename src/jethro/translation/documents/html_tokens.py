"""HTML as tags and texts with their places, and the element that each stands in."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from jethro.corpus.formats.original import Original
from jethro.translation.documents.attributes import START_TAG, Attribute, attributes_of


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_HEADINGS = names("h1 h2 h3 h4 h5 h6")
_ENDS_PARAGRAPH = _HEADINGS | names(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption "
    "figure footer form header hgroup hr li listing main menu nav ol p pre search section summary "
    "table ul xmp"
)
BLOCKS = _ENDS_PARAGRAPH | names(
    "audio body button canvas caption col colgroup datalist frame frameset head html iframe legend "
    "noembed noframes noscript object optgroup option rp rt select tbody td template textarea "
    "tfoot th thead title tr video"
)
_VOID = names("area base br col embed frame hr img input link meta param source track wbr")
_RAW_TEXT = names("iframe noembed noframes script style textarea title xmp")
_FOREIGN = names("math svg")
_VERBATIM = _FOREIGN | (_RAW_TEXT - {"title"}) | names("code kbd listing pre samp tt var")
_IN_HEAD = names("base link meta noscript script style template title")

# For a start tag: the elements whose end tag it implies, and those that shield them from it.
_CELLS = names("caption colgroup td th")
_SCOPES = names("button caption object table td template th")
_IMPLIED_ENDS = {
    "li": (names("li"), _SCOPES | names("menu ol ul")),
    **dict.fromkeys(("dd", "dt"), (names("dd dt"), _SCOPES | {"dl"})),
    **dict.fromkeys(("td", "th"), (_CELLS, names("table"))),
    "tr": (_CELLS | {"tr"}, names("table")),
    **dict.fromkeys(
        ("tbody", "tfoot", "thead"), (_CELLS | names("tbody tfoot thead tr"), names("table"))
    ),
    "option": (names("option"), names("datalist select")),
    "optgroup": (names("optgroup option"), names("select")),
    **dict.fromkeys(("rp", "rt"), (names("rp rt"), names("ruby"))),
    "a": (names("a"), BLOCKS),
}

_MARKUP_START = re.compile(r"<(?:[a-zA-Z!?]|/[a-zA-Z])")
_END_TAG = re.compile(r"</([^\s/>]+)[^>]*>")
_OTHER_MARKUP = re.compile(
    r"<!--(?:-?>|.*?--!?>)|<!\[CDATA\[.*?\]\]>|<\?(?:php|=).*?\?>|<(?!!--)[!?][^>]*>", re.DOTALL
)


@dataclass(eq=False)
class Element:
    """An element, with what it inherits settled."""

    name: str
    attributes: dict[str, Attribute] = field(default_factory=dict)
    language: str = ""
    may_translate: bool = True
    in_verbatim: bool = False
    is_foreign: bool = False

    @property
    def is_verbatim(self) -> bool:
        return self.in_verbatim or self.name in _VERBATIM

    def get(self, name: str) -> str:
        attribute = self.attributes.get(name)
        return html.unescape(attribute.raw).strip() if attribute else ""

    def new_child(self, tag: re.Match[str]) -> "Element":
        name = tag["name"].lower()
        # Of two attributes with one name, the first counts.
        attributes = {each.name.lower(): each for each in reversed(attributes_of(tag))}
        child = Element(name, attributes, in_verbatim=self.is_verbatim)
        child.is_foreign = self.is_foreign or name in _FOREIGN
        child.language = child.get("lang") or child.get("xml:lang") or self.language
        wish = child.get("translate").lower()
        if wish == "no" or "notranslate" in child.get("class").split():
            child.may_translate = False
        elif "translate" not in attributes or wish not in ("", "yes"):
            child.may_translate = self.may_translate
        return child


class Token(NamedTuple):
    """`element` is the one that a tag starts or ends, or that anything else stands in."""

    kind: Literal["text", "start", "end", "void", "other"]
    start: int
    end: int
    element: Element


def tokenize(file: Original) -> Iterator[Token]:
    text = file.text
    stack = _OpenElements()
    at = 0
    while found := _MARKUP_START.search(text, at):
        if found.start() > at:
            yield Token("text", at, found.start(), stack.current)
        token = _read_markup(file, found.start(), stack)
        yield token
        at = token.end
        if token.kind == "start" and (name := token.element.name) in _RAW_TEXT:
            if not (closing := re.compile(rf"</{name}[\s/>]", re.IGNORECASE).search(text, at)):
                raise file.error(token.start, f"this <{name}> never ends. Add </{name}>.")
            yield Token("text", at, closing.start(), token.element)
            at = closing.start()
    if at < len(text):
        yield Token("text", at, len(text), stack.current)


def _read_markup(file: Original, at: int, stack: "_OpenElements") -> Token:
    following = file.text[at + 1]
    pattern = {"/": _END_TAG, "!": _OTHER_MARKUP, "?": _OTHER_MARKUP}.get(following, START_TAG)
    if not (match := pattern.match(file.text, at)):
        raise file.error(
            at, "this tag or comment never ends. Close it and its quotes, or write < as &lt;."
        )
    if pattern is _OTHER_MARKUP:
        return Token("other", at, match.end(), stack.current)
    if pattern is _END_TAG:
        return Token("end", at, match.end(), stack.end(match[1].lower()))
    stack.end_implied_by(match["name"].lower())
    element = stack.current.new_child(match)
    if element.name in _VOID or match["end"].endswith("/>"):
        return Token("void", at, match.end(), element)
    stack.start(element)
    return Token("start", at, match.end(), element)


class _OpenElements:
    def __init__(self) -> None:
        self._stack = [Element("")]
        self._counts: Counter[str] = Counter()  # Spares searching a deep stack of unclosed tags.

    @property
    def current(self) -> Element:
        return self._stack[-1]

    def start(self, element: Element) -> None:
        self._stack.append(element)
        self._counts[element.name] += 1

    def end(self, name: str) -> Element:
        wanted = _HEADINGS if name in _HEADINGS else frozenset({name})
        while any(self._counts[each] for each in wanted):
            if (element := self._pop()).name in wanted:
                return element
        return Element(name)

    def end_implied_by(self, name: str) -> None:
        if self.current.name == "head" and name not in _IN_HEAD:
            self._pop()
        if name in _IMPLIED_ENDS:
            self._end_all(*_IMPLIED_ENDS[name])
        if name in _ENDS_PARAGRAPH:
            self._end_all(frozenset({"p"}), _SCOPES)

    def _end_all(self, ended: frozenset[str], shields: frozenset[str]) -> None:
        depth = len(self._stack) - 1
        while any(self._counts[name] for name in ended):
            name = self._stack[depth].name
            if name in ended:
                while len(self._stack) > depth:
                    self._pop()
            elif name in shields:
                return
            depth -= 1

    def _pop(self) -> Element:
        element = self._stack.pop()
        self._counts[element.name] -= 1
        return element
