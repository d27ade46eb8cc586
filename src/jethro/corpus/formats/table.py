"""From the rows of a table, as a person or a spreadsheet lays it out, to pairs."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, starmap
from pathlib import Path
from typing import NamedTuple, Self

import regex

from jethro.corpus.collecting import Collector, MissingLanguageError
from jethro.corpus.formats.headers import Header, as_header, label_of, names_languages
from jethro.corpus.pairs import Pair
from jethro.corpus.spool import Spool
from jethro.errors import InputError
from jethro.text.languages import script_of

logger = logging.getLogger(__name__)

# A header is looked for below at most this many rows of titles and notes.
_TITLE_ROWS = 10
_SAMPLE_ROWS = 1000
# A number, a date, an address, or a credit such as Tatoeba's.
_NOT_A_SENTENCE = regex.compile(r"\P{L}*$|https?://\S+$|CC[- ]?(?:BY|0)\b")
_SEPARATOR = regex.compile(r"[,;\t=|，；→]|->|  ")
# Japanese is told from Chinese by its kana.
_LETTERS = {"hans": "Han", "hant": "Han", "jpan": "Hiragana", "kore": "Hangul"}


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Rows:
    """They are read several times, and may be too many for memory."""

    _spool: Spool[tuple[int, list[str]]]
    _skipped: int = 0

    @classmethod
    def of(cls, rows: Iterable[Row]) -> Self:
        return cls(Spool((row.line, row.cells) for row in rows))

    def __len__(self) -> int:
        return len(self._spool) - self._skipped

    def __iter__(self) -> Iterator[Row]:
        return starmap(Row, islice(self._spool, self._skipped, None))

    def after(self, count: int) -> Self:
        return replace(self, _skipped=self._skipped + count)


class Table(NamedTuple):
    path: Path
    # Those that hold anything, with their cells stripped.
    rows: Rows
    # What messages call the character between cells, such as `tab`.
    separator: str


def add_table(table: Table, into: Collector) -> None:
    if into.holds_terms:
        table = _with_empty_targets(table)
    name, first = into.name_of(table.path), [*islice(table.rows, _TITLE_ROWS + 1)]
    top, sides = None, None
    # Any word can be a term, so only a glossary's first pair can be its header.
    top_rows = first[: (_first_wide_row(first) or 0) + 1] if into.holds_terms else first
    if found := find_header(top_rows, into.source, into.target):
        at, header = found
        top, columns = first[at], [header.sources[0], header.targets[0]]
        for title in first[:at]:
            into.skip("being above the header", f"{name}:{title.line}")
        rows = table.rows.after(at + 1)
        codes = tuple(header.codes[column] for column in columns)
        sides = into.sides_among(codes) if all(codes) else None
        by_language = any(codes)
    else:
        _refuse_other_header(table.path, first, into.source, into.target)
        titles = [] if into.holds_terms else first[: _first_wide_row(first) or 0]
        for title in titles:
            _check_width(table, title, None)
            into.skip("having one cell, as a title does", f"{name}:{title.line}")
        rows = table.rows.after(len(titles))
        columns = _text_columns(table._replace(rows=rows), into.source, into.target)
        by_language = False
    # Unlike a language's name, a position or `source` does not say which way the file was meant.
    if not by_language and _look_reversed(rows, columns, into.source, into.target):
        columns.reverse()
        logger.warning(
            "%s: going by their scripts, column %d is read as '%s' and column %d as '%s'",
            *(table.path, columns[0] + 1, into.source, columns[1] + 1, into.target),
        )
    for row in rows:
        _check_width(table, row, top)
        origin = f"{name}:{row.line}"
        if top and row.cells == top.cells:
            into.skip("repeating the header", origin)
        else:
            into.add(Pair(row.cell(columns[0]), row.cell(columns[1]), origin), sides)


def _with_empty_targets(table: Table) -> Table:
    """A term may stand alone. One that holds another kind of separator is more likely two."""

    def filled_out(row: Row) -> Row:
        is_alone = len(row.cells) == 1 and not _SEPARATOR.search(row.cells[0])
        return row._replace(cells=[*row.cells, ""]) if is_alone else row

    return table._replace(rows=Rows.of(map(filled_out, table.rows)))


def find_header(rows: Sequence[Row], source: str, target: str) -> tuple[int, Header] | None:
    """The first row that gives one column to each side, and its position."""
    for at, row in enumerate(rows[: _TITLE_ROWS + 1]):
        if (header := as_header(row.cells, source, target)).is_clear:
            return at, header
    return None


def _first_wide_row(rows: Sequence[Row]) -> int | None:
    """Where the table starts, below any titles."""
    return next((at for at, row in enumerate(rows) if len(row.filled) > 1), None)


def _refuse_other_header(path: Path, first: Sequence[Row], source: str, target: str) -> None:
    if (at := _first_wide_row(first)) is None:
        return
    row = first[at]
    header = as_header(row.cells, source, target)
    ambiguous = header.sources and header.targets
    if ambiguous or names_languages(row.cells):
        labels = ", ".join(label_of(row.cells[column]) for column in row.filled)
        raise (InputError if ambiguous else MissingLanguageError)(
            f"{path}, line {row.line}: the header names {labels}, but one column must be "
            f"'{source}' and one '{target}'. Change the header or the languages."
        )


def _text_columns(table: Table, source: str, target: str) -> list[int]:
    """Without a header, the source and the target are the only two columns that hold sentences."""
    rows = table.rows
    used = {column for row in _wide(rows) for column in row.filled}
    if len(used) > 2:
        used = {column for column in used if not _is_bookkeeping(rows, column)}
    if len(used) == 2:
        return sorted(used)
    seen: set[int] = set()
    for row in _wide(rows):
        seen.update(column for column in row.filled if column in used or len(used) < 2)
        if len(seen) > 2:
            raise InputError(
                f"{table.path}, line {row.line}: text in more than two columns. Look for a "
                f"{table.separator} inside a sentence, or add a header row that names the columns "
                f"'{source}' and '{target}'."
            )
    return [0, 1]


def _wide(rows: Rows) -> Iterator[Row]:
    return (row for row in rows if len(row.cells) > 1)


def _is_bookkeeping(rows: Rows, column: int) -> bool:
    """Whether a column numbers or credits the rows. A few cells are more likely stray ends."""
    lead = 0  # of the filled cells over the empty ones
    for row in _wide(rows):
        if (cell := row.cell(column)) and not _NOT_A_SENTENCE.match(cell):
            return False
        lead += 1 if cell else -1
    return lead > 0


def _look_reversed(rows: Rows, columns: Sequence[int], source: str, target: str) -> bool:
    """Whether most rows have a language's own script only in the other language's column."""
    sample = [*islice(rows, 0, None, len(rows) // _SAMPLE_ROWS + 1)]
    votes = 0
    for language, (own, other) in (source, columns), (target, columns[::-1]):
        if letter := _letter_of(language):
            votes += sum(
                bool(letter.search(row.cell(other))) - bool(letter.search(row.cell(own)))
                for row in sample
            )
    return votes > len(sample) / 2


def _letter_of(language: str) -> regex.Pattern[str] | None:
    script = script_of(language)
    if script in ("", "latn"):  # Latin letters turn up in every language.
        return None
    try:
        return regex.compile(rf"\p{{Script={_LETTERS.get(script, script)}}}")
    except regex.error:  # Not every script code names one script of Unicode's.
        return None


def _check_width(table: Table, row: Row, header: Row | None) -> None:
    if len(row.cells) == 1:
        raise InputError(
            f"{table.path}, line {row.line}: no {table.separator} in {row.cells[0][:40]!r}. Each "
            f"line needs a sentence, a {table.separator} and its translation. Remove the line if "
            "it is a title or a note, or join it to the one above if a sentence is broken in two."
        )
    if header and any(row.cells[len(header.cells) :]):
        raise InputError(
            f"{table.path}, line {row.line}: more columns than the header has. "
            f"Look for a {table.separator} inside a sentence, or name every column."
        )
