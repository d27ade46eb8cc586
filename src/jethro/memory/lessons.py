"""The log of the pairs that a model was taught. Any number of processes may read and write it."""

import json
import logging
import os
import secrets
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from jethro.errors import UNREADABLE, ModelError
from jethro.files import remove_abandoned, replacing, sync_folder, writing_model
from jethro.memory.store import key_of
from jethro.smt.alignment.model import MAX_TOKENS

if TYPE_CHECKING:
    from filelock import BaseFileLock

log = logging.getLogger(__name__)

FILE_NAME = "taught.jsonl"
_CHARACTERS_SHOWN = 300
_LOCK = ".taught.lock"


@dataclass(frozen=True)
class Lesson:
    source: str
    target: str
    # The stage whose words and links the rest holds. A pair that gives no rules has none of those.
    stage: str = ""
    source_words: tuple[str, ...] = ()
    target_words: tuple[str, ...] = ()
    links: tuple[tuple[int, int], ...] = ()

    @classmethod
    def parse(cls, line: bytes) -> "Lesson":
        """A line that was edited, or written by hand, has yet to be aligned."""
        stored = json.loads(line)
        bare = cls(stored["source"], stored["target"])
        if not (bare.source.strip().encode() and bare.target.strip().encode()):
            raise ValueError("a side is empty")
        if stored.get("checksum") != bare._checksum:
            return bare
        words = tuple(stored["source_words"]), tuple(stored["target_words"])
        links = tuple((source, target) for source, target in stored["links"])
        # It raises unless all are text that can be written again.
        "".join([stored["stage"], *words[0], *words[1]]).encode()
        if max(map(len, words)) > MAX_TOKENS or [*links] != sorted({*links}):
            raise ValueError("no aligner gives these")
        if not all(i in range(len(words[0])) and j in range(len(words[1])) for i, j in links):
            raise ValueError("a link points outside its sentence")
        return cls(bare.source, bare.target, stored["stage"], *words, links)

    def line(self) -> str:
        stored = vars(self) | {"checksum": self._checksum}
        return json.dumps(stored, ensure_ascii=False, separators=(",", ":")) + "\n"

    @property
    def _checksum(self) -> int:
        return zlib.crc32(f"{self.source}\0{self.target}".encode())


# By the key of their source, oldest first. A source has one lesson, its latest.
Lessons = Mapping[str, Lesson]


class LessonLog:
    """The last line counts once it can be read, so a writer that is killed spoils nothing.

    The first line is random, and tells a reader that the file has been written anew.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._start_over()

    def read(self) -> Lessons:
        """The same object as last time, if nothing has changed."""
        try:
            with self._path.open("rb") as file:
                self._catch_up(file)
        except FileNotFoundError:
            if self._content:
                self._start_over()
        return self._lessons

    def append(self, lessons: Iterable[Lesson]) -> None:
        """They are on the disk when this returns."""
        lines = "".join(map(Lesson.line, lessons)).encode()
        with writing_model(self._path.parent), self._lock:
            if not self._path.exists():
                self._write([])
            self.read()
            self.warn_if_unfinished()
            os.truncate(self._path, len(self._content))
            try:
                with self._path.open("ab") as file:
                    file.write(lines if self._content.endswith(b"\n") else b"\n" + lines)
                    file.flush()
                    os.fsync(file.fileno())
            except OSError:  # Of pairs that a full disk has cut short, none is taught.
                os.truncate(self._path, len(self._content))
                raise

    def rewrite(self, change: Callable[[Lessons], Iterable[Lesson]]) -> None:
        """Keep only what `change` returns. No other text stays in the file."""
        with writing_model(self._path.parent), self._lock:
            lessons = [*change(self.read())]
            self.warn_if_unfinished()
            self._write(lessons)

    def warn_if_unfinished(self) -> None:
        """A writer was killed, but it may also be that the file was cut short, or mistyped."""
        if self._unfinished:
            shown = self._unfinished.decode(errors="replace")[:_CHARACTERS_SHOWN]
            log.warning(
                "%s ends in a line that is no whole pair, and does not count: %r", self._path, shown
            )

    @cached_property
    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock  # Slow to import, and a reader takes no lock.

        return FileLock(self._path.with_name(_LOCK))

    def _write(self, lessons: list[Lesson]) -> None:
        remove_abandoned(self._path)
        with replacing(self._path) as file:
            print(json.dumps({"log": secrets.token_hex(8)}), file=file)
            file.writelines(map(Lesson.line, lessons))
        sync_folder(self._path.parent)

    def _start_over(self) -> None:
        self._version: tuple[bytes, int, int] | None = None
        # What has been read, and what follows it and is no whole pair.
        self._content, self._unfinished = b"", b""
        self._lessons: dict[str, Lesson] = {}

    def _catch_up(self, file: BinaryIO) -> None:
        status, header = os.fstat(file.fileno()), file.readline()
        if (version := (header, status.st_size, status.st_mtime_ns)) == self._version:
            return
        try:
            json.loads(header)["log"]
        except UNREADABLE:
            raise self._damaged(
                1, 'It must be {"log": "ID"} alone, and end in LF or CRLF'
            ) from None
        content = header + file.read()
        if not (self._content and content.startswith(self._content)):
            self._start_over()
            self._content = header
        lines, added, unfinished = content[len(self._content) :].split(b"\n"), [], b""
        for number, line in enumerate(lines, start=1):
            try:
                added += [Lesson.parse(line)] if line.strip() else []
            except UNREADABLE:
                if number < len(lines):
                    number += self._content.count(b"\n")
                    raise self._damaged(number, "Restore the file, or delete that line") from None
                unfinished = line
        self._add(added)
        self._version, self._unfinished = version, unfinished
        self._content = content.removesuffix(unfinished)

    def _add(self, lessons: list[Lesson]) -> None:
        if lessons:
            self._lessons = dict(self._lessons)  # Readers hold the old one.
        for lesson in lessons:
            self._lessons.pop(key := key_of(lesson.source), None)
            self._lessons[key] = lesson

    def _damaged(self, line: int, remedy: str) -> ModelError:
        return ModelError(f"The taught pairs are damaged: {self._path}, line {line}. {remedy}.")
