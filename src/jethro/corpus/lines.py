"""Lines of UTF-8 text, from a stream or from a file that may be compressed."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from jethro.errors import InputError
from jethro.files import COMPRESSED


def decode_lines(stream: Iterable[bytes], name: str, first: int = 1) -> Iterator[str]:
    """The lines of a binary stream, as they arrive. Only LF and CRLF end a line."""
    for number, raw in enumerate(stream, start=first):
        if b"\0" in raw:
            raise InputError(
                f"{name}, line {number}: holds NUL bytes, as UTF-16 and binary files do. "
                "Save it as UTF-8 text."
            )
        try:
            line = raw.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(
                f"{name}, line {number}: byte 0x{error.object[error.start]:02X} is not UTF-8. "
                "Save the file as UTF-8, or convert it with iconv."
            ) from None
        yield line[:-1].removesuffix("\r") if line.endswith("\n") else line


def read_lines(path: Path) -> list[str]:
    with open_bytes(path) as stream:
        lines = list(decode_lines(stream, str(path)))
    if len(lines) == 1:
        check_only_line(lines[0], path)
    return lines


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
