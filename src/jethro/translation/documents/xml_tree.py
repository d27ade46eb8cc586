"""An XML file as elements that know where they stand in its text. lxml tells only their line."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from xml.parsers import expat

from jethro.corpus.formats.original import Edit, Original
from jethro.errors import InputError
from jethro.translation.documents.attributes import START_TAG, set_attributes

_MAX_DEPTH = 200
_DECLARATION = re.compile(rb"""<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
_UNMARKED_UTF16 = {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}
_FORBIDDEN_CHARACTERS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(eq=False)
class Element:
    tag: re.Match[str]
    attributes: dict[str, str]
    namespaces: Mapping[str, str]  # By prefix.
    content: "list[str | Element]" = field(default_factory=list)
    content_end: int = 0
    end: int = 0

    @property
    def name(self) -> str:
        return self.tag["name"].rpartition(":")[2]

    @property
    def prefix(self) -> str:
        return self.tag["name"].rpartition(":")[0]

    @property
    def start(self) -> int:
        return self.tag.start()

    @property
    def is_empty_tag(self) -> bool:
        return "/" in self.tag["end"]

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "").strip()

    def qualified(self, namespace: str, name: str) -> str | None:
        """The name under which this element has an attribute of the namespace, if it does."""
        names = (f"{prefix}:{name}" for prefix, uri in self.namespaces.items() if uri == namespace)
        return next((each for each in names if each in self.attributes), None)

    def children(self, *names: str) -> "list[Element]":
        elements = (each for each in self.content if isinstance(each, Element))
        return [each for each in elements if not names or each.name in names]

    def child(self, name: str) -> "Element | None":
        return next(iter(self.children(name)), None)

    def descendants(self) -> "Iterator[Element]":
        for child in self.children():
            yield child
            yield from child.descendants()

    def text(self) -> str:
        return "".join(each if isinstance(each, str) else each.text() for each in self.content)

    def set_attributes(self, values: Mapping[str, str | None]) -> list[Edit]:
        return set_attributes(self.tag, values)

    def set_content(self, markup: str) -> Edit:
        if self.is_empty_tag:
            return Edit(self.tag.start("end"), self.end, f">{markup}</{self.tag['name']}>")
        return Edit(self.tag.end(), self.content_end, markup)


def declared_encoding(data: bytes) -> str | None:
    if not (match := _DECLARATION.match(data)):
        return _UNMARKED_UTF16.get(data[:2])
    # .NET declares UTF-16 whatever it saves in. What could be read as ASCII is not that.
    return "utf-8" if match[1].lower() == b"utf-16" else match[1].decode()


def escape(text: str) -> str:
    text = _FORBIDDEN_CHARACTERS.sub("", text).replace("&", "&amp;")
    return text.replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;")


def parse(file: Original) -> Element:
    """The root. Expat opens nothing itself, so no entity or DTD can reach a file or the network."""
    return _Builder(file).build()


class _Builder:
    def __init__(self, file: Original) -> None:
        self._file = file
        self._data = file.text.encode()
        self._bytes_read = self._characters_read = 0
        self._open: list[Element] = []
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = lambda text: self._open[-1].content.append(text)
        parser.EntityDeclHandler = self._check_entity
        parser.SkippedEntityHandler = self._refuse_entity

    def build(self) -> Element:
        try:
            self._parser.Parse(self._data, True)
        except expat.ExpatError as error:
            raise InputError(
                f"{self._file.path}, line {error.lineno}: not well-formed XML "
                f"({expat.ErrorString(error.code)}, at column {error.offset + 1}). "
                "Mend it there, or export the file again."
            ) from None
        return self._root

    def _offset(self) -> int:
        at = self._parser.CurrentByteIndex
        self._characters_read += len(self._data[self._bytes_read : at].decode())
        self._bytes_read = at
        return self._characters_read

    def _start(self, _: str, attributes: dict[str, str]) -> None:
        at = self._offset()
        if len(self._open) == _MAX_DEPTH:
            raise self._file.error(at, f"elements nest over {_MAX_DEPTH} deep. Flatten them.")
        tag = START_TAG.match(self._file.text, at)
        assert tag  # Expat has accepted it, and no entity holds markup.
        inherited = self._open[-1].namespaces if self._open else {}
        own = {name[6:]: uri for name, uri in attributes.items() if name.startswith("xmlns:")}
        element = Element(tag, attributes, {**inherited, **own} if own else inherited)
        if self._open:
            self._open[-1].content.append(element)
        else:
            self._root = element
        self._open.append(element)

    def _end(self, _: str) -> None:
        element = self._open.pop()
        if element.is_empty_tag:
            element.content_end = element.end = element.tag.end()
        else:
            element.content_end = self._offset()
            element.end = self._file.text.index(">", element.content_end) + 1

    def _check_entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None or "<" in value:
            self._refuse_entity(name)

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise self._file.error(
            self._offset(),
            f"the entity {name!r} is not plain text defined in this file. "
            "Write its content in its place.",
        )
