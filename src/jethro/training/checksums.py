"""Checksums of a model's files. Those of large files are noted, so that a start is quick.

To read a table of gigabytes would take seconds. So it is read again only when the file system
says that it is another file, or that it has been written to.
"""

import json
import os
from contextlib import suppress
from pathlib import Path

from zlib_ng import zlib_ng

from jethro.files import replacing
from jethro.training.manifest import digest

LARGE_BYTES = 1 << 22
_NOTES = ".checked.json"

# By a file's `_version`. A file keeps that when its folder is renamed.
Notes = dict[str, int]
# Older ones are of stages that training has removed.
_MOST_NOTES = 1000


class Checksums:
    def __init__(self, model_folder: Path, *, trust_notes: bool) -> None:
        self._folder, self._trust_notes = model_folder, trust_notes

    def of(self, files: list[Path]) -> list[int]:
        large = {file: version for file in files if (version := _version(file))}
        notes = self._read() if large else {}
        trusted = notes if self._trust_notes else {}
        checksums = {
            file: trusted[large[file]] if large.get(file) in trusted else _checksum(file)
            for file in files
        }
        found = {version: checksums[file] for file, version in large.items()}
        if not found.items() <= notes.items():
            self._write(notes | found)
        return [*checksums.values()]

    def _read(self) -> Notes:
        notes: Notes = {}
        for place in self._places():
            with suppress(OSError, ValueError, TypeError, RecursionError):
                notes |= {**json.loads(place.read_bytes())}
        return notes

    def _write(self, notes: Notes) -> None:
        """A note that is lost, to a full disk or to another process, costs only time."""
        for place in self._places():
            with suppress(OSError):
                place.parent.mkdir(parents=True, exist_ok=True)
                with replacing(place) as file:
                    json.dump(dict([*notes.items()][-_MOST_NOTES:]), file)
                return

    def _places(self) -> list[Path]:
        """The second serves a user who may not write to the model."""
        places = [self._folder / _NOTES]
        with suppress(RuntimeError):  # The user has no home.
            cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
            places.append(cache / "jethro" / f"checked-{digest(str(self._folder.resolve()))}.json")
        return places


def _version(file: Path) -> str | None:
    """None for a small file. A program can put a file's mtime back, but not its ctime."""
    status = file.stat()
    if status.st_size < LARGE_BYTES:
        return None
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _checksum(path: Path) -> int:
    """zlib-ng's CRC-32 is zlib's, several times faster."""
    checksum, block = 0, memoryview(bytearray(1 << 18))
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(block):
            checksum = zlib_ng.crc32(block[:size], checksum)
    return checksum
