"""Lines of text, from a stream or from a file that may be compressed."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from jethro.errors import InputError, SettingsError
from jethro.files import COMPRESSED

_BYTE_ORDER_MARK = "\ufeff"
_BLOCK_BYTES = 1 << 22


class EncodingError(InputError):
    """A file's bytes are not text in the encoding that it was read in."""


def decode_lines(stream: Iterable[bytes], name: str, first: int = 1) -> Iterator[str]:
    """The lines of a UTF-8 stream, as they arrive. Only LF and CRLF end a line."""
    for number, raw in enumerate(stream, start=first):
        line = decode(raw, name, "utf-8", number).removeprefix(_BYTE_ORDER_MARK)
        yield line[:-1].removesuffix("\r") if line.endswith("\n") else line


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    return [*stream_lines(path, encoding)]


def stream_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    check_encoding(encoding)
    # In UTF-16, the byte of a line feed can be half of another character.
    size, first = _BLOCK_BYTES if "\n".encode(encoding) == b"\n" else -1, 1
    with open_bytes(path) as stream:
        while block := stream.read(size) + stream.readline():
            lines = _split(decode(block, str(path), encoding, first))
            first += len(lines)
            if first == 2 and len(lines) == 1:
                check_only_line(lines[0], path)
            yield from lines


def split_lines(text: str, path: Path) -> list[str]:
    if len(lines := _split(text)) == 1:
        check_only_line(lines[0], path)
    return lines


def _split(text: str) -> list[str]:
    # Files that were joined with `cat` have a mark at the start of each.
    text = text.removeprefix(_BYTE_ORDER_MARK).replace(f"\n{_BYTE_ORDER_MARK}", "\n")
    lines = text.replace("\r\n", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]


def decode(content: bytes, name: str, encoding: str, first: int = 1) -> str:
    """The text of some bytes, which start on line `first` of a file."""
    fault = ""
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        text = error.object[: error.start].decode(encoding, errors="replace")
        fault = f"byte 0x{error.object[error.start]:02X} is not {encoding.upper()}"
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not error.start:
            fault += ", and starts UTF-16 files"
    if "\0" in text:
        text, fault = text.partition("\0")[0], "holds NUL bytes, as UTF-16 and binary files do"
    if fault:
        line = first + text.count("\n")
        raise EncodingError(f"{name}, line {line}: {fault}. Save it as {encoding.upper()} text.")
    return text


def check_encoding(encoding: str) -> None:
    try:
        b"\0".decode(encoding, errors="replace")
    except (LookupError, ValueError):
        raise SettingsError(
            f"'{encoding}' is not a text encoding. Name one such as utf-8, utf-16, gbk or cp1252."
        ) from None


def check_only_line(line: str, path: Path) -> None:
    """A file's one line is more likely many, if CRs stand between its words."""
    if "\r" in line.strip():
        raise InputError(
            f"{path}, line 1: its lines seem to end in CR alone. Save it with LF or CRLF."
        )


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """The file's bytes, unpacked. Any failure to read them is an `InputError`."""
    from xopen import xopen  # Slow to import, and standard input does without it.

    try:
        with xopen(path, "rb", threads=0) as stream:
            yield stream
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check the path.") from None
    except (IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}. Name a file that can be read.") from None
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each decompressor that xopen may choose has errors of its own.
        raise InputError(
            f"{path}: cannot be read ({error}). If it is an archive, it is damaged: copy it again."
        ) from None


def uncompressed(path: Path) -> Path:
    """The name that the file would have once unpacked."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path
