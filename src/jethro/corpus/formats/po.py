"""gettext's PO files.

polib is not used: it takes a string that is cut short for a whole one, loses the last message if a
comment follows it, and leaves octal escapes as they stand.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from jethro.corpus.collecting import Collector
from jethro.corpus.formats.catalogue import Message, add_messages, charset_of
from jethro.corpus.lines import decode, open_bytes, split_lines
from jethro.errors import InputError

_LINE = re.compile(
    r"(?P<keyword>msgctxt|msgid_plural|msgid|msgstr(?:\[\d+\])?)?"
    r'(?P<strings>(?:\s*"(?:[^"\\]|\\.)*+")*+)\s*(?:#.*)?'
)
_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_BYTE = re.compile(r"\\([0-7]{1,3})|\\x([0-9a-fA-F]{1,2})")
_ESCAPE = re.compile(r"(?P<bytes>(?:\\[0-7]{1,3}|\\x[0-9a-fA-F]{1,2})+)|\\(?P<letter>.)")
_ESCAPED = dict(zip("abfnrtv\\\"'?", "\a\b\f\n\r\t\v\\\"'?", strict=True))
# The strings of the message with an empty msgid.
_HEADER = re.compile(rb'^\W*msgid\s*""\s*msgstr((?:\s*"[^\n]*)+)', re.MULTILINE)


@dataclass(slots=True)
class _Field:
    """A keyword and its strings, still escaped."""

    line: int
    keyword: str
    strings: list[str]
    obsolete: bool
    # Whether the comments just above it have the flag.
    fuzzy: bool


def read_po(path: Path, into: Collector) -> None:
    add_messages(po_messages(path), path, into)


def po_messages(path: Path) -> list[Message]:
    """Every message of a file, with the header and the obsolete ones."""
    with open_bytes(path) as stream:
        content = stream.read()
    header = _HEADER.search(content)
    charset = charset_of(re.sub(rb'"\s*"', b"", header[1]) if header else b"", path)
    lines = split_lines(decode(content, str(path), charset), path)
    return [_message(fields, path, charset) for fields in _entries(_fields(lines, path))]


def _fields(lines: Sequence[str], path: Path) -> list[_Field]:
    fields: list[_Field] = []
    fuzzy = False
    for number, text in enumerate(lines, start=1):
        line = text.strip()
        if obsolete := line.startswith("#~") and not line.startswith("#~|"):
            line = line[2:].lstrip()
        if line.startswith("#,"):
            fuzzy |= "fuzzy" in map(str.strip, line.split(","))
        if not line or line.startswith(("#", "domain ")):
            continue
        parts = _LINE.fullmatch(line)
        if not parts or not (parts["keyword"] or fields):
            if obsolete:  # To gettext's older tools, this is only a comment.
                continue
            raise InputError(
                f"{path}, line {number}: {line[:40]!r} is not a PO keyword with a quoted string. "
                "Look for a quotation mark that is missing, or that lacks its backslash."
            )
        if parts["keyword"]:
            fields.append(_Field(number, parts["keyword"], [], obsolete, fuzzy))
            fuzzy = False
        fields[-1].strings += _STRING.findall(parts["strings"])
    return fields


def _entries(fields: Sequence[_Field]) -> Iterator[list[_Field]]:
    entry: list[_Field] = []
    for field in fields:
        if entry and field.keyword in ("msgctxt", "msgid") and entry[-1].keyword != "msgctxt":
            yield entry
            entry = []
        entry.append(field)
    if entry:
        yield entry


def _message(fields: Sequence[_Field], path: Path, charset: str) -> Message:
    first = fields[0]
    if first.obsolete:
        return Message(first.line, obsolete=True)
    has_context = first.keyword == "msgctxt"
    keywords = [field.keyword for field in fields[has_context:]]
    forms = [f"msgstr[{form}]" for form in range(max(len(keywords) - 2, 1))]
    if keywords not in (["msgid", "msgstr"], ["msgid", "msgid_plural", *forms]):
        raise InputError(
            f"{path}, line {first.line}: this message has {', '.join(keywords) or 'no msgid'}. "
            "It needs a msgid and a msgstr, or a msgid, a msgid_plural and msgstr[0], msgstr[1]…"
        )
    texts = {field.keyword: _unescaped(field, path, charset) for field in fields}
    return Message(
        place=fields[has_context].line,
        original=texts["msgid"],
        plural=texts.get("msgid_plural"),
        context=texts.get("msgctxt"),
        translations=[text for keyword, text in texts.items() if keyword.startswith("msgstr")],
        fuzzy=any(field.fuzzy for field in fields),
    )


def _unescaped(field: _Field, path: Path, charset: str) -> str:
    def replace(escape: re.Match[str]) -> str:
        if escape["letter"]:
            return _ESCAPED.get(escape["letter"], escape[0])
        numbers = _BYTE.findall(escape["bytes"])
        raw = bytes(int(octal, 8) % 256 if octal else int(digits, 16) for octal, digits in numbers)
        return decode(raw, str(path), charset, field.line)

    if not field.strings:
        raise InputError(
            f"{path}, line {field.line}: {field.keyword} has no string. Add one, even if empty."
        )
    return _ESCAPE.sub(replace, "".join(field.strings))
