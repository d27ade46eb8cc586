"""The header of a table: which columns its labels give to the source and the target."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from babel import Locale, localedata

from jethro.text.languages import base_language, best_matches, is_common_code

_ROLES = (
    {"source", "src", "source text", "source segment", "original", "msgid", "原文"}
    | {"term", "source term", "术语"},
    {"target", "tgt", "trg", "target text", "target segment", "translation", "msgstr", "译文"}
    | {"target term"},
)
_CODE = re.compile(r"[a-z]{2,3}(?:[-_][a-z0-9]{2,4})*")
_NOTE = re.compile(r"(?P<name>[^(（]*?) ?[(（](?P<note>.*)[)）]")
_CHINESE_SCRIPTS = {"simplified": "hans", "简体": "hans", "traditional": "hant", "繁體": "hant"}


class Header(NamedTuple):
    # The columns that could be the source, and the target.
    sources: list[int]
    targets: list[int]
    # The language code that each column's label gives, if any.
    codes: list[str]

    @property
    def is_clear(self) -> bool:
        return len(self.sources) == len(self.targets) == 1 and self.sources != self.targets


def as_header(cells: Sequence[str], source: str, target: str) -> Header:
    labels = [label_of(cell) for cell in cells]
    names = _codes_by_name(source, target)
    codes = [_code_of(label, names) for label in labels]
    sources, targets = best_matches(source, codes), best_matches(target, codes)
    roles = [_with_role(labels, codes, role) for role in _ROLES]
    # In `id, source, target`, the first is not Indonesian.
    if all(roles) and not (sources and targets):
        sources, targets = roles
    sources, targets = sources or roles[0], targets or roles[1]
    return Header(sources, targets, codes)


def label_of(cell: str) -> str:
    return " ".join(cell.strip().strip('"').casefold().split())


def names_languages(cells: Sequence[str]) -> bool:
    """Whether the labels, but for `id`, are the codes or English names of different languages."""
    labels = {label_of(cell) for cell in cells} - {""}
    if len(labels) > 2:
        labels.discard("id")
    names = {name.casefold() for name in Locale("en").languages.values()}
    if len(labels) > 1 and names.issuperset(_split(label)[0] for label in labels):
        return True
    notes = (_split(label)[1] or label for label in labels)
    return len(labels) > 1 and all(_CODE.fullmatch(code) and is_common_code(code) for code in notes)


def _split(label: str) -> tuple[str, str]:
    """A label's name, and any note in brackets: `Chinese (Simplified)`, `Source (en-US)`."""
    parts = _NOTE.fullmatch(label)
    return (parts["name"], parts["note"]) if parts else (label, "")


def _code_of(label: str, names: dict[str, str]) -> str:
    name, note = _split(label)
    if _CODE.fullmatch(note) and is_common_code(note) and name not in names:
        return note
    if label in names:
        return names[label]
    if name not in names:
        return name if _CODE.fullmatch(name) and not any(name in role for role in _ROLES) else ""
    if _CODE.fullmatch(note) and best_matches(names[name], [note]):
        return note
    return "-".join(filter(None, [names[name], _CHINESE_SCRIPTS.get(note)]))


def _with_role(labels: Sequence[str], codes: Sequence[str], role: set[str]) -> list[int]:
    return [at for at, label in enumerate(labels) if _split(label)[0] in role and not codes[at]]


@cache
def _codes_by_name(source: str, target: str) -> dict[str, str]:
    """What speakers of English and of the two languages call the two, and their varieties."""
    bases = base_language(source), base_language(target)
    return {
        name.casefold(): code
        for spoken in filter(localedata.exists, ("en", *bases))
        for code, name in Locale(spoken).languages.items()
        if base_language(code) in bases
    }
