"""A sentence's hypothesis as text, with its masks, its terms and its case."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from jethro.corpus.hypothesis import Hypothesis
from jethro.corpus.numbering import Numbering
from jethro.text.gaps import with_gaps
from jethro.text.projection import Cell
from jethro.text.repair import Repairer, Slot, place_beside
from jethro.text.segmenting import Segment
from jethro.text.spacing import JOINER, parse, spell
from jethro.text.terms import Form, Term, locate
from jethro.text.tokens import Piece, Span, Token
from jethro.text.vocabulary import UNK

# Appears only where an evaluation asks to keep UNK.
UNKNOWN_MARK = "<unk>"


class Origin(NamedTuple):
    """Where a written word comes from."""

    # In the hypothesis. A stored word has none, nor has one that the search left out.
    position: int | None = None
    is_supplied: bool = False
    is_term: bool = False
    confidence: float = 1.0


class Written(NamedTuple):
    """A translation. The spans of its words are in `text`."""

    text: str
    cells: list[Cell]
    origins: list[Origin]


class SentenceWriter:
    def __init__(self, numbering: Numbering) -> None:
        self._numbering = numbering
        self._repairer = Repairer(numbering.masker) if numbering.masker else None
        self._masks = frozenset(numbering.mask_ids.tolist())

    def write(self, hypothesis: Hypothesis, source: Segment, line: str, typed: int = 0) -> Written:
        """The first `typed` words stay as they are."""
        tokens, numbering = source.tokens, self._numbering
        pieces = enumerate(self.pieces(hypothesis, tokens))
        slots = [Slot(piece, set(), position=at) for at, piece in pieces]
        for position, at in hypothesis.links:
            slots[at].sources.add(position)
        fixed = slots[:typed]
        if source.terms:
            slots = self._with_terms(slots, source, line, typed)
        # Repair would replace the marks that an evaluation asked to keep.
        if self._repairer and not any(slot.piece == UNKNOWN_MARK for slot in slots):
            slots = self._repairer.repair(slots, tokens)
        slots = fixed + [slot for slot in slots if slot not in fixed]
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

        def origin(slot: Slot) -> Origin:
            is_certain = slot.is_term or (isinstance(slot.piece, Token) and slot.piece.mask)
            if is_certain or slot.position is None or not hypothesis.confidences:
                return Origin(slot.position, slot.is_supplied, slot.is_term)
            return Origin(slot.position, confidence=hypothesis.confidences[slot.position])

        return Written(rendered.text, [*map(cell, slots, rendered.spans)], [*map(origin, slots)])

    def pieces(self, hypothesis: Hypothesis, source: list[Token]) -> list[Piece]:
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

    def _with_terms(self, slots: list[Slot], source: Segment, line: str, typed: int) -> list[Slot]:
        """The words of each term become one slot, which is spelt as the glossary has it."""
        links = [(position, at) for at, slot in enumerate(slots) for position in slot.sources]
        words = [slot.piece if isinstance(slot.piece, str) else slot.text for slot in slots]
        places = locate(source.terms, words, links)
        replaced: dict[int, list[Slot]] = {}
        missing = []
        for term, place in zip(source.terms, places, strict=True):
            if place and JOINER in place.form.text:  # Only its own words can spell that sign.
                continue
            if place and place.positions.start >= typed:
                own = slots[place.positions.start : place.positions.stop]
                replaced |= {at: [] for at in place.positions}
                replaced[place.positions.start] = [self._slot(term, place.form, own, source, line)]
            elif not typed:
                missing.append(self._slot(term, term.forms[0], [], source, line))
        slots = [new for at, slot in enumerate(slots) for new in replaced.get(at, [slot])]
        for slot in missing:
            slots.insert(place_beside(slots, min(slot.sources)), slot)
        return slots

    def _slot(
        self, term: Term, form: Form, own: Sequence[Slot], source: Segment, line: str
    ) -> Slot:
        first, last = source.tokens[term.positions[0]], source.tokens[term.positions[-1]]
        piece: Piece = form.text
        if term.is_kept:
            word = spell(form.text, parse(first.word)[1], parse(last.word)[2])
            piece = replace(first, word=word, surface=line[first.start : last.end], end=last.end)
        elif own and not self._numbering.target_codec.tokenized:
            left, right = (
                parse(s.piece if isinstance(s.piece, str) else "") for s in (own[0], own[-1])
            )
            piece = spell(form.text, left[1], right[2])
        position = own[0].position if own else None
        return Slot(piece, {*term.positions}, True, not own, is_term=True, position=position)
