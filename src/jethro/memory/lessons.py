"""The log of the pairs that a model was taught. Any number of processes may read and write it."""

import json
import os
import secrets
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

FILE_NAME = "taught.jsonl"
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
        stored = json.loads(line)
        words = tuple(stored["source_words"]), tuple(stored["target_words"])
        links = tuple((source, target) for source, target in stored["links"])
        texts = stored["source"], stored["target"], stored["stage"], *words[0], *words[1]
        "".join(texts).encode()  # Raises unless all are text that can be written again.
        if max(map(len, words)) > MAX_TOKENS or [*links] != sorted({*links}):
            raise ValueError("no aligner gives these")
        if not all(i in range(len(words[0])) and j in range(len(words[1])) for i, j in links):
            raise ValueError("a link points outside its sentence")
        return cls(stored["source"], stored["target"], stored["stage"], *words, links)

    def line(self) -> str:
        return json.dumps(vars(self), ensure_ascii=False, separators=(",", ":")) + "\n"


# By the key of their source, oldest first. A source has one lesson, its latest.
Lessons = Mapping[str, Lesson]


class LessonLog:
    """A line counts once it has its line feed, so a writer that is killed spoils nothing.

    The first line is random, and tells a reader that the file has been written anew.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._start_over(b"")

    def read(self) -> Lessons:
        """The same object as last time, if nothing has changed."""
        try:
            with self._path.open("rb") as file:
                self._catch_up(file)
        except FileNotFoundError:
            if self._header:
                self._start_over(b"")
        return self._lessons

    def append(self, lessons: Iterable[Lesson]) -> None:
        """They are on the disk when this returns."""
        lines = "".join(map(Lesson.line, lessons)).encode()
        with writing_model(self._path.parent), self._lock:
            if not self._path.exists():
                self._write([])
            self.read()
            os.truncate(self._path, self._read_up_to)
            try:
                with self._path.open("ab") as file:
                    file.write(lines)
                    file.flush()
                    os.fsync(file.fileno())
            except OSError:  # Of pairs that a full disk has cut short, none is taught.
                os.truncate(self._path, self._read_up_to)
                raise

    def rewrite(self, change: Callable[[Lessons], Iterable[Lesson]]) -> None:
        """Keep only what `change` returns. No other text stays in the file."""
        with writing_model(self._path.parent), self._lock:
            self._write([*change(self.read())])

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

    def _start_over(self, header: bytes) -> None:
        self._header, self._read_up_to, self._lines = header, len(header), 1
        self._lessons: dict[str, Lesson] = {}

    def _catch_up(self, file: BinaryIO) -> None:
        header = file.readline()
        if not header.startswith(b'{"log"') or not header.endswith(b"\n"):
            raise self._damaged(1, "Restore the file")
        if header != self._header or file.seek(0, os.SEEK_END) < self._read_up_to:
            self._start_over(header)
        file.seek(self._read_up_to)
        *lines, _ = file.read().split(b"\n")
        if not lines:
            return
        lessons = dict(self._lessons)
        for number, line in enumerate(lines, start=self._lines + 1):
            try:
                lesson = Lesson.parse(line)
            except UNREADABLE:
                raise self._damaged(number, "Restore the file, or delete that line") from None
            lessons.pop(key := key_of(lesson.source), None)
            lessons[key] = lesson
        self._lessons = lessons
        self._lines += len(lines)
        self._read_up_to += sum(map(len, lines)) + len(lines)

    def _damaged(self, line: int, remedy: str) -> ModelError:
        return ModelError(f"The taught pairs are damaged: {self._path}, line {line}. {remedy}.")
