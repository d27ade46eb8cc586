"""Writing millions of lines of words and numbers, a column at a time."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import Offsets, offsets_of
from jethro.corpus.encoded import Sentences

_ROWS_AT_ONCE = 1 << 16


class Column(NamedTuple):
    """Rows of UTF-8 text, end to end."""

    text: NDArray[np.uint8]
    offsets: Offsets

    @classmethod
    def of_texts(cls, texts: Iterable[str]) -> Self:
        encoded = [text.encode() for text in texts]
        lengths = offsets_of([len(text) for text in encoded])
        return cls(np.frombuffer(b"".join(encoded), np.uint8), lengths)

    @classmethod
    def of_numbers(cls, rows: NDArray[np.number]) -> Self:
        """The rows of a matrix, in single precision and with spaces."""
        return cls(*_native.format_numbers(np.ascontiguousarray(rows, dtype=np.float32)))

    def spell(self, rows: Sentences) -> Self:
        """Rows of ids, written with spaces, where this column spells each id."""
        return type(self)(*_native.join_pieces(self, (rows.ids, rows.offsets)))


def lines_of(columns: list[Column], separator: str) -> bytes:
    text, _ = _native.join_columns(columns, [separator] * (len(columns) - 1) + ["\n"])
    return text.tobytes()


def in_chunks(rows: Offsets) -> Iterator[Offsets]:
    return (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))
