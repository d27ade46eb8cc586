"""The entries of a PO file with their places in it, and strings in gettext's syntax.

polib keeps no places, takes a string that is cut short for a whole one, and loses the last message
if a comment follows it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from jethro.corpus.formats.original import Original

_CHARSET = re.compile(rb'^[^#\n]*(?:"|\\n)Content-Type:[^"\n]*charset=([\w.:-]+)', re.I | re.M)
# A template's blank, and what any translation would outgrow.
OPEN_CHARSETS = frozenset({"", "CHARSET", "ASCII", "US-ASCII"})
_WIDTH = 79
_ESCAPES = dict(zip('abfnrtv"\\', '\a\b\f\n\r\t\v"\\', strict=True))
_ESCAPING = str.maketrans({character: f"\\{letter}" for letter, character in _ESCAPES.items()})
_BYTE = r"\\(?:([0-3][0-7]{2}|[0-7]{1,2})|x([0-9a-fA-F]{1,2}))"
_ESCAPE = re.compile(rf"(?P<bytes>(?:{_BYTE})+)|\\(?P<letter>.)")
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\r\n]*)
    | (?P<keyword>msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*\d+\s*\])?|domain)
    | (?P<string>"(?:[^"\\\r\n]|\\[^\r\n])*+")
    | (?P<other>[^\s\ufeff]+)""",
    re.VERBOSE,
)


@dataclass
class Field:
    """A keyword and its strings, from `start` to `end`."""

    keyword: str
    start: int
    end: int
    parts: list[str] = field(default_factory=list)

    @property
    def value(self) -> str:
        return "".join(self.parts)


@dataclass
class Entry:
    fields: dict[str, Field] = field(default_factory=dict)
    flags: set[str] = field(default_factory=set)
    flags_at: int | None = None  # After the last "#,", since gettext heeds no earlier one.
    previous_at: int | None = None  # The first "#|".

    @property
    def start(self) -> int:
        return next(iter(self.fields.values())).start

    @property
    def translations(self) -> list[Field]:
        return [each for name, each in self.fields.items() if name.startswith("msgstr")]

    @property
    def is_plural(self) -> bool:
        return "msgid_plural" in self.fields

    @property
    def is_header(self) -> bool:
        return not self.fields["msgid"].value and "msgctxt" not in self.fields

    def expected(self) -> list[str]:
        """The keywords that may come next in this entry."""
        match next(reversed(self.fields), None):
            case None:
                return ["msgid", "msgctxt"]
            case "msgctxt":
                return ["msgid"]
            case "msgid":
                return ["msgstr", "msgid_plural"]
        return [f"msgstr[{len(self.translations)}]"] if self.is_plural else []


def declared_charset(data: bytes) -> str | None:
    name = match[1].decode() if (match := _CHARSET.search(data)) else ""
    return None if name.upper() in OPEN_CHARSETS else name


def read_entries(file: Original) -> list[Entry]:
    """The entries that are not obsolete."""
    entries = []
    entry = Entry()
    for item in _comments_and_fields(file):
        starts_anew = not isinstance(item, Field) or item.keyword in ("msgctxt", "msgid", "domain")
        if starts_anew and entry.translations:
            entries.append(entry)
            entry = Entry()
        if not isinstance(item, Field):
            if item[0].startswith("#~") and not entry.fields:
                entry = Entry()  # The flags so far were the obsolete entry's.
            elif item[0].startswith("#,"):
                entry.flags |= set(item[0][2:].replace(",", " ").split())
                entry.flags_at = item.start() + 2
            elif item[0].startswith("#|") and entry.previous_at is None:
                entry.previous_at = item.start()
        elif not item.parts:
            raise file.error(item.start, f"{item.keyword} has no string. Add one in quotes.")
        elif item.keyword in entry.expected():
            entry.fields[item.keyword] = item
        elif item.keyword != "domain" or entry.fields:
            expected = (entry.expected() or ["msgid"])[0]
            raise file.error(
                item.start, f"{item.keyword} stands where {expected} should. Mend the entry."
            )
    if entry.fields and not entry.translations:
        raise file.error(
            entry.start, "the last entry has no msgstr. Add it, or copy the file again."
        )
    return [*entries, entry] if entry.fields else entries


def write_field(keyword: str, value: str, *, wrap: bool = True) -> list[str]:
    """The field's lines, laid out as gettext's tools do."""
    paragraphs = [part.translate(_ESCAPING) for part in re.findall(r".*\n|.+", value)]
    single = f'{keyword} "{"".join(paragraphs)}"'
    if len(paragraphs) <= 1 and (len(single) <= _WIDTH or not wrap):
        return [single]
    lines = []
    for paragraph in paragraphs:
        lines.append("")
        for word in re.findall(r"[^ ]* +|[^ ]+", paragraph):
            if wrap and lines[-1] and len(lines[-1]) + len(word) > _WIDTH - 2:
                lines.append("")
            lines[-1] += word
    return [f'{keyword} ""', *(f'"{line}"' for line in lines)]


def _comments_and_fields(file: Original) -> Iterator[re.Match[str] | Field]:
    current: Field | None = None
    for token in _TOKEN.finditer(file.text):
        if token["string"] and current:
            current.parts.append(_unescape(token, file))
            current.end = token.end()
            continue
        if token["string"] or token["other"]:
            raise file.error(
                token.start(),
                f"{token[0][:40]!r} is not PO syntax here. "
                "Check the keyword, and the quotation marks around the string.",
            )
        if current:
            yield current
        current = None
        if token["comment"]:
            yield token
        else:
            current = Field("".join(token[0].split()), token.start(), token.end())
    if current:
        yield current


def _unescape(string: re.Match[str], file: Original) -> str:
    def meaning(escape: re.Match[str]) -> str:
        try:
            if escape["letter"]:
                return _ESCAPES[escape["letter"]]
            numbers = re.findall(_BYTE, escape[0])
            data = bytes(int(octal, 8) if octal else int(hexa, 16) for octal, hexa in numbers)
            return data.decode(file.encoding)
        except (KeyError, UnicodeDecodeError):
            raise file.error(
                string.start(), f"{escape[0]} is not a valid escape. Write a backslash as \\\\."
            ) from None

    return _ESCAPE.sub(meaning, string[0][1:-1])
