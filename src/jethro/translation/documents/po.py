"""Filling the empty translations of a PO or POT file, and flagging them fuzzy."""

import re
from typing import NamedTuple

from jethro.corpus.formats.original import Edit, Original
from jethro.corpus.formats.po_entries import Entry, declared_charset, read_entries, write_field
from jethro.translation.documents.inline import render
from jethro.translation.documents.job import Filled, Job
from jethro.translation.documents.po_header import Header
from jethro.translation.documents.segments import Segment, translate_segments

# GNOME's programs show this message's translation as the names of their translators.
_CREDITS = frozenset({"translator-credits", "translator_credits"})


class _Gap(NamedTuple):
    """An entry, and the source text for each keyword that it lacks a translation under."""

    entry: Entry
    sources: dict[str, str]


def fill(job: Job) -> Filled:
    file = Original.read(job.path, job.encoding, declared_charset)
    entries = read_entries(file)
    header = Header(file, entries, job.target)
    header.check_languages(job.source)
    messages = [entry for entry in entries if not entry.is_header]
    gaps = [_Gap(entry, sources) for entry in messages if (sources := _lacking(entry, header))]
    segments = [Segment(gap.entry.start, [text]) for gap in gaps for text in gap.sources.values()]
    translations = iter(translate_segments(segments, job.translate, file))

    edits = header.completion() if gaps else []
    for entry, sources in gaps:
        texts = {keyword: render(next(translations), str, str) for keyword in sources}
        _check_charset("".join(texts.values()), entry, file)
        edits += _flag_fuzzy(entry, file) + _write(texts, entry, header, file)
    return Filled(file.encode(file.edited(edits)), len(gaps), len(messages) - len(gaps))


def _lacking(entry: Entry, header: Header) -> dict[str, str]:
    singular = entry.fields["msgid"].value
    if not singular.strip() or singular in _CREDITS:
        return {}
    if not entry.is_plural:
        return {} if entry.fields["msgstr"].value else {"msgstr": singular}
    if all(each.value for each in entry.translations):
        return {}
    plural = entry.fields["msgid_plural"].value
    # Russian's first form serves 21 as well as 1, so "One file" will not do for it.
    shows_number = len(re.findall("[%{]", singular)) >= len(re.findall("[%{]", plural))
    done = {each.keyword for each in entry.translations if each.value}
    sources = {}
    for form, numbers in enumerate(header.plural_forms):
        is_singular = 1 in numbers and 2 not in numbers and (shows_number or max(numbers) == 1)
        if (keyword := f"msgstr[{form}]") not in done:
            sources[keyword] = singular if is_singular else plural
    return sources


def _flag_fuzzy(entry: Entry, file: Original) -> list[Edit]:
    if "fuzzy" in entry.flags:
        return []
    if entry.flags_at is not None:
        return [Edit(entry.flags_at, entry.flags_at, " fuzzy," if entry.flags else " fuzzy")]
    at = entry.start if entry.previous_at is None else entry.previous_at
    return [Edit(at, at, f"#, fuzzy{file.newline(at)}")]


def _write(texts: dict[str, str], entry: Entry, header: Header, file: Original) -> list[Edit]:
    newline = file.newline(entry.start)
    end = entry.translations[-1].end
    edits = []
    for keyword, text in texts.items():
        lines = newline.join(write_field(keyword, text, wrap="no-wrap" not in entry.flags))
        old = entry.fields.get(keyword)
        edits.append(Edit(old.start, old.end, lines) if old else Edit(end, end, newline + lines))
    if entry.is_plural:
        # A template has two forms, and the language may have one.
        count = len(header.plural_forms)
        spare = entry.translations[count:]
        if spare and not any(each.value for each in spare):
            edits.append(Edit(entry.translations[count - 1].end, end, ""))
    return edits


def _check_charset(text: str, entry: Entry, file: Original) -> None:
    try:
        text.encode(file.encoding)
    except UnicodeEncodeError as error:
        raise file.error(
            entry.start,
            f"the translation has {text[error.start]!r}, which {file.encoding} cannot hold. "
            "Convert the file with `msgconv --to-code=UTF-8`.",
        ) from None
