"""CSV as spreadsheets save it: quoted cells, with commas, semicolons or tabs between them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from jethro.corpus.collecting import Collector
from jethro.corpus.formats.table import Row, Rows, Table, add_table, find_header
from jethro.corpus.lines import stream_lines
from jethro.corpus.spool import Spool
from jethro.errors import InputError

_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab"}
# Excel's way to name the separator.
_DECLARATION = re.compile(r'"?sep=([^"\r])"?[,;\t]*', re.IGNORECASE)
_SAMPLE_ROWS = 200


def read_csv(path: Path, into: Collector, encoding: str) -> None:
    lines: Iterable[str] = Spool(stream_lines(path, encoding))
    if declared := _DECLARATION.fullmatch(next(iter(lines), "")):
        separator, lines = declared[1], chain([""], islice(lines, 1, None))
    else:
        separator = _separator_of(path, lines, into)
    rows = Rows.of(_rows(path, lines, separator))
    add_table(Table(path, rows, _SEPARATORS.get(separator, repr(separator))), into)


def _rows(path: Path, lines: Iterable[str], separator: str) -> Iterator[Row]:
    # Strict, or one stray quotation mark would join all the rows up to the next.
    reader = csv.reader(
        (f"{line}\n" for line in lines), delimiter=separator, strict=True, skipinitialspace=True
    )
    start = 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield Row(start, stripped)
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {start}: this row is not valid CSV ({error}). A cell that opens with a "
            'quotation mark must end with one, and double those inside it: "a ""b"" c".'
        ) from None


def _separator_of(path: Path, lines: Iterable[str], into: Collector) -> str:
    """The one that reveals a header, or else that splits the most rows into as many cells.

    `csv.Sniffer` goes by frequency, and in sentences the commonest mark is often only punctuation.
    """
    fits = {}
    for separator in _SEPARATORS:
        rows: list[Row] = []
        with suppress(InputError):  # The wrong separator often breaks the quoting.
            rows.extend(islice(_rows(path, lines, separator), _SAMPLE_ROWS))
        if find_header(rows, into.source, into.target):
            return separator
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        fits[separator] = max(widths.values(), default=0)
    best = [separator for separator, fit in fits.items() if fit == max(fits.values())]
    if not fits[best[0]]:
        return ","
    # Sentences hold no tabs.
    if best == [",", ";"]:
        raise InputError(
            f"{path}: commas and semicolons split its rows equally well. Add a header row, such as "
            f"'{into.source};{into.target}' or '{into.source},{into.target}'."
        )
    return best[-1]
