"""Teaching a model folder: the pairs that it holds, as its present stages read them."""

import logging
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING

from jethro.corpus.cleaning import CleaningReport
from jethro.corpus.pairs import Pair
from jethro.errors import InputError
from jethro.memory.lessons import Lesson, LessonLog, Lessons
from jethro.memory.store import key_of
from jethro.training.manifest import Manifest
from jethro.training.store import StageStore

if TYPE_CHECKING:
    from jethro.training.lesson_aligner import LessonAligner

log = logging.getLogger(__name__)


MAX_TAUGHT_CHARACTERS = 10_000


def unteachable(pair: Pair) -> str | None:
    """What is wrong with it, if anything is."""
    sides = pair.source, pair.target
    if not all(map(str.strip, sides)):
        return "an empty side"
    if max(map(len, sides)) > MAX_TAUGHT_CHARACTERS:
        return f"over {MAX_TAUGHT_CHARACTERS:,} characters on a side"
    if any(0xD800 <= ord(each) < 0xE000 for each in "".join(sides)):
        return "bytes that are not UTF-8"
    return None


def teachable(pairs: Sequence[Pair]) -> list[Pair]:
    """The others are counted in a warning."""
    report, kept = CleaningReport(read=len(pairs)), []
    for pair in pairs:
        if fault := unteachable(pair):
            report.drop(pair.origin, fault)
        else:
            kept.append(pair)
    if not kept:
        raise InputError("\n".join(["There is no pair to teach.", *report.drops()]))
    if report.dropped:
        log.warning("\n".join([f"Read {len(pairs):,} pairs", *report.drops()]))
    return kept


class Teacher:
    def __init__(self, folder: Path, store: StageStore, manifest: Manifest) -> None:
        self._log, self._store = LessonLog(folder), store
        systems = [*manifest.systems.values()]
        self._system = next((each for each in systems if "alignment" in each.stages), systems[0])
        self._stage = self._system.stages.get("alignment", self._system.stages["corpus"])
        self._lock = RLock()
        # The log as it was last read, what that came to, and the lessons of other stages in it.
        self._logged: Lessons = {}
        self._lessons: Lessons = {}
        self._realigned: dict[Lesson, Lesson] = {}

    def lessons(self, threads: int = 1) -> Lessons:
        """With all that any process has taught by now."""
        with self._lock:
            if (logged := self._log.read()) is not self._logged:
                self._logged, self._lessons = logged, self._in_own_words(logged, threads)
            return self._lessons

    def pairs(self) -> list[Pair]:
        with self._lock:
            lessons = self._log.read()
            self._log.warn_if_unfinished()
        return [Pair(each.source, each.target) for each in lessons.values()]

    def learn(self, pairs: Sequence[Pair], threads: int) -> None:
        with self._lock:
            lessons = self._aligner.lessons(pairs, [*self.lessons(threads).values()], threads)
            self._log.append(lessons)
        if unfit := [
            p.origin for p, each in zip(pairs, lessons, strict=True) if not each.source_words
        ]:
            log.warning(
                "%s of the pairs are too long or too uneven to give rules, and serve only as exact "
                "matches%s",
                f"{len(unfit):,}",
                f" ({unfit[0]}, …)" if unfit[0] else "",
            )

    def forget(self, sources: Collection[str]) -> int:
        keys, removed = {*map(key_of, sources)}, set[str]()

        def without(lessons: Lessons) -> Iterable[Lesson]:
            removed.update(keys & lessons.keys())
            return (lesson for key, lesson in lessons.items() if key not in keys)

        with self._lock:
            if self._log.read():
                self._log.rewrite(without)
        return len(removed)

    def save_alignments(self, threads: int) -> None:
        """After training, so that no later reader has to align the pairs again."""
        with self._lock:
            self.lessons(threads)
            if self._realigned:
                self._log.rewrite(lambda logged: self._in_own_words(logged, threads).values())

    def _in_own_words(self, logged: Lessons, threads: int) -> Lessons:
        foreign = [each for each in logged.values() if each.stage != self._stage]
        if not foreign:
            return logged
        if new := [each for each in foreign if each not in self._realigned]:
            pairs = [Pair(each.source, each.target) for each in new]
            self._realigned.update(zip(new, self._aligner.lessons(pairs, [], threads), strict=True))
        return {key: self._realigned.get(each, each) for key, each in logged.items()}

    @cached_property
    def _aligner(self) -> "LessonAligner":
        from jethro.training.lesson_aligner import LessonAligner  # Translating seldom needs it.

        return LessonAligner(self._store, self._system, self._stage)
