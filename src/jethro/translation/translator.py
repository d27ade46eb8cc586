"""One system, loaded: lines of raw text are taken apart, searched and joined again."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from threading import Lock
from typing import TYPE_CHECKING

from jethro.batching import batches_within
from jethro.corpus.hypothesis import Hypothesis
from jethro.corpus.pairs import Pair
from jethro.corpus.sources import Spelt
from jethro.memory.lessons import Lessons
from jethro.memory.store import Match, Memory
from jethro.smt.alignment.links import Links
from jethro.smt.stateless import Feature
from jethro.training.corpus_files import load_memory, load_numbering
from jethro.training.manifest import SystemRecord
from jethro.training.store import StageStore
from jethro.translation.assembling import Assembler, Searched, best_of
from jethro.translation.engines import load_engine
from jethro.translation.explaining.concordance import Concordance
from jethro.translation.reading import Line, LineReader
from jethro.translation.requests import Request
from jethro.translation.results import Translation
from jethro.translation.sentences import SentenceSearch
from jethro.translation.writing import SentenceWriter
from jethro.workers import Workers

if TYPE_CHECKING:
    from jethro.memory.taught import Taught
    from jethro.smt.alignment.aligner import Aligner


@dataclass(frozen=True)
class Pipeline:
    """A system's parts, set up for one request."""

    request: Request
    reader: LineReader
    searcher: SentenceSearch
    assembler: Assembler

    def search(self, lines: Sequence[str], *, with_rivals: bool) -> list[list[Searched]]:
        readings = [self.reader.readings(line, with_rival=with_rivals) for line in lines]
        sources = [each for line in readings for read in line for each in read.new_segments]
        found = iter(self.searcher.search(sources))
        return [_searched(line, found) for line in readings]


class Translator:
    def __init__(
        self,
        store: StageStore,
        system: SystemRecord,
        features: Mapping[str, Feature],
        device: str,
        statistical: SystemRecord | None = None,
    ) -> None:
        """A system without a table or an aligner of its own borrows those of `statistical`."""
        self._store, self._system = store, system
        self._statistical = system if "rules" in system.stages else statistical
        self._numbering = load_numbering(store, system)
        self._engine = load_engine(store, system, features, self._numbering, device)
        self._writer = SentenceWriter(self._numbering)
        self.concordance = Concordance(store, system)
        self._teaching = Lock()
        self._indexed: tuple[Lessons, Memory | None] = {}, None

    def translate(self, lines: Sequence[str], request: Request) -> list[Translation]:
        with self.pipeline(request) as pipeline:
            searched = pipeline.search(lines, with_rivals=bool(request.nbest))
        assemble = pipeline.assembler.assemble
        results = [assemble(each, request.nbest, request.confidence) for each in searched]
        if not request.fuzzy_matches:
            return results
        memories = self._taught_memory(request.lessons), self._memory
        return [
            replace(result, match=_closest(line, memories))
            for line, result in zip(lines, results, strict=True)
        ]

    def translate_in_turns(
        self, line: str, request: Request, characters: int
    ) -> Iterator[Translation | None]:
        """No lock is held between turns. Each sets the overlay back to the request's lessons."""
        with self.pipeline(request) as pipeline:
            readings = pipeline.reader.readings(line, with_rival=bool(request.nbest))
        found: list[list[Hypothesis]] = []
        segments = [each for read in readings for each in read.new_segments]
        for sources in batches_within(
            segments, lambda each: each.span[1] - each.span[0], characters
        ):
            yield None
            with self.pipeline(request) as pipeline:
                found += pipeline.searcher.search(sources)
        yield None
        searched, candidates = _searched(readings, iter(found)), []
        for each in pipeline.assembler.candidates(searched, request.nbest, request.confidence):
            candidates.append(each)
            yield None
        yield best_of(candidates, request.nbest)

    @contextmanager
    def pipeline(self, request: Request) -> Iterator[Pipeline]:
        if not request.lessons:
            yield self._pipeline(request, None)
            return
        # A search reads the overlay without Python's lock, and no other thread may change it then.
        with self._teaching:
            overlay = self._overlay
            try:
                overlay.follow(request.lessons)
            except BaseException:  # After Ctrl-C it is half changed.
                del self._overlay
                raise
            yield self._pipeline(request, overlay)

    def _pipeline(self, request: Request, taught: "Taught | None") -> Pipeline:
        numbering, recalls = self._numbering, request.exact_matches

        def is_known(word: str) -> bool:
            return word in numbering.source_vocabulary or bool(taught and taught.source_words[word])

        stored = (request.lessons, self._memory) if recalls else ({}, None)
        return Pipeline(
            request,
            LineReader(
                numbering,
                self._system.max_words,
                request.glossaries,
                *stored,
                is_known,
                self._align,
            ),
            SentenceSearch(numbering, self._engine, self._writer, request, self._align, taught),
            Assembler(numbering, self._writer, [*self._engine.weights]),
        )

    def _align(self, sources: Spelt, targets: Spelt) -> Links:
        from jethro.training.aligning import texts_of

        return self._aligner.align(texts_of(sources, targets, self._numbering.codecs), threads=1)

    @cached_property
    def _aligner(self) -> "Aligner":
        from jethro.training.aligning import load_aligner  # Only terms need it.

        return load_aligner(self._store, (self._statistical or self._system).stages["alignment"])

    def _taught_memory(self, lessons: Lessons) -> Memory | None:
        indexed = self._indexed
        if lessons is not indexed[0]:
            pairs = (Pair(each.source, each.target) for each in lessons.values())
            self._indexed = indexed = lessons, Memory.of(pairs, Workers()) if lessons else None
        return indexed[1]

    @cached_property
    def _memory(self) -> Memory | None:
        is_raw = not self._numbering.source_codec.tokenized
        return load_memory(self._store, self._system) if is_raw else None

    @cached_property
    def _overlay(self) -> "Taught":
        from jethro.training.teaching import load_overlay  # Most models have not been taught.

        return load_overlay(self._store, self._system, self._statistical, self._numbering)


def _searched(readings: list[Line], found: Iterator[list[Hypothesis]]) -> list[Searched]:
    return [(read, [*islice(found, len(read.new_segments))]) for read in readings]


def _closest(line: str, memories: Sequence[Memory | None]) -> Match | None:
    matches = (memory.closest(line) for memory in memories if memory)
    return max(filter(None, matches), key=lambda match: match.percent, default=None)
