"""The units of XLIFF 1.x, with the locks and statuses of Trados and memoQ."""

from collections.abc import Iterator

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

_MEMOQ = "MQXliff"
_MACHINE_STATE = {"state": "needs-review-translation", "state-qualifier": "leveraged-mt"}
_TRADOS_MACHINE_STATE = {
    "conf": "Draft",
    "origin": "mt",
    "origin-system": "Jethro",
    "percent": None,
}


def gaps_in(part: Element, file: Original) -> Iterator[Gap]:
    for unit, allowed in units_of(part, "trans-unit"):
        source = source_of(unit, file)
        segmented = unit.child("seg-source")
        marks = _marks(segmented)
        if not allowed or _is_locked(unit):
            yield nothing_to_fill(len(marks) or 1)
        elif segmented and marks:
            yield _segmented_gap(unit, segmented, marks, file)
        else:
            yield _whole_gap(unit, source, file)


def _whole_gap(unit: Element, source: Element, file: Original) -> Gap:
    target = unit.child("target")
    if is_blank(source) or not is_untranslated(target, source, said_to_be=_is_new(unit)):
        return nothing_to_fill(1)

    def write(markups: list[str]) -> list[Edit]:
        after = unit.child("seg-source") or source
        return _mark_unit(unit) + write_target(markups[0], _MACHINE_STATE, target, after, file)

    return Gap([Segment(source.start, list(read_pieces(source, set())))], write)


def _segmented_gap(
    unit: Element, segmented: Element, marks: dict[str, Element], file: Original
) -> Gap:
    target = unit.child("target")
    slots = _marks(target)
    statuses = _trados_statuses(unit)
    if not slots and not is_untranslated(target, segmented, said_to_be=_is_new(unit)):
        return nothing_to_fill(len(marks))

    def is_open(mid: str) -> bool:
        status = statuses.get(mid)
        if is_blank(marks[mid]) or (status and _is_locked(status)) or (slots and mid not in slots):
            return False
        is_new = not status.get("conf") if status else _is_new(unit)
        return is_untranslated(slots.get(mid), marks[mid], said_to_be=is_new)

    wanted = list(filter(is_open, marks))
    if not wanted:
        return nothing_to_fill(len(marks))

    def write(markups: list[str]) -> list[Edit]:
        edits = _mark_unit(unit)
        for mid in filter(statuses.__contains__, wanted):
            edits += statuses[mid].set_attributes(_TRADOS_MACHINE_STATE)
        state = {} if statuses else _MACHINE_STATE  # Trados keeps a state for each segment.
        texts = dict(zip(wanted, markups, strict=True))
        if target and slots:
            filled = [slots[mid].set_content(markup) for mid, markup in texts.items()]
            return edits + target.set_attributes(state) + filled
        # A new target repeats what stands between the source's segments.
        filled = [mark.set_content(texts.get(mid, "")) for mid, mark in marks.items()]
        markup = file.edited(filled, segmented.tag.end(), segmented.content_end)
        return edits + write_target(markup, state, target, segmented, file)

    segments = [Segment(marks[mid].start, list(read_pieces(marks[mid], set()))) for mid in wanted]
    return Gap(segments, write, len(marks) - len(wanted))


def _marks(parent: Element | None) -> dict[str, Element]:
    """The outermost marked segments by their ids, or by their positions where ids don't tell."""
    found: list[Element] = []
    for each in parent.descendants() if parent else ():
        is_segment = each.name == "mrk" and each.get("mtype") == "seg"
        if is_segment and (not found or each.start >= found[-1].end):
            found.append(each)
    # Trados spells the id of a split segment, "2 a", as "2_x0020_a" here.
    by_id = {each.get("mid").replace("_x0020_", " "): each for each in found}
    return by_id if len(by_id) == len(found) else {f"#{at}": each for at, each in enumerate(found)}


def _trados_statuses(unit: Element) -> dict[str, Element]:
    return {
        seg.get("id"): seg for each in unit.children("seg-defs") for seg in each.children("seg")
    }


def _is_locked(element: Element) -> bool:
    return any(
        name.rpartition(":")[2] == "locked" and value.lower() in ("locked", "true", "yes", "1")
        for name, value in element.attributes.items()
    )


def _is_new(unit: Element) -> bool:
    if status := unit.qualified(_MEMOQ, "status"):
        return unit.get(status) == "NotStarted"
    target = unit.child("target")
    return target is not None and target.get("state") in ("new", "needs-translation")


def _mark_unit(unit: Element) -> list[Edit]:
    values = {"approved": "no"} if unit.get("approved") == "yes" else {}
    if status := unit.qualified(_MEMOQ, "status"):
        values[status] = "MachineTranslated"
    return unit.set_attributes(values)
