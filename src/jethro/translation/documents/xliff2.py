"""The segments of XLIFF 2."""

from collections.abc import Iterator
from functools import partial

from jethro.corpus.formats.original import Edit, Original
from jethro.translation.documents.segments import Segment
from jethro.translation.documents.xliff_units import (
    Gap,
    is_blank,
    is_untranslated,
    nothing_to_fill,
    read_pieces,
    source_of,
    units_of,
    write_target,
)
from jethro.translation.documents.xml_tree import Element

# "translated" is the state before "reviewed". Anything finer goes under the tool's own prefix.
_MACHINE_STATE = {"state": "translated", "subState": "jethro:needs-review-translation"}


def gaps_in(part: Element, file: Original) -> Iterator[Gap]:
    for unit, allowed in units_of(part, "unit"):
        protecting: set[str] = set()
        for segment in unit.children("segment", "ignorable"):
            source = source_of(segment, file)
            pieces = list(read_pieces(source, protecting))
            if segment.name == "ignorable":
                continue
            is_new = segment.get("state") == "initial"
            lacking = is_untranslated(segment.child("target"), source, said_to_be=is_new)
            if allowed and lacking and not is_blank(source):
                yield Gap([Segment(source.start, pieces)], partial(_write, segment, source, file))
            else:
                yield nothing_to_fill(1)


def _write(segment: Element, source: Element, file: Original, markups: list[str]) -> list[Edit]:
    target = write_target(markups[0], {}, segment.child("target"), source, file)
    return segment.set_attributes(_MACHINE_STATE) + target
