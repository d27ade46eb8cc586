"""Gathering, for one line, what each part of a system had to say."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, cast

import numpy as np

from jethro.corpus.hypothesis import ADDED, COPIED, Hypothesis, Step
from jethro.memory.store import key_of
from jethro.smt.rules.sides import Sides
from jethro.smt.stateless import Candidates, Spellings
from jethro.text.segmenting import Segment
from jethro.text.terms import folded
from jethro.text.vocabulary import FIRST_WORD
from jethro.translation.explaining.concordance import Concordance
from jethro.translation.explaining.results import (
    Advice,
    ExplainedSentence,
    ExplainedWord,
    Explanation,
    Feature,
    Recommendation,
    Rule,
    Support,
)
from jethro.translation.requests import Task
from jethro.translation.translator import Pipeline
from jethro.translation.writing import Origin

if TYPE_CHECKING:
    from jethro.context.confidence import Confidence
    from jethro.neural.interface import Counsel
    from jethro.neural.tracing import Trace
    from jethro.neural.writer import Writer

# How many translations a word's alternatives are drawn from, and how many it lists.
RIVALS, _ALTERNATIVES = 100, 5
_RECOMMENDATIONS = 5
_LEAST_RIVAL_PROBABILITY = 0.01


def explain(
    pipeline: Pipeline, concordance: Concordance, system: str, line: str, examples: int
) -> Explanation:
    [[(read, lists)]] = pipeline.search([line], with_rivals=False)
    best, rivals = [found[0] for found in lists], iter(lists)
    translation = pipeline.assembler.render(read, best, confidence=True)
    words, sentences = iter(translation.words), []
    parts = zip(read.segments, read.stored, pipeline.assembler.sentences(read, best), strict=True)
    for segment, match, written in parts:
        plain = [
            ExplainedWord(
                word.text,
                word.span,
                [*map(read.lifted.raw, cell.sources)],
                origin.confidence,
                origin.is_term,
                alternatives=[],
            )
            for cell, origin, word in zip(written.cells, written.origins, words, strict=False)
        ]
        spans = [read.lifted.raw(token.span) for token in segment.tokens]
        sentence = ExplainedSentence("model", [t.surface for t in segment.tokens], spans, plain)
        if match:
            is_taught = key_of(match.source) in pipeline.request.lessons
            sentences.append(replace(sentence, origin="taught" if is_taught else "memory"))
            continue
        searched = _Searched(pipeline, segment, next(rivals))
        sentences.append(
            replace(
                sentence,
                words=[*map(searched.word, plain, written.origins)],
                features=searched.features(),
                rules=[*map(searched.rule, searched.steps)],
                support=[*searched.support(concordance, examples)] if examples else [],
            )
        )
    return Explanation(system, line, translation.text, sentences)


@dataclass(frozen=True)
class _Searched:
    """One sentence, and its hypotheses."""

    pipeline: Pipeline
    segment: Segment
    hypotheses: list[Hypothesis]

    def features(self) -> list[Feature]:
        weights = self.pipeline.searcher.engine.weights.items()
        values = zip(weights, self.hypotheses[0].features, strict=False)
        return [Feature(name, value, weight) for (name, weight), value in values]

    def word(self, word: ExplainedWord, origin: Origin) -> ExplainedWord:
        if origin.position is None:
            return word
        others: dict[str, None] = {}
        for text in self._alternatives(origin.position):
            if folded(text) not in ("", folded(word.text)):
                others[text] = None
            if len(others) == _ALTERNATIVES:
                break
        word = replace(word, alternatives=[*others])
        if not self._traces:
            return word
        trace = self._traces[origin.position]
        advice = self._advice(trace.counsel, trace.unit) if trace.counsel else None
        attention = trace.attention.tolist()
        return replace(word, probability=trace.probability, attention=attention, advice=advice)

    @property
    def steps(self) -> list[Step]:
        """In the order of their first words."""
        return sorted(self.hypotheses[0].steps, key=lambda step: _words_of(step.target)[:1])

    def rule(self, step: Step) -> Rule:
        weights, positions = self.pipeline.searcher.engine.rule_weights, _words_of(step.source)
        return Rule(
            source=_with_gaps(step.source, [token.surface for token in self.segment.tokens]),
            target=_with_gaps(step.target, self._texts[0]),
            positions=positions,
            origin=self._origin(step),
            score=float(np.dot([*weights.values()], step.features)),
            features=dict(zip(weights, step.features, strict=True)),
            context_weights=self._indicative_context(step),
        )

    def support(self, concordance: Concordance, examples: int) -> Iterator[Support]:
        """For each rule without gaps or, if there are no rules, each linked pair of words."""
        best, numbering = self.hypotheses[0], self.pipeline.reader.numbering
        phrases = [(step.source, step.target) for step in self.steps]
        links = sorted(best.links, key=lambda link: link[1])
        seen = set()
        for source, target in phrases or [((position,), (at,)) for position, at in links]:
            if not target or min(source) < 0:
                continue
            texts = (
                _with_gaps(source, [token.surface for token in self.segment.tokens]),
                _with_gaps(target, self._texts[0]),
            )
            if texts in seen or not all(any(map(str.isalpha, text)) for text in texts):
                continue
            seen.add(texts)
            words = (
                [self._task.sources.spelt[0][at] for at in source],
                [self._spelt[at] for at in target],
            )
            lessons = self.pipeline.request.lessons
            yield Support(*texts, *concordance.find(*words, numbering, lessons, examples))

    def _origin(self, step: Step) -> Literal["table", "taught", "glossary", "copied"]:
        if step.rule != ADDED:
            return "copied" if step.rule == COPIED else "table"
        is_term = any(step.source == tuple(term.positions) for term in self.segment.terms)
        return "glossary" if is_term else "taught"

    def _alternatives(self, at: int) -> Iterator[str]:
        sources = {position for position, other in self.hypotheses[0].links if other == at}
        own = self._linked(0, sources)
        # A word that is only a part of what its sources became has no rival among theirs.
        for rival in range(1, len(self.hypotheses)) if own == [at] else ():
            linked = self._linked(rival, sources)
            if linked and linked[-1] - linked[0] < len(linked):
                yield _with_gaps(linked, self._texts[rival])
        if self._traces and self._writer:
            logs = self._traces[at].log_probabilities
            likely = np.flatnonzero(logs > np.log(_LEAST_RIVAL_PROBABILITY))
            for unit in likely[np.argsort(-logs[likely])].tolist():
                word, is_whole = (
                    self._writer.units.spell(unit) if unit >= FIRST_WORD else ("", False)
                )
                yield self._text(word) if is_whole and word not in self._masks else ""

    def _advice(self, counsel: "Counsel", unit: int) -> Advice:
        vocabulary = self.pipeline.reader.numbering.target_vocabulary
        slots = np.argsort(-counsel.probabilities, kind="stable")[:_RECOMMENDATIONS].tolist()
        return Advice(
            gate=counsel.gate,
            network_probability=float(np.exp(counsel.own_log_probabilities[unit])),
            advice_probability=float(counsel.probabilities[counsel.units == unit].sum()),
            recommendations=[
                Recommendation(
                    self._text(vocabulary.word(counsel.words.item(slot))),
                    counsel.positions.item(slot),
                    counsel.scores.item(slot),
                    counsel.probabilities.item(slot),
                )
                for slot in slots
            ],
            covered=counsel.covered[: len(self.segment.tokens)].tolist(),
        )

    def _indicative_context(self, step: Step) -> list[float] | None:
        decoder = self.pipeline.searcher.engine.decoder
        confidence = cast("Confidence | None", decoder and decoder.feature("icdm"))
        rules = np.array([step.rule], dtype=np.int32)
        if not (decoder and confidence and confidence.familiar.holds(rules).all()):
            return None
        source, match = self._task.sources.words[0], Sides.of_places(step.source)
        candidates = Candidates(decoder.table, Spellings(str, str), source, match, 0 * rules, rules)
        weights = confidence.context_weights(candidates, 0)
        return None if weights is None else weights[:-1].tolist()

    def _linked(self, rank: int, sources: set[int]) -> list[int]:
        return sorted({at for position in sources for at in self._targets[rank][position]})

    @cached_property
    def _targets(self) -> list[list[list[int]]]:
        """For each hypothesis and source position, the words that are linked to it."""
        found = [[list[int]() for _ in self.segment.tokens] for _ in self.hypotheses]
        for targets, hypothesis in zip(found, self.hypotheses, strict=True):
            for position, at in hypothesis.links:
                targets[position].append(at)
        return found

    @cached_property
    def _texts(self) -> list[list[str]]:
        writer, tokens = self.pipeline.assembler.writer, self.segment.tokens
        return [
            [
                self._text(p) if isinstance(p, str) else p.surface
                for p in writer.pieces(each, tokens)
            ]
            for each in self.hypotheses
        ]

    def _text(self, word: str) -> str:
        return self.pipeline.reader.numbering.target_codec.text(word)

    @cached_property
    def _masks(self) -> set[str]:
        numbering = self.pipeline.reader.numbering
        return {*map(numbering.target_vocabulary.word, numbering.mask_ids.tolist())}

    @cached_property
    def _task(self) -> Task:
        return self.pipeline.searcher.task([self.segment])

    @cached_property
    def _spelt(self) -> Sequence[str]:
        vocabulary = self.pipeline.reader.numbering.target_vocabulary
        return self.hypotheses[0].spelt(vocabulary, self._task.sources.spelt_copies[0])

    @cached_property
    def _writer(self) -> "Writer | None":
        return self.pipeline.searcher.engine.writer_for(self._task)

    @cached_property
    def _traces(self) -> "list[Trace]":
        if not self._writer:
            return []
        from jethro.neural.tracing import trace  # imports torch

        return trace(self._writer, self._task.sources, self._spelt)


def _words_of(places: Iterable[int]) -> list[int]:
    return [at for at in places if at >= 0]


def _with_gaps(places: Iterable[int], words: Sequence[str]) -> str:
    return " ".join(words[at] if at >= 0 else f"X{-at}" for at in places)
