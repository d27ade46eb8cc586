"""XLIFF 1.2 and 2.0, with the dialects of Trados and memoQ."""

from pathlib import Path
from typing import NamedTuple

from jethro.corpus.collecting import Collector
from jethro.corpus.formats.segments import add_segments
from jethro.corpus.formats.xml_units import (
    XML_LANG,
    Element,
    local_name,
    place_of,
    stream_units,
    text_of,
)

# The unit of XLIFF 1, and of XLIFF 2.
UNITS = frozenset({"trans-unit", "unit"})
_UNTOUCHED_STATES = frozenset({"new", "needs-translation", "initial"})


class Segment(NamedTuple):
    """The elements that hold a text and its translation: `source` and `target`, or two `mrk`s."""

    source: Element
    target: Element | None


def read_xliff(path: Path, into: Collector) -> None:
    name = into.name_of(path)
    for unit in stream_units(path, ["xliff"], UNITS):
        label = unit.get("id", "")
        if not (segments := segments_of(unit)):
            into.skip("having no <source>", f"{name}:{place_of(unit, unit, label)}")
        original, translation = languages_of(unit)
        codes = original or into.partner_of(translation), translation or into.partner_of(original)
        sides = into.sides_among(codes)
        for segment in segments:
            origin = f"{name}:{place_of(segment.source, unit, label)}"
            if not sides:
                into.skip("lacking one of the languages", origin)
            elif not is_translatable(unit):
                into.skip('being marked translate="no"', origin)
            elif is_untouched_copy(segment):
                into.skip("being untranslated", origin)
            else:
                add_segments(segment[sides.source], segment[sides.target], sides, origin, into)


def segments_of(unit: Element) -> list[Segment]:
    """A unit's own segments. Those of suggestions (`alt-trans`, `mtc:match`) lie deeper."""
    if local_name(unit) == "unit":
        return [whole for part in unit.iterchildren("{*}segment") for whole in _whole(part)]
    sources, target = _marked(unit.find("{*}seg-source")), unit.find("{*}target")
    targets = {mark.get("mid"): mark for mark in _marked(target)}
    ids = {mark.get("mid") for mark in sources}
    # A translation that does not follow the source's marks can only be paired as a whole.
    follows = len(ids) == len(sources) and len(targets) == len(_marked(target))
    follows = follows and ids.issuperset(targets) and bool(targets or not text_of(target))
    if sources and follows:
        return [Segment(mark, targets.get(mark.get("mid"))) for mark in sources]
    return _whole(unit)


def languages_of(unit: Element) -> tuple[str, str]:
    """The codes of a unit's source and target. One that the file leaves out is empty."""
    source = _inherited(unit, "source-language", "srcLang") or _own_language(unit, "source")
    target = _inherited(unit, "target-language", "trgLang") or _own_language(unit, "target")
    return source, target


def is_translatable(unit: Element) -> bool:
    return (unit.get("translate") or _inherited(unit, "translate")) != "no"


def is_untouched_copy(segment: Segment) -> bool:
    """Whether the target only repeats the source, and its state says that nobody has begun it."""
    if segment.target is None:
        return False
    state = segment.target.get("state") or _inherited(segment.target, "state")
    return state in _UNTOUCHED_STATES and text_of(segment.target) == text_of(segment.source)


def _whole(parent: Element) -> list[Segment]:
    source = parent.find("{*}source")
    return [] if source is None else [Segment(source, parent.find("{*}target"))]


def _marked(side: Element | None) -> list[Element]:
    marks = () if side is None else side.iter("{*}mrk")
    return [mark for mark in marks if mark.get("mtype") == "seg"]


def _inherited(element: Element, *names: str) -> str:
    """The value of one of these attributes on the nearest ancestor that has any."""
    values = (ancestor.get(name) for ancestor in element.iterancestors() for name in names)
    return next(filter(None, values), "")


def _own_language(unit: Element, side: str) -> str:
    element = unit.find(f"{{*}}{side}")
    return "" if element is None else element.get(XML_LANG, "")
