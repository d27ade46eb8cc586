"""What XLIFF 1.2 and 2 share: finding units, reading inline codes, and writing a target."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from jethro.corpus.formats.original import Edit, Original
from jethro.translation.documents.inline import Code, Kept, Piece, has_text, render
from jethro.translation.documents.segments import Segment
from jethro.translation.documents.xml_tree import Element, escape

_WRAPPERS = frozenset({"g", "pc", "mrk"})
# The others are text that was removed while Trados tracked changes.
_PROTECTED = frozenset({"protected", "x-sdl-deleted", "x-sdl-feedback-deleted"})
_STARTS = frozenset({"bpt", "bx", "sc", "sm"})
_ENDS = frozenset({"ept", "ex", "ec", "em"})


class Gap(NamedTuple):
    """A unit's untranslated segments, and how their translations become edits, given as markup."""

    segments: list[Segment]
    write: Callable[[list[str]], list[Edit]]
    left: int = 0


def nothing_to_fill(left: int) -> Gap:
    return Gap([], lambda _: [], left)


def units_of(parent: Element, name: str, allowed: bool = True) -> Iterator[tuple[Element, bool]]:
    """Each unit, and whether the nearest `translate` attribute allows translating it."""
    allowed = {"yes": True, "no": False}.get(parent.get("translate"), allowed)
    if parent.name == name:
        yield parent, allowed
        return
    for child in parent.children("body", "group", "bin-unit", name):
        yield from units_of(child, name, allowed)


def source_of(unit: Element, file: Original) -> Element:
    if not (source := unit.child("source")):
        raise file.error(unit.start, f"this <{unit.name}> has no <source>. Add one, or remove it.")
    return source


def read_pieces(element: Element, protecting: set[str]) -> Iterator[Piece]:
    """`protecting` holds the ids of open `<sm translate="no"/>`, which outlast a segment."""
    for node in element.content:
        if isinstance(node, str):
            yield Kept(node) if protecting else node
            continue
        fixed = node.get("canReorder") in ("no", "firstNo")
        protects = node.get("translate") == "no" or node.get("mtype") in _PROTECTED
        key = node.get("startRef") or node.get("rid") or node.get("id")
        if node.name in _WRAPPERS and node.content and not protects:
            yield Code(node.start, node.tag.end(), opens=node, keeps_order=fixed)
            yield from read_pieces(node, protecting)
            yield Code(node.content_end, node.end, closes=node)
        elif node.name in _STARTS:
            if protects:
                protecting.add(key)
            yield Code(node.start, node.end, opens=key, keeps_order=fixed)
        elif node.name in _ENDS:
            protecting.discard(key)
            yield Code(node.start, node.end, closes=key, keeps_order=fixed)
        else:
            yield Code(node.start, node.end, keeps_order=fixed or node.name == "it")


def is_blank(element: Element) -> bool:
    """It has no text and no code. Empty annotations are neither."""
    return not element.text().strip() and all(each.name == "mrk" for each in element.descendants())


def is_untranslated(target: Element | None, source: Element, *, said_to_be: bool) -> bool:
    """Some tools copy the source into a new target. Only its state says that it is a copy."""
    if target is None or is_blank(target):
        return True
    if not said_to_be or not has_text(read_pieces(source, set())):
        return False
    only_codes = not has_text(read_pieces(target, set()))
    return only_codes or target.text().split() == source.text().split()


def markup_of(pieces: list[Piece], file: Original, offset: int) -> str:
    newline = file.newline(offset)
    return render(
        pieces,
        lambda text: escape(text).replace("\n", newline),
        lambda code: file.text[code.start : code.end],
    )


def write_target(
    markup: str, values: Mapping[str, str], target: Element | None, after: Element, file: Original
) -> list[Edit]:
    """Fill `target`, or add one after the source, on a line of its own if the source is."""
    # The copied codes need the source's prefixes, and its white space means the same here.
    shared = {
        name: escape(value).replace('"', "&quot;")
        for name, value in after.attributes.items()
        if name == "xml:space" or name.partition(":")[0] == "xmlns"
    }
    if target:
        prefixes = {name: uri for name, uri in shared.items() if name.startswith("xmlns:")}
        return [*target.set_attributes({**prefixes, **values}), target.set_content(markup)]
    name = f"{after.prefix}:target" if after.prefix else "target"
    attributes = "".join(f' {key}="{value}"' for key, value in {**shared, **values}.items())
    element = f"{_indentation(after, file)}<{name}{attributes}>{markup}</{name}>"
    return [Edit(after.end, after.end, element)]


def _indentation(element: Element, file: Original) -> str:
    at = element.start
    while file.text[at - 1] in " \t":
        at -= 1
    return (
        file.newline(at - 1) + file.text[at : element.start] if file.text[at - 1] in "\r\n" else ""
    )
