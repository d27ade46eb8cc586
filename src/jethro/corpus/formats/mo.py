"""gettext's compiled MO files: two tables of strings, the originals and their translations."""

import re
import struct
from pathlib import Path

from jethro.corpus.collecting import Collector
from jethro.corpus.formats.catalogue import Message, add_messages
from jethro.corpus.lines import check_encoding, open_bytes
from jethro.errors import InputError, SettingsError

_BYTE_ORDERS = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}
_CONTEXT_END = "\x04"
# From minor revision 1, the count of messages with macros such as <PRIu64>, which are kept apart.
_SYSTEM_DEPENDENT_COUNT_AT = 36
_CHARSET = re.compile(rb"Content-Type:[^\n]*?charset=([\w.:-]+)", re.IGNORECASE)


def read_mo(path: Path, into: Collector) -> None:
    messages, system_dependent = mo_messages(path)
    add_messages(messages, path, into)
    for _ in range(system_dependent):
        into.skip("depending on the system, as <PRIu64> does", into.name_of(path))


def mo_messages(path: Path) -> tuple[list[Message], int]:
    """The messages of a file, with its header, and how many more only a C library can read."""
    with open_bytes(path) as stream:
        content = stream.read()
    if not (order := _BYTE_ORDERS.get(content[:4])):
        raise InputError(f"{path}: not a gettext MO file. Give it the extension of its format.")
    try:
        revision, count, *tables = struct.unpack_from(f"{order}4I", content, 4)
        originals, translations = (_strings(content, order, table, count) for table in tables)
        unread = 0
        if revision & 0xFFFF:
            [unread] = struct.unpack_from(f"{order}I", content, _SYSTEM_DEPENDENT_COUNT_AT)
        if revision >> 16 > 1 or unread > len(content):
            raise struct.error
    except struct.error:
        raise InputError(f"{path}: damaged or cut short. Compile it again with msgfmt.") from None
    charset = _charset_of(translations[originals.index(b"")] if b"" in originals else b"", path)
    messages = []
    for number, (original, translation) in enumerate(zip(originals, translations, strict=True), 1):
        try:
            messages.append(_message(number, original.decode(charset), translation.decode(charset)))
        except UnicodeDecodeError:
            raise InputError(
                f"{path}, message {number}: not {charset.upper()} text. "
                "Correct the charset in the header of its PO file, and compile it again."
            ) from None
    return messages, unread


def _strings(content: bytes, order: str, table: int, count: int) -> list[bytes]:
    spans = (struct.unpack_from(f"{order}2I", content, table + 8 * at) for at in range(count))
    # Unlike a slice, this fails where a string runs past the end of the file.
    return [struct.unpack_from(f"{length}s", content, start)[0] for length, start in spans]


def _message(number: int, key: str, translation: str) -> Message:
    context, has_context, originals = key.rpartition(_CONTEXT_END)
    original, has_plural, plural = originals.partition("\0")
    return Message(
        place=number,
        original=original,
        plural=plural if has_plural else None,
        context=context if has_context else None,
        translations=translation.split("\0"),
    )


def _charset_of(header: bytes, path: Path) -> str:
    """The encoding that a catalogue declares. A template has the word CHARSET in its place."""
    declared = _CHARSET.search(header)
    charset = declared[1].decode() if declared and declared[1] != b"CHARSET" else "utf-8"
    try:
        check_encoding(charset)
    except SettingsError:
        raise InputError(
            f"{path}: its header names the unknown charset '{charset}'. Correct its Content-Type."
        ) from None
    return charset
