"""Putting a line together again from the translations of its sentences."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, product

from jethro.corpus.hypothesis import Hypothesis
from jethro.corpus.numbering import Numbering
from jethro.memory.store import Match
from jethro.text.gaps import is_notable
from jethro.text.projection import Cell, project, with_tags
from jethro.text.segmenting import Segment
from jethro.text.tags import is_block, shifted
from jethro.text.tokens import Token
from jethro.translation.reading import Line
from jethro.translation.results import Link, Translation, Word
from jethro.translation.writing import Origin, SentenceWriter, Written

# A reading of a line, and the hypotheses of each of its new segments.
Searched = tuple[Line, list[list[Hypothesis]]]


@dataclass(frozen=True)
class Assembler:
    numbering: Numbering
    writer: SentenceWriter
    feature_names: Sequence[str]

    def assemble(
        self, readings: list[Searched], nbest: int | None, confidence: bool
    ) -> Translation:
        return best_of(self.candidates(readings, nbest, confidence), nbest)

    def candidates(
        self, readings: list[Searched], nbest: int | None, confidence: bool
    ) -> Iterator[Translation]:
        """Best first. Different hypotheses can be spelt alike, so there are some spare ones."""
        for line, found in readings:
            choices = _best_combinations(found, 2 * nbest) if nbest else [[f[0] for f in found]]
            for choice in choices:
                yield self.render(line, choice, confidence)

    def sentences(self, line: Line, chosen: Sequence[Hypothesis]) -> list[Written]:
        hypotheses = iter(chosen)
        return [
            self._recall(match, part)
            if match
            else self.writer.write(next(hypotheses), part, line.lifted.text)
            for part, match in zip(line.segments, line.stored, strict=True)
        ]

    def render(self, line: Line, chosen: Sequence[Hypothesis], confidence: bool) -> Translation:
        lifted, joined = line.lifted, self.join(line, self.sentences(line, chosen))
        tags = project(lifted, joined.cells, len(joined.text.rstrip())) if lifted.wraps else []
        places = [place for place, _ in tags]
        lengths = [*accumulate((len(tag) for _, tag in tags), initial=0)]
        text = with_tags(joined.text, tags)

        words, links = [], []
        for cell, origin in zip(joined.cells, joined.origins, strict=True):
            span = shifted(cell.span, places, lengths)
            certainty = origin.confidence if confidence else None
            words.append(
                Word(text[slice(*span)], span, cell.is_copy, origin.is_supplied, certainty)
            )
            links += [Link(lifted.raw(source), span) for source in cell.sources]
        features = {
            name: sum((each.features[index] for each in chosen if each.features), 0.0)
            for index, name in enumerate(self.feature_names)
        }
        return Translation(
            text=text,
            score=sum((hypothesis.score for hypothesis in chosen), 0.0),
            alignment=sorted(links, key=lambda link: link.source),
            words=words,
            features=features or None,
            exact_match=bool(line.stored) and all(line.stored),
        )

    def join(self, line: Line, sentences: list[Written]) -> Written:
        source, is_raw = line.lifted.text, not self.numbering.source_codec.tokenized
        if not sentences:
            return Written(source * is_raw, [], [])
        parts = [source[: line.segments[0].span[0]] * is_raw]
        cells, end = list[Cell](), len(parts[0])
        for at, sentence in enumerate(sentences):
            cells += [c._replace(span=(c.span[0] + end, c.span[1] + end)) for c in sentence.cells]
            last = line.segments[at].tokens[-1]
            if at + 1 == len(sentences):
                gap = source[last.end :] * is_raw
            else:
                usual = self.numbering.target_codec.gap(sentence.text, sentences[at + 1].text)
                following = line.segments[at + 1].tokens[0]
                gap = _gap(source, last, following, usual) if is_raw else usual
            parts += [sentence.text, gap]
            end += len(sentence.text) + len(gap)
        return Written("".join(parts), cells, [o for each in sentences for o in each.origins])

    def _recall(self, match: Match, source: Segment) -> Written:
        tokens = self.numbering.target_codec.encode(match.target)
        cells = [Cell(token.span, [source.span], source.span, False) for token in tokens]
        return Written(match.target, cells, [Origin()] * len(cells))


def best_of(candidates: Iterable[Translation], nbest: int | None) -> Translation:
    """The first, with up to `nbest` distinct ones as its alternatives."""
    distinct: dict[str, Translation] = {}
    for each in candidates:
        distinct.setdefault(each.text, each)
    best = [*distinct.values()]
    return replace(best[0], alternatives=best[:nbest]) if nbest else best[0]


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
