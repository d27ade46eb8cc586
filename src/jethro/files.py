"""Writing a file so that a reader finds the old one or the new one, and never a part."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

PARTIAL_SUFFIX = ".partial"
COMPRESSED = frozenset({".gz", ".bz2", ".xz"})


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Open a text file that takes the place of `path` if the block ends without an error."""
    with _in_place_of(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        yield file


@contextmanager
def replacing_bytes(path: Path) -> Iterator[BinaryIO]:
    """The same for bytes, which are compressed as the path's suffix says."""
    from xopen import xopen  # Slow to import.

    with _in_place_of(path) as partial, partial.open("wb") as file:
        if (suffix := path.suffix.lower()) not in COMPRESSED:
            yield file
            return
        with xopen(file, "wb", format=suffix[1:], threads=0) as compressed:
            yield compressed


def sync_folder(folder: Path) -> None:
    """A new name is not sure to outlast a power cut until this is done. Windows has no way to."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _in_place_of(path: Path) -> Iterator[Path]:
    if path.exists() and not path.is_file():  # A device or a pipe is written to, never replaced.
        yield path
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "No such folder", str(path.parent))
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        partial.touch()
        if path.exists():
            shutil.copymode(path, partial)
        yield partial
        with partial.open("ab") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
