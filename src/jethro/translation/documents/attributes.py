"""Finding and changing attributes in a start tag of XML or HTML, leaving the others as they are."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from jethro.corpus.formats.original import Edit

_NAME = r"[^\s/>][^\s/>=]*+"
_VALUE = r""""[^"]*+"|'[^']*+'|(?!["'])[^\s>]*+"""
_ATTRIBUTE = re.compile(rf"[\s/]*+({_NAME})(?:\s*+=\s*+({_VALUE}))?", re.ASCII)
START_TAG = re.compile(
    rf"<(?P<name>[^\s/>]++)(?:[\s/]*+{_NAME}(?:\s*+=\s*+(?:{_VALUE})|(?!\s*=)))*+(?P<end>[\s/]*+>)",
    re.ASCII,
)


class Attribute(NamedTuple):
    """`raw` is the value as written, without its quotation marks. `start` is before the name."""

    name: str
    raw: str
    quote: str
    start: int
    value_start: int
    end: int

    def set_to(self, escaped: str) -> Edit:
        quote = self.quote or '"'
        escaped = escaped.replace(quote, "&quot;" if quote == '"' else "&#39;")
        return Edit(self.value_start, self.end, f"{quote}{escaped}{quote}")


def attributes_of(tag: re.Match[str]) -> list[Attribute]:
    found = []
    for match in _ATTRIBUTE.finditer(tag.string, tag.end("name"), tag.start("end")):
        value = match[2] or ""
        quote = value[0] if value.startswith(('"', "'")) else ""
        raw = value[1:-1] if quote else value
        end = match.end()
        found.append(Attribute(match[1], raw, quote, match.start(), end - len(value), end))
    return found


def set_attributes(tag: re.Match[str], values: Mapping[str, str | None]) -> list[Edit]:
    """Edits that give the tag these escaped values. New ones come last, and None removes one."""
    present = {attribute.name: attribute for attribute in attributes_of(tag)}
    edits = []
    for name, value in values.items():
        if old := present.get(name):
            edits.append(Edit(old.start, old.end, "") if value is None else old.set_to(value))
        elif value is not None:
            edits.append(Edit(tag.start("end"), tag.start("end"), f' {name}="{value}"'))
    return edits
