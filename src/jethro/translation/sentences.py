"""Sentences of tokens through one system's search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from jethro.corpus.hypothesis import Hypothesis
from jethro.corpus.numbering import Numbering
from jethro.smt.alignment.links import Align
from jethro.text.segmenting import Segment
from jethro.text.tokens import Piece, Token
from jethro.text.vocabulary import UNK
from jethro.translation.engines import Engine
from jethro.translation.requests import Request, Task
from jethro.translation.writing import SentenceWriter

if TYPE_CHECKING:
    from jethro.corpus.typed import Typed
    from jethro.memory.taught import Taught

_SPARE_TRANSLATIONS = 50
# A search holds the rules and the lists of all its sentences.
_AT_ONCE = 2000


@dataclass(frozen=True)
class SentenceSearch:
    numbering: Numbering
    engine: Engine
    writer: SentenceWriter
    request: Request
    align: Align
    taught: "Taught | None"

    def search(self, sources: Sequence[Segment]) -> list[list[Hypothesis]]:
        """At least one hypothesis for each, best first."""
        rows = [row for row, each in enumerate(sources) if not self._is_verbatim(each)]
        lists = dict(zip(rows, self._speaking([sources[row] for row in rows]), strict=True))
        return [lists.get(row) or [_copy(each.tokens)] for row, each in enumerate(sources)]

    def task(self, sources: Sequence[Segment], typed: "Typed | None" = None) -> Task:
        numbered = self.numbering.sources([each.tokens for each in sources])
        return Task(numbered, [each.terms for each in sources], self.align, self.taught, typed)

    def _is_verbatim(self, source: Segment) -> bool:
        """Masks and plain signs leave nothing to translate."""
        return (
            self.numbering.masker is not None
            and not source.terms
            and all(t.mask or (t.surface.isascii() and not _has_letters(t)) for t in source.tokens)
        )

    def _speaking(self, sources: list[Segment]) -> list[list[Hypothesis]]:
        """A search can leave no word of a short sentence. The next best that has one is given."""
        lists = self._search(sources, self.request)
        silent = [
            row
            for row, found in enumerate(lists)
            if all(self._is_silent(each, sources[row].tokens) for each in found)
        ]
        wider = replace(self.request, nbest=max(self.request.nbest or 1, _SPARE_TRANSLATIONS))
        again = self._search([sources[row] for row in silent], wider)
        for row, found in zip(silent, again, strict=True):
            lists[row] = found
        return [
            [each for each in found if not self._is_silent(each, source.tokens)] or found
            for source, found in zip(sources, lists, strict=True)
        ]

    def _search(self, sources: list[Segment], request: Request) -> list[list[Hypothesis]]:
        parts = (sources[start : start + _AT_ONCE] for start in range(0, len(sources), _AT_ONCE))
        return [found for part in parts for found in self.engine.search(self.task(part), request)]

    def _is_silent(self, hypothesis: Hypothesis, source: list[Token]) -> bool:
        if not any(map(_has_letters, source)):
            return not hypothesis.words
        return not any(map(_has_letters, self.writer.pieces(hypothesis, source)))


def _copy(tokens: list[Token]) -> Hypothesis:
    same = {at: at for at in range(len(tokens))}
    return Hypothesis((UNK,) * len(tokens), 0.0, tuple(same.items()), same)


def _has_letters(piece: Piece) -> bool:
    return any(map(str.isalnum, piece if isinstance(piece, str) else piece.surface))
