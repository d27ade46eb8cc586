"""Tab-separated pairs. Quotation marks are plain text, and a header may name the columns."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import regex
from babel import Locale, localedata

from jethro.corpus.lines import read_lines
from jethro.corpus.pairs import Pair
from jethro.errors import InputError
from jethro.text.languages import base_language, best_matches, is_chinese

logger = logging.getLogger(__name__)

_ROLES = ({"source", "src", "source text"}, {"target", "tgt", "trg", "target text", "translation"})
_CODE = regex.compile(r"[a-z]{2,3}(?:[-_][a-z0-9]{2,4})*", regex.IGNORECASE)
_HAN = regex.compile(r"\p{Script=Han}")
# How a spreadsheet saves a cell that holds quotation marks.
_ESCAPED_CELL = regex.compile(r'"[^"]*+(?:""[^"]*+)++"')
# A header is looked for below at most this many rows of titles and notes.
_TITLE_ROWS = 5


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell.strip()]


def read_tsv(path: Path, source: str, target: str) -> list[Pair]:
    lines = enumerate(read_lines(path), start=1)
    rows = [_Row(number, line.split("\t")) for number, line in lines if line.strip()]
    _warn_of_quoting(path, rows)
    for at, row in enumerate(rows[: _TITLE_ROWS + 1]):
        if columns := _header_columns(path, row, source, target):
            pairs = [_pair(path, below, columns, len(row.cells)) for below in rows[at + 1 :]]
            # Unlike a language's name, `source` does not say which way the file was meant.
            by_role = _label(row.cells[columns[0]]).partition(" (")[0] in _ROLES[0]
            if by_role and _look_reversed(pairs, source, target):
                raise InputError(
                    f"{path}, line {row.line}: the source column is read as '{source}', but the "
                    f"text suggests '{target}'. Name the columns by their languages instead."
                )
            return pairs
        if len(row.filled) > 1:
            break
    columns = _only_columns(path, rows, source, target)
    pairs = [_pair(path, row, columns, len(row.cells)) for row in rows]
    if _look_reversed(pairs, source, target):
        raise InputError(
            f"{path}: the first column is read as '{source}', but the text suggests '{target}'. "
            f"Add a header row that names the columns, such as '{target}', a tab and '{source}'."
        )
    return pairs


def _warn_of_quoting(path: Path, rows: Sequence[_Row]) -> None:
    escaped = (row.line for row in rows if any(map(_ESCAPED_CELL.fullmatch, row.cells)))
    if rows and all(row.cells[0][:1] == '"' == row.cells[-1][-1:] for row in rows):
        logger.warning("%s: every row is in quotation marks, which are read as text", path)
    elif line := next(escaped, None):
        logger.warning(
            "%s, line %d: a cell has the doubled quotation marks of a spreadsheet, "
            "which are read as text. Save the table without quoting.",
            path,
            line,
        )


def _look_reversed(pairs: Sequence[Pair], source: str, target: str) -> bool:
    """Whether most rows have Chinese characters only on the side that should lack them."""
    expected = is_chinese(source) - is_chinese(target)
    found = sum(bool(_HAN.search(p.source)) - bool(_HAN.search(p.target)) for p in pairs)
    return expected * found < -len(pairs) / 2


def _pair(path: Path, row: _Row, columns: Sequence[int], width: int) -> Pair:
    if len(row.cells) == 1:
        raise InputError(
            f"{path}, line {row.line}: no tab in {row.cells[0][:40]!r}. Each line needs "
            "a sentence, a tab and its translation. Remove the line if it is a title or a note, "
            "or join it to the one above if a sentence is broken in two."
        )
    if row.filled[-1] >= width:
        raise InputError(
            f"{path}, line {row.line}: more columns than the header has. "
            "Remove the tab inside a sentence, or name every column."
        )
    source, target = (row.cells[column] if column < len(row.cells) else "" for column in columns)
    return Pair(source, target, f"{path.name}:{row.line}")


def _only_columns(path: Path, rows: Sequence[_Row], source: str, target: str) -> list[int]:
    """Without a header, the source and the target are the only two columns that hold text."""
    used: set[int] = set()
    for row in rows:
        used.update(row.filled if len(row.cells) > 1 else ())
        if len(used) > 2:
            raise InputError(
                f"{path}, line {row.line}: text in more than two columns. Remove the extra tabs, "
                f"or add a header row that names the columns '{source}' and '{target}'."
            )
    return sorted(used) if len(used) == 2 else [0, 1]


def _header_columns(path: Path, row: _Row, source: str, target: str) -> list[int] | None:
    """The columns of the source and the target, if this row is a header."""
    labels = [_label(cell) for cell in row.cells]
    codes = [label if _CODE.fullmatch(label) else "" for label in labels]
    sides = [
        best_matches(language, codes)
        or _positions(labels, _names(language, ["en", source, target]))
        or _positions(labels, role)
        for language, role in zip((source, target), _ROLES, strict=True)
    ]
    if len(sides[0]) == len(sides[1]) == 1 and sides[0] != sides[1]:
        return [sides[0][0], sides[1][0]]
    if all(sides) or _names_languages([labels[column] for column in row.filled]):
        raise InputError(
            f"{path}, line {row.line}: the header names {', '.join(filter(None, labels))}, but one "
            f"column must be '{source}' and one '{target}'. Change the header or the languages."
        )
    return None


def _label(cell: str) -> str:
    return cell.strip().strip('"').casefold()


def _positions(labels: Sequence[str], names: set[str]) -> list[int]:
    """Where these names stand, with any note in brackets: `Chinese (Simplified)`."""
    return [at for at, label in enumerate(labels) if label.partition(" (")[0] in names]


def _names(language: str, spoken: Sequence[str]) -> set[str]:
    """What speakers of the `spoken` languages call `language`."""
    locales = [Locale(code) for code in map(base_language, spoken) if localedata.exists(code)]
    names = (locale.languages.get(base_language(language)) for locale in locales)
    return {name.casefold() for name in names if name}


def _names_languages(labels: Sequence[str]) -> bool:
    """Whether the labels are the codes or English names of different languages, and no more."""
    names = {name.casefold() for name in Locale("en").languages.values()}
    if len(set(labels)) > 1 and names.issuperset(labels):
        return True
    codes = {base_language(label) if _CODE.fullmatch(label) else "" for label in labels}
    return len(codes) > 1 and all(len(code) == 2 and localedata.exists(code) for code in codes)
