"""A document's text as it was read, and its bytes again with edits spliced in."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from jethro.corpus.lines import check_encoding, open_bytes
from jethro.errors import InputError

LINE_END = re.compile(r"\r\n|\n|\r")

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # Before UTF-16's, with which it starts.
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# These codecs would write a mark that the file did not have.
_UNMARKED = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}


class Edit(NamedTuple):
    """`text` takes the place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Original:
    path: Path
    text: str
    encoding: str
    byte_order_mark: bytes = b""

    @classmethod
    def read(
        cls, path: Path, default: str, declared_in: Callable[[bytes], str | None] = lambda _: None
    ) -> Self:
        """Decode by the byte-order mark, or else the file's declaration, or else `default`."""
        check_encoding(default)
        with open_bytes(path) as stream:
            data = stream.read()
        mark = next(filter(data.startswith, _BYTE_ORDER_MARKS), b"")
        declared = _BYTE_ORDER_MARKS.get(mark) or declared_in(data)
        remedy = (
            "Save the file in the encoding that it declares, or correct the declaration."
            if declared
            else "Save the file as UTF-8, or name its encoding with --encoding."
        )
        name = declared or default
        try:
            encoding = codecs.lookup(name).name
            encoding = _UNMARKED.get(encoding, encoding)
            file = cls(path, data[len(mark) :].decode(encoding), encoding, mark)
        except LookupError:
            at = data.find(name.encode())
            raise InputError(
                f"{path}, line {len(data[: at + 1].splitlines()) or 1}: "
                f"declares the unknown encoding {name!r}. Name the one that the file is saved in."
            ) from None
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(encoding, "replace")
            raise cls(path, before, encoding).error(
                len(before), f"byte 0x{error.object[error.start]:02X} is not {name}. {remedy}"
            ) from None
        if (at := file.text.find("\0")) >= 0:
            raise file.error(at, f"holds NUL bytes, as UTF-16 and binary files do. {remedy}")
        return file

    def line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def place(self, offset: int) -> str:
        return f"{self.path}, line {self.line(offset)}"

    def error(self, offset: int, message: str) -> InputError:
        return InputError(f"{self.place(offset)}: {message}")

    def newline(self, offset: int) -> str:
        """How the line at `offset` ends or, if it is the last, how the one before it does."""
        starts = self._line_starts
        end = starts[min(self.line(offset), len(starts) - 1)]
        if self.text.endswith("\r\n", 0, end):
            return "\r\n"
        return self.text[end - 1] if end else "\n"

    def edited(self, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
        """The text, or a stretch of it, with the edits made. They must not overlap."""
        parts = []
        for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
            parts += [self.text[start : edit.start], edit.text]
            start = edit.end
        return "".join([*parts, self.text[start:end]])

    def encode(self, text: str, errors: str = "strict") -> bytes:
        return self.byte_order_mark + text.encode(self.encoding, errors)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in LINE_END.finditer(self.text))]
