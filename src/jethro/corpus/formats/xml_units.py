"""Streaming the units of an XML file, so that memory holds one of them at a time."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from jethro.corpus.lines import open_bytes
from jethro.errors import InputError

Element: TypeAlias = etree._Element

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def stream_units(path: Path, roots: Sequence[str], units: Collection[str]) -> Iterator[Element]:
    """Each element with one of these names, under its ancestors, until the next is asked for."""
    with open_bytes(path) as stream:
        events = etree.iterparse(
            stream,
            events=("start", "end"),
            # Nothing but this file is read: no DTD is loaded, and no entity is expanded.
            resolve_entities=False,
            load_dtd=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
            # Trados embeds the original document as one text, which may pass the usual 10 MB.
            huge_tree=True,
        )
        try:
            _, top = next(events)
            if local_name(top) not in roots:
                raise InputError(
                    f"{path}, line {top.sourceline}: starts with <{local_name(top)}>, not "
                    f"<{'> or <'.join(roots)}>. Give the file the extension of its format."
                )
            yield from _finished_units(events, units)
        except etree.XMLSyntaxError as error:
            # The exception may tell of a later consequence. The log starts with the cause.
            first = next(iter(events.error_log.filter_from_errors()), None)
            line, cause = (first.line, first.message) if first else (1, error.msg)
            raise InputError(
                f"{path}, line {line}: not well-formed XML ({cause.strip()}). "
                "Mend that line, or export the file again."
            ) from None


def _finished_units(
    events: Iterator[tuple[str, Element]], units: Collection[str]
) -> Iterator[Element]:
    unit = None
    for event, element in events:
        if event == "start":
            if unit is None and local_name(element) in units:
                unit = element
            continue
        if element is unit:
            yield element
            unit = None
        if unit is None and (parent := element.getparent()) is not None:
            # The parser may still add to this element's tail, so only those before it can go.
            element.clear(keep_tail=True)
            while element.getprevious() is not None:
                del parent[0]


def local_name(element: Element) -> str:
    """The tag without its namespace. Comments, instructions and entities have none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def language_of(element: Element) -> str:
    # `lang` is the attribute's name in TMX 1.1 and 1.2, and in old termbases.
    return (element.get(XML_LANG) or element.get("lang") or "").strip()


def text_of(element: Element | None) -> str:
    return "" if element is None else "".join(map(str, element.itertext())).strip()


def place_of(element: Element, unit: Element, label: str) -> str:
    """An element's line, and its unit's label too where the file has no line breaks to go by."""
    parent, previous = unit.getparent(), unit.getprevious()
    before = parent if previous is None else previous
    crowded = before is not None and before.sourceline == unit.sourceline == element.sourceline
    return f"{element.sourceline}#{label}" if crowded and label else str(element.sourceline)
