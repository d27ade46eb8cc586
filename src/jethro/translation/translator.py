"""Lines of raw text through one system: the memory, tags and sentences, taken apart and joined."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, islice, pairwise, product
from typing import TYPE_CHECKING, NamedTuple, cast

from jethro.arrays import Ids
from jethro.corpus.hypothesis import Hypothesis
from jethro.memory.store import Match, Memory
from jethro.smt.decoder import Additions
from jethro.smt.stateless import Feature
from jethro.text.gaps import is_notable
from jethro.text.projection import Cell, project
from jethro.text.resegmenting import in_known_words
from jethro.text.segmenting import Segment, segments
from jethro.text.splitting import is_unspaced
from jethro.text.tags import Lifted, is_block, lift, shifted
from jethro.text.tokens import Span, Token
from jethro.training.corpus_files import load_memory, load_numbering
from jethro.training.manifest import SystemRecord
from jethro.training.store import StageStore
from jethro.translation.disambiguation import Disambiguation, find_phrase, rank_candidates
from jethro.translation.engines import Request, StatisticalEngine, load_engine
from jethro.translation.results import Link, Translation, Word
from jethro.translation.sentences import SentenceTranslator, Written

if TYPE_CHECKING:
    from jethro.context.confidence import Confidence


class _Line(NamedTuple):
    lifted: Lifted
    segments: list[Segment]
    # The memory's translation of each segment, if it has one.
    stored: list[Match | None]

    @property
    def new_segments(self) -> list[Segment]:
        return [each for each, match in zip(self.segments, self.stored, strict=True) if not match]


class Translator:
    def __init__(
        self, store: StageStore, system: SystemRecord, features: Mapping[str, Feature], device: str
    ) -> None:
        self._store, self._system = store, system
        self._numbering = load_numbering(store, system)
        self._engine = load_engine(store, system, features, self._numbering, device)
        self._sentences = SentenceTranslator(self._numbering, self._engine)

    def translate(self, lines: Sequence[str], request: Request) -> list[Translation]:
        memory = self._memory if request.exact_matches else None
        # A line has one reading or, if the memory holds it and more are wanted, two.
        readings = [self._readings(line, memory, request.nbest) for line in lines]
        sources = [each for line in readings for read in line for each in read.new_segments]
        found = iter(self._sentences.search(sources, request))
        results = []
        for line, reads in zip(lines, readings, strict=True):
            options = [(read, [*islice(found, len(read.new_segments))]) for read in reads]
            result = self._assemble(options, request.nbest)
            if request.fuzzy_matches and self._memory:
                result = replace(result, match=self._memory.closest(line))
            results.append(result)
        return results

    def disambiguate(self, line: str, span: Span, network: str, limit: int) -> Disambiguation:
        """`network` is one of this statistical system's features."""
        decoder, numbering = cast(StatisticalEngine, self._engine).decoder, self._numbering
        features = {each.name: each for each in cast(Additions, decoder.additions).stateless}
        tokens, phrase = find_phrase(
            [each.tokens for each in self._segments(Lifted.unchanged(line))], span
        )
        source = numbering.sources([tokens]).words

        def spell(ids: Ids) -> str:
            words = map(numbering.target_vocabulary.word, ids.tolist())
            return numbering.target_codec.fragment([*words])

        confidence = cast("Confidence", features[network])
        return Disambiguation(
            [token.surface for token in tokens],
            [token.span for token in tokens],
            rank_candidates(confidence, decoder.table, source[0], phrase, limit, spell),
        )

    @cached_property
    def _memory(self) -> Memory | None:
        is_raw = not self._numbering.source_codec.tokenized
        return load_memory(self._store, self._system) if is_raw else None

    def _segments(self, line: Lifted) -> list[Segment]:
        codec, tokens = self._numbering.source_codec, self._numbering.tokens(line.parted)
        if line.seams:
            tokens = [*line.unparted(tokens)]
        if not codec.tokenized and is_unspaced(codec.language):
            tokens = [*in_known_words(tokens, self._numbering.source_vocabulary)]
        return segments(line.text, tokens, codec, self._system.max_words)

    def _readings(self, line: str, memory: Memory | None, nbest: int | None) -> list[_Line]:
        if not memory or not (match := memory.exact(line)):
            return [self._read(line, memory)]
        whole = Segment(self._numbering.source_codec.encode(line), continues=False)
        stored = _Line(Lifted.unchanged(line), [whole], [match])
        return [stored, self._read(line, None)] if nbest else [stored]

    def _read(self, line: str, memory: Memory | None) -> _Line:
        is_raw = not self._numbering.source_codec.tokenized
        lifted = lift(line) if is_raw else Lifted.unchanged(line)
        parts = self._segments(lifted)

        def stored(part: Segment) -> Match | None:
            """A stored translation has no links by which to place a tag."""
            if not memory or part.continues or lifted.places_within(part.span):
                return None
            return memory.exact(lifted.text[slice(*part.span)])

        return _Line(lifted, parts, [*map(stored, parts)])

    def _assemble(
        self, options: list[tuple[_Line, list[list[Hypothesis]]]], nbest: int | None
    ) -> Translation:
        if nbest is None:
            [(line, found)] = options
            return self._render(line, [hypotheses[0] for hypotheses in found])
        # Different hypotheses can be spelt alike, so some spare ones are tried.
        distinct: dict[str, Translation] = {}
        for line, found in options:
            for choice in _best_combinations(found, 2 * nbest):
                translation = self._render(line, choice)
                distinct.setdefault(translation.text, translation)
        alternatives = list(distinct.values())[:nbest]
        return replace(alternatives[0], alternatives=alternatives)

    def _render(self, line: _Line, chosen: Sequence[Hypothesis]) -> Translation:
        hypotheses, lifted = iter(chosen), line.lifted
        sentences = [
            self._recall(match, part)
            if match
            else self._sentences.write(next(hypotheses), part, lifted.text)
            for part, match in zip(line.segments, line.stored, strict=True)
        ]
        joined = self._join(line, sentences)
        tags = project(lifted, joined.cells, len(joined.text.rstrip())) if lifted.wraps else []
        places = [place for place, _ in tags]
        lengths = [*accumulate((len(tag) for _, tag in tags), initial=0)]
        parts = (joined.text[slice(*span)] for span in pairwise([0, *places, len(joined.text)]))
        text = "".join(part + tag for part, (_, tag) in zip(parts, [*tags, (0, "")], strict=True))

        words, links = [], []
        for at, cell in enumerate(joined.cells):
            span = shifted(cell.span, places, lengths)
            words.append(Word(text[slice(*span)], span, cell.is_copy, at in joined.repaired))
            links += [Link(lifted.raw(source), span) for source in cell.sources]
        features = {
            name: sum((each.features[index] for each in chosen if each.features), 0.0)
            for index, name in enumerate(self._engine.feature_names)
        }
        return Translation(
            text=text,
            score=sum((hypothesis.score for hypothesis in chosen), 0.0),
            alignment=sorted(links, key=lambda link: link.source),
            words=words,
            features=features or None,
            exact_match=bool(line.stored) and all(line.stored),
        )

    def _recall(self, match: Match, source: Segment) -> Written:
        tokens = self._numbering.target_codec.encode(match.target)
        return Written(
            match.target, [Cell(t.span, [source.span], source.span, False) for t in tokens]
        )

    def _join(self, line: _Line, sentences: list[Written]) -> Written:
        source, is_raw = line.lifted.text, not self._numbering.source_codec.tokenized
        if not sentences:
            return Written(source * is_raw, [])
        parts = [source[: line.segments[0].span[0]] * is_raw]
        cells, repaired = list[Cell](), set[int]()
        end = len(parts[0])
        for at, sentence in enumerate(sentences):
            repaired.update(len(cells) + word for word in sentence.repaired)
            cells += [c._replace(span=(c.span[0] + end, c.span[1] + end)) for c in sentence.cells]
            last = line.segments[at].tokens[-1]
            if at + 1 == len(sentences):
                gap = source[last.end :] * is_raw
            else:
                usual = self._numbering.target_codec.gap(sentence.text, sentences[at + 1].text)
                following = line.segments[at + 1].tokens[0]
                gap = _gap(source, last, following, usual) if is_raw else usual
            parts += [sentence.text, gap]
            end += len(sentence.text) + len(gap)
        return Written("".join(parts), cells, frozenset(repaired))


def _gap(source: str, left: Token, right: Token, usual: str) -> str:
    """What lies between two sentences, unless it is only how their language spaces them."""
    gap = source[left.end : right.start]
    is_cut_word = not gap and (left.surface + right.surface).isascii()
    is_markup = is_block(left.surface) or is_block(right.surface)
    return gap if is_notable(gap) or is_cut_word or is_markup else usual


def _best_combinations(lists: list[list[Hypothesis]], count: int) -> list[list[Hypothesis]]:
    """The ways to take one hypothesis from each list whose scores add up highest."""
    best: list[tuple[float, list[Hypothesis]]] = [(0.0, [])]
    for hypotheses in lists:
        pairs = heapq.nlargest(
            count, product(best, hypotheses[:count]), key=lambda pair: pair[0][0] + pair[1].score
        )
        best = [(score + last.score, [*chosen, last]) for (score, chosen), last in pairs]
    return [chosen for _, chosen in best]
