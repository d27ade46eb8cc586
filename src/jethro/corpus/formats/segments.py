"""Making a pair of two XML segments, or saying why not. TMX and XLIFF share this."""

from jethro.corpus.collecting import Collector, Sides
from jethro.corpus.formats.inline import SegmentError, content_of, has_text, renumber, spell
from jethro.corpus.formats.xml_units import Element
from jethro.corpus.pairs import Pair


def add_segments(
    source: Element | None, target: Element | None, sides: Sides, origin: str, into: Collector
) -> None:
    try:
        contents = [[] if side is None else content_of(side) for side in (source, target)]
    except SegmentError as error:
        into.skip(str(error), origin)
        return
    filled = [has_text(content) for content in contents]
    if not all(filled):
        into.skip("being untranslated" if any(filled) else "holding no text", origin)
        return
    renumber(contents[1], contents[0])
    into.add(Pair(spell(contents[0]), spell(contents[1]), origin), sides)
