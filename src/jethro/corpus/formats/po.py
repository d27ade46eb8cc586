"""gettext's PO files, as a corpus."""

import re
from pathlib import Path

from jethro.corpus.collecting import Collector
from jethro.corpus.formats.catalogue import Message, add_messages
from jethro.corpus.formats.original import Original
from jethro.corpus.formats.po_entries import Entry, declared_charset, read_entries

_OBSOLETE = re.compile(r"^[ \t]*#~[ \t]*msgid\b", re.MULTILINE)


def read_po(path: Path, into: Collector) -> None:
    file = Original.read(path, "utf-8", declared_charset)
    messages = [_message(entry, file) for entry in read_entries(file)]
    for match in _OBSOLETE.finditer(file.text):
        messages.append(Message(file.line(match.start()), obsolete=True))
    add_messages(messages, path, into)


def _message(entry: Entry, file: Original) -> Message:
    texts = {keyword: field.value for keyword, field in entry.fields.items()}
    return Message(
        place=file.line(entry.fields["msgid"].start),
        original=texts["msgid"],
        plural=texts.get("msgid_plural"),
        context=texts.get("msgctxt"),
        translations=[field.value for field in entry.translations],
        fuzzy="fuzzy" in entry.flags,
    )
