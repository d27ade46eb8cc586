"""Termbases in TBX, of 2008 (`martif`) and of 2019 (`tbx`)."""

from itertools import product
from pathlib import Path

from jethro.corpus.collecting import Collector
from jethro.corpus.formats.xml_units import (
    Element,
    language_of,
    local_name,
    place_of,
    stream_units,
    text_of,
)
from jethro.corpus.pairs import Pair

_STATUSES = ("administrativeStatus", "normativeAuthorization", "usageStatus")
_SHUNNED = ("deprecated", "superseded", "notrecommended", "obsolete", "forbidden")


def read_tbx(path: Path, into: Collector) -> None:
    entries = stream_units(path, ("martif", "tbx"), {"termEntry", "conceptEntry"})
    for number, entry in enumerate(entries, start=1):
        origin = f"{into.name_of(path)}:{place_of(entry, entry, str(number))}"
        sections = [*entry.iterchildren("{*}langSet", "{*}langSec")]
        codes = tuple(map(language_of, sections))
        if not (sides := into.sides_among(codes)):
            into.skip("lacking one of the languages", origin)
            continue
        sources, targets = (
            [
                term
                for section, code in zip(sections, codes, strict=True)
                if code == side
                for term in section.iter("{*}term")
            ]
            for side in sides.codes
        )
        # A source may still hold a term that is out of favour.
        targets = [term for term in targets if not _is_shunned(term)]
        if not sources or not targets:
            into.skip("having no term that may be used", origin)
        for source, target in product(sources, targets):
            into.add(Pair(text_of(source), text_of(target), origin), sides)


def _is_shunned(term: Element) -> bool:
    """A status is a note with a type, or in one style of 2019 an element of its own."""
    group = term.getparent()
    statuses = (
        text_of(note).lower()
        for note in (() if group is None else group.iter())
        if note.get("type", local_name(note)) in _STATUSES
    )
    return any(status.startswith(_SHUNNED) for status in statuses)
