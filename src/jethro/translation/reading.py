"""Taking a line apart: its tags, its sentences, its terms, and what is stored for them."""

from bisect import bisect_left
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from jethro.corpus.numbering import Numbering, words_of
from jethro.memory.glossary import Found, Glossary, longest
from jethro.memory.lessons import Lessons
from jethro.memory.store import Match, Memory, key_of
from jethro.smt.alignment.links import Align
from jethro.text.gaps import ends_sentence
from jethro.text.resegmenting import in_known_words
from jethro.text.segmenting import Segment, segments
from jethro.text.splitting import is_unspaced
from jethro.text.tags import Lifted, lift
from jethro.text.terms import Form, Term, locate
from jethro.text.tokens import Token


class Line(NamedTuple):
    lifted: Lifted
    segments: list[Segment]
    # The stored translation of each segment, if it has one.
    stored: list[Match | None]

    @property
    def new_segments(self) -> list[Segment]:
        return [each for each, match in zip(self.segments, self.stored, strict=True) if not match]


@dataclass(frozen=True)
class LineReader:
    """A taught pair wins, then the glossary, then the memory."""

    numbering: Numbering
    max_words: int
    glossaries: Sequence[Glossary]
    lessons: Lessons
    memory: Memory | None
    # Whether training or a lesson had a source word.
    is_known: Callable[[str], bool]
    align: Align

    def readings(self, line: str, *, with_rival: bool) -> list[Line]:
        """One or, if the whole line is stored and a rival to that is wanted, two."""
        match = self._stored(line, lambda: self.read(line).segments)
        if not match:
            return [self.read(line, recalls=True)]
        whole = Segment(self.numbering.source_codec.encode(line), continues=False)
        stored = Line(Lifted.unchanged(line), [whole], [match])
        return [stored, self.read(line)] if with_rival else [stored]

    def read(self, line: str, *, recalls: bool = False, lifts_tags: bool = True) -> Line:
        is_raw = not self.numbering.source_codec.tokenized
        lifted = lift(line) if is_raw and lifts_tags else Lifted.unchanged(line)

        def stored(part: Segment) -> Match | None:
            """A stored translation has no links by which to place a tag."""
            if not recalls or part.continues or lifted.places_within(part.span):
                return None
            return self._stored(lifted.text[slice(*part.span)], lambda: [part])

        parts = self._segments(lifted)
        return Line(lifted, parts, [*map(stored, parts)])

    def _stored(self, text: str, parts: Callable[[], Sequence[Segment]]) -> Match | None:
        if self.lessons and (lesson := self.lessons.get(key := key_of(text))):
            return Match.exact(key, lesson.target)
        match = self.memory.exact(text) if self.memory else None
        if not match or not self.glossaries:
            return match
        return match if self._has_terms(match.target, parts()) else None

    def _has_terms(self, target: str, parts: Sequence[Segment]) -> bool:
        source, terms = list[str](), []
        for part in parts:
            for term in part.terms:
                start, stop = term.positions.start + len(source), term.positions.stop + len(source)
                terms.append(term._replace(positions=range(start, stop)))
            source += [token.word for token in part.tokens]
        words = words_of(self.numbering.target_codec, target)
        links = self.align([source], [words])[0].tolist() if terms else []
        return all(locate(terms, words, map(tuple, links)))

    def _as_taught(self, token: Token) -> Token:
        """Truecasing knows nothing of a word that only a lesson has."""
        if token.mask or token.case is None or self.is_known(token.word):
            return token
        for word in token.word.lower(), token.word.capitalize():
            if word not in self.numbering.source_vocabulary and self.is_known(word):
                return replace(token, word=word)
        return token

    def _segments(self, line: Lifted) -> list[Segment]:
        codec, tokens = self.numbering.source_codec, self.numbering.tokens(line.parted)
        if line.seams:
            tokens = [*line.unparted(tokens)]
        tokens = [*map(self._as_taught, tokens)]
        splits_words = not codec.tokenized and is_unspaced(codec.language)
        found = longest(
            each
            for glossary in self.glossaries
            for each in glossary.find(line.text, tokens, self.is_known if splits_words else None)
            if codec.tokenized or not any(map(ends_sentence, _gaps(line.text[slice(*each.span)])))
        )
        inner = {at for each in found for at in range(each.span[0] + 1, each.span[1])}
        if found:
            tokens = [*_cut_at_terms(tokens, found, inner)]
        if splits_words:
            tokens = [*in_known_words(tokens, self.is_known)]
        parts = segments(line.text, tokens, codec, self.max_words, unbroken=inner)
        return [self._with_terms(part, found, line.text) for part in parts] if found else parts

    def _with_terms(self, part: Segment, found: list[Found], line: str) -> Segment:
        starts, terms = [token.start for token in part.tokens], []
        first, last = (bisect_left(found, at, key=lambda each: each.span[0]) for at in part.span)
        for (start, end), targets in found[first:last]:
            positions = range(bisect_left(starts, start), bisect_left(starts, end))
            forms = tuple(map(self._form, self._with_capitals(targets) or [line[start:end]]))
            terms.append(Term(positions, forms, is_kept=not targets))
        return part._replace(terms=tuple(terms))

    def _with_capitals(self, targets: Sequence[str]) -> list[str]:
        """A word that the corpus also capitalises, as in a title, may be written so."""
        capitals = (text.capitalize() for text in targets if text.islower())
        return [*targets, *filter(self.numbering.target_vocabulary.__contains__, capitals)]

    def _form(self, text: str) -> Form:
        """A search does best with the words that it knows. The text is written as it stands."""
        known = self.numbering.target_vocabulary
        words = self.numbering.target_codec.split(text)
        return Form(
            text, tuple(w.lower() if w not in known and w.lower() in known else w for w in words)
        )


def _gaps(text: str) -> Iterator[str]:
    for word in text.split():
        gap, _, text = text.partition(word)
        yield gap


def _cut_at_terms(
    tokens: list[Token], found: list[Found], inner: Container[int]
) -> Iterator[Token]:
    """Each term is then whole tokens, none of them a mask."""
    starts, ends = ({each.span[side] for each in found} for side in (0, 1))
    for token in tokens:
        if token.mask and (token.start in starts or token.start in inner):
            token = replace(token, mask=None)
        cuts = [at for at in range(token.start + 1, token.end) if at in starts or at in ends]
        for start, end in pairwise([token.start, *cuts, token.end]):
            part = token.surface[start - token.start : end - token.start]
            yield replace(token, word=part, surface=part, start=start, end=end) if cuts else token
