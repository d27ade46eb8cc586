"""Tab-separated pairs. Quotation marks are plain text."""

import logging
from pathlib import Path

import regex

from jethro.corpus.collecting import Collector
from jethro.corpus.formats.table import Row, Rows, Table, add_table
from jethro.corpus.lines import stream_lines

logger = logging.getLogger(__name__)

# How a spreadsheet saves a cell that holds quotation marks.
_ESCAPED_CELL = regex.compile(r'"[^"]*+(?:""[^"]*+)++"')


def read_tsv(path: Path, into: Collector, encoding: str) -> None:
    rows = Rows.of(
        Row(number, [cell.strip() for cell in line.split("\t")])
        for number, line in enumerate(stream_lines(path, encoding), start=1)
        if line.strip()
    )
    _warn_of_quoting(path, rows)
    add_table(Table(path, rows, "tab"), into)


def _warn_of_quoting(path: Path, rows: Rows) -> None:
    escaped = (row.line for row in rows if any(map(_ESCAPED_CELL.fullmatch, row.cells)))
    if rows and all(row.cells[0][:1] == '"' == row.cells[-1][-1:] for row in rows):
        logger.warning("%s: every row is in quotation marks, which are read as text", path)
    elif line := next(escaped, None):
        logger.warning(
            "%s, line %d: a cell has the doubled quotation marks of a spreadsheet, "
            "which are read as text. Save the table as CSV, or without quoting.",
            path,
            line,
        )
