"""Writing a file so that a reader finds the old one or the new one, and never a part."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import BinaryIO, TextIO

from jethro.errors import ModelError

PARTIAL_SUFFIX = ".partial"
COMPRESSED = frozenset({".gz", ".bz2", ".xz"})

NO_ROOM = frozenset({errno.ENOSPC, errno.EDQUOT, errno.EFBIG})
_FORBIDDEN = frozenset({errno.EACCES, errno.EPERM, errno.EROFS})

# The files that this process is still writing.
_partials: set[Path] = set()
_starting_partial = Lock()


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


@contextmanager
def writing_model(folder: Path) -> Iterator[None]:
    """Says what to do about a disk that is full, or a folder that is read-only."""
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM | _FORBIDDEN:
            raise
        remedy = "Make room" if error.errno in NO_ROOM else "Make it writable, or use a copy"
        raise ModelError(
            f"Cannot write to {folder}: {os.strerror(error.errno or 0)}. {remedy}, and try again."
        ) from error


def remove_abandoned(path: Path) -> None:
    """What killed writers of `path` have left. Call it only while no other can be writing."""
    for partial in path.parent.glob(f".{path.name}.*{PARTIAL_SUFFIX}"):
        partial.unlink(missing_ok=True)


def remove_partial_files() -> None:
    """For a process that is about to end without unwinding. It can start no other such file."""
    _starting_partial.acquire(timeout=0.2)
    for partial in [*_partials]:
        with suppress(OSError):
            partial.unlink()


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
        with _naming(path, path):
            yield path
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "No such folder", str(path.parent))
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        with _naming(path, partial):
            with _starting_partial:
                _partials.add(partial)
                partial.touch()
            if path.exists():
                shutil.copymode(path, partial)
            yield partial
            with partial.open("ab") as file:
                os.fsync(file.fileno())
            partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()
        _partials.discard(partial)


@contextmanager
def _naming(path: Path, written: Path) -> Iterator[None]:
    """An error in writing names no file, or one that the user has never heard of."""
    try:
        yield
    except OSError as error:
        if error.filename == str(written) or (not error.filename and error.errno in NO_ROOM):
            error.filename = str(path)
        raise
