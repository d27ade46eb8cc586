"""Sentences of tokens through one system's search, and its hypotheses as text."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from jethro.corpus.hypothesis import Hypothesis
from jethro.corpus.numbering import Numbering
from jethro.text.gaps import with_gaps
from jethro.text.projection import Cell
from jethro.text.repair import Repairer, Slot
from jethro.text.segmenting import Segment
from jethro.text.tokens import Piece, Span, Token
from jethro.text.vocabulary import UNK
from jethro.translation.engines import Engine, Request

# Appears only where an evaluation asks to keep UNK.
UNKNOWN_MARK = "<unk>"
_SPARE_TRANSLATIONS = 50


class Written(NamedTuple):
    """A sentence's translation. The spans of its words are in `text`."""

    text: str
    cells: list[Cell]
    # The words that the search left out.
    repaired: frozenset[int] = frozenset()


class SentenceTranslator:
    def __init__(self, numbering: Numbering, engine: Engine) -> None:
        self._numbering, self._engine = numbering, engine
        self._repairer = Repairer(numbering.masker) if numbering.masker else None
        self._masks = frozenset(numbering.mask_ids.tolist())

    def search(self, sources: Sequence[Segment], request: Request) -> list[list[Hypothesis]]:
        """At least one hypothesis for each, best first."""
        rows = [row for row, each in enumerate(sources) if not self._is_verbatim(each.tokens)]
        found = self._speaking([sources[row].tokens for row in rows], request)
        lists = dict(zip(rows, found, strict=True))
        return [lists.get(row) or [_copy(each.tokens)] for row, each in enumerate(sources)]

    def write(self, hypothesis: Hypothesis, source: Segment, line: str) -> Written:
        tokens, numbering = source.tokens, self._numbering
        slots = [Slot(piece, set()) for piece in self._pieces(hypothesis, tokens)]
        for position, at in hypothesis.links:
            slots[at].sources.add(position)
        # Repair would replace the marks that an evaluation asked to keep.
        if self._repairer and not any(slot.piece == UNKNOWN_MARK for slot in slots):
            slots = self._repairer.repair(slots, tokens)
        links = [(position, at) for at, slot in enumerate(slots) for position in slot.sources]
        casing = numbering.source_codec.casing(tokens, links, continues=source.continues)
        rendered = numbering.target_codec.decode([slot.piece for slot in slots], tokens, casing)
        if not numbering.source_codec.tokenized:
            rendered = with_gaps(rendered, line, tokens, links)

        def cell(slot: Slot, span: Span) -> Cell:
            if isinstance(slot.piece, Token):
                is_exact = slot.text == line[slice(*slot.piece.span)]
                return Cell(span, [slot.piece.span], source.span, is_copy=is_exact)
            return Cell(span, [tokens[at].span for at in sorted(slot.sources)], source.span, False)

        repaired = frozenset(at for at, slot in enumerate(slots) if slot.is_supplied)
        return Written(rendered.text, [*map(cell, slots, rendered.spans)], repaired)

    def _is_verbatim(self, tokens: list[Token]) -> bool:
        """Masks and plain signs leave nothing to translate."""
        return self._repairer is not None and all(
            token.mask or (token.surface.isascii() and not _has_letters(token)) for token in tokens
        )

    def _speaking(self, sources: list[list[Token]], request: Request) -> list[list[Hypothesis]]:
        """A search can leave no word of a short sentence. The next best that has one is given."""
        lists = self._search(sources, request)
        silent = [
            row
            for row, found in enumerate(lists)
            if all(self._is_silent(each, sources[row]) for each in found)
        ]
        wider = replace(request, nbest=max(request.nbest or 1, _SPARE_TRANSLATIONS))
        again = self._search([sources[row] for row in silent], wider)
        for row, found in zip(silent, again, strict=True):
            lists[row] = found
        return [
            [each for each in found if not self._is_silent(each, source)] or found
            for source, found in zip(sources, lists, strict=True)
        ]

    def _search(self, sources: list[list[Token]], request: Request) -> list[list[Hypothesis]]:
        return self._engine.search(self._numbering.sources(sources), request)

    def _is_silent(self, hypothesis: Hypothesis, source: list[Token]) -> bool:
        if not any(map(_has_letters, source)):
            return not hypothesis.words
        return not any(map(_has_letters, self._pieces(hypothesis, source)))

    def _pieces(self, hypothesis: Hypothesis, source: list[Token]) -> list[Piece]:
        """A mask is restored from the one that it is linked to."""
        words, copies = hypothesis.words, dict(hypothesis.copies)
        for position, at in hypothesis.links:
            if words[at] in self._masks:
                copies[at] = position

        def piece(at: int, word: int) -> Piece:
            if at in copies:
                return source[copies[at]]
            if word == UNK:
                return hypothesis.coined.get(at, UNKNOWN_MARK)
            return self._numbering.target_vocabulary.word(word)

        return [piece(*each) for each in enumerate(words)]


def _copy(tokens: list[Token]) -> Hypothesis:
    same = {at: at for at in range(len(tokens))}
    return Hypothesis((UNK,) * len(tokens), 0.0, tuple(same.items()), same)


def _has_letters(piece: Piece) -> bool:
    return any(map(str.isalnum, piece if isinstance(piece, str) else piece.surface))
