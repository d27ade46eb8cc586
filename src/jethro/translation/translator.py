"""Lines of raw text through one system."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import TYPE_CHECKING, cast

from jethro.arrays import Ids
from jethro.corpus.encoded import Sentences
from jethro.corpus.hypothesis import Hypothesis
from jethro.corpus.preparing import SOURCE_CODEC, SOURCE_VOCABULARY, TARGET_CODEC, TARGET_VOCABULARY
from jethro.smt.decoder import Additions
from jethro.smt.stateless import Feature
from jethro.text.codec import Codec
from jethro.text.repair import Repairer
from jethro.text.segmenting import segments
from jethro.text.tokens import Piece, Token
from jethro.text.vocabulary import UNK, Vocabulary
from jethro.training.manifest import SystemRecord
from jethro.training.store import StageStore
from jethro.translation.disambiguation import Disambiguation, find_phrase, rank_candidates
from jethro.translation.engines import Request, StatisticalEngine, load_engine
from jethro.translation.results import Link, Span, Translation, Word

if TYPE_CHECKING:
    from jethro.context.confidence import Confidence

# Appears only where an evaluation asks to keep UNK.
UNKNOWN_MARK = "<unk>"
_SPARE_TRANSLATIONS = 50

Segment = list[Token]


class Translator:
    def __init__(
        self, store: StageStore, system: SystemRecord, features: Mapping[str, Feature], device: str
    ) -> None:
        corpus = store.open(system.stages["corpus"], SOURCE_CODEC, TARGET_CODEC, SOURCE_VOCABULARY)
        self._source_codec = Codec.load(corpus / SOURCE_CODEC)
        self._target_codec = Codec.load(corpus / TARGET_CODEC)
        self._source_vocabulary = Vocabulary.load(corpus / SOURCE_VOCABULARY)
        stage = system.stages.get("language_model", system.stages["corpus"])
        widest = store.open(stage, TARGET_VOCABULARY)
        self._target_vocabulary = Vocabulary.load(widest / TARGET_VOCABULARY)
        self._repairer = Repairer(self._source_codec, self._target_codec, self._source_vocabulary)
        self._max_words = system.max_words
        self._engine = load_engine(store, system, features, device)

    def translate(self, lines: Sequence[str], request: Request) -> list[Translation]:
        segmented = [segments(line, self._source_codec, self._max_words) for line in lines]
        found = iter(self._translations([each for line in segmented for each in line], request))
        return [
            self._assemble(line, parts, list(islice(found, len(parts))), request.nbest)
            for line, parts in zip(lines, segmented, strict=True)
        ]

    def disambiguate(self, line: str, span: Span, network: str, limit: int) -> Disambiguation:
        """`network` is one of this statistical system's features."""
        decoder = cast(StatisticalEngine, self._engine).decoder
        features = {each.name: each for each in cast(Additions, decoder.additions).stateless}
        tokens, phrase = find_phrase(segments(line, self._source_codec, self._max_words), span)
        source = Sentences.of([self._source_vocabulary.encode(token.word for token in tokens)])

        def spell(words: Ids) -> str:
            return self._target_codec.fragment([*map(self._target_vocabulary.word, words.tolist())])

        confidence = cast("Confidence", features[network])
        return Disambiguation(
            [token.surface for token in tokens],
            [(token.start, token.end) for token in tokens],
            rank_candidates(confidence, decoder.table, source[0], phrase, limit, spell),
        )

    def _translations(self, sources: list[Segment], request: Request) -> list[list[Hypothesis]]:
        """A search can leave no word of a short sentence. The next best that has one is given."""
        lists = self._search(sources, request)
        silent = [row for row, found in enumerate(lists) if self._is_silent(found[0], sources[row])]
        wider = replace(request, nbest=max(request.nbest or 1, _SPARE_TRANSLATIONS))
        for row, found in zip(
            silent, self._search([sources[row] for row in silent], wider), strict=True
        ):
            lists[row] = found
        return [
            [each for each in found if not self._is_silent(each, source)] or found
            for source, found in zip(sources, lists, strict=True)
        ]

    def _is_silent(self, hypothesis: Hypothesis, source: Segment) -> bool:
        if not any(_has_letters(token.surface) for token in source):
            return not hypothesis.words
        pieces = self._pieces(hypothesis, source)
        return not any(_has_letters(p if isinstance(p, str) else p.surface) for p in pieces)

    def _search(self, sources: list[Segment], request: Request) -> list[list[Hypothesis]]:
        words = (self._source_vocabulary.encode(token.word for token in each) for each in sources)
        copies = (
            self._target_vocabulary.encode(map(self._target_codec.adopt, each)) for each in sources
        )
        return self._engine.search(Sentences.of(words), Sentences.of(copies), request)

    def _assemble(
        self, line: str, parts: list[Segment], found: list[list[Hypothesis]], nbest: int | None
    ) -> Translation:
        if nbest is None:
            return self._render(line, parts, [hypotheses[0] for hypotheses in found])
        # Different hypotheses can be spelt alike, so some spare ones are tried.
        distinct: dict[str, Translation] = {}
        for choice in _best_combinations(found, 2 * nbest):
            translation = self._render(line, parts, choice)
            distinct.setdefault(translation.text, translation)
        alternatives = list(distinct.values())[:nbest]
        return replace(alternatives[0], alternatives=alternatives)

    def _render(self, line: str, parts: list[Segment], chosen: Sequence[Hypothesis]) -> Translation:
        pieces: list[Piece] = []
        links: list[tuple[Token, int]] = []
        for tokens, hypothesis in zip(parts, chosen, strict=True):
            written, linked = self._write(hypothesis, tokens)
            links += [(tokens[source], len(pieces) + target) for source, target in linked]
            pieces += written

        body, spans = self._target_codec.decode(pieces, [each for part in parts for each in part])
        before, after = ("", "") if self._target_codec.tokenized else _margins(line)
        text = before + body + after
        spans = [(start + len(before), end + len(before)) for start, end in spans]
        features = {
            name: sum((hypothesis.features[index] for hypothesis in chosen), 0.0)
            for index, name in enumerate(self._engine.feature_names)
        }
        return Translation(
            text=text,
            score=sum((hypothesis.score for hypothesis in chosen), 0.0),
            alignment=[Link((token.start, token.end), spans[target]) for token, target in links],
            words=[
                Word(text[slice(*span)], span, copied=isinstance(piece, Token))
                for piece, span in zip(pieces, spans, strict=True)
            ],
            features=features or None,
        )

    def _write(
        self, hypothesis: Hypothesis, source: Segment
    ) -> tuple[list[Piece], list[tuple[int, int]]]:
        """The pieces of a translation, and their links to the source."""
        pieces = self._pieces(hypothesis, source)
        unknown = {at for at, word in enumerate(hypothesis.words) if word == UNK}
        # Repair would replace the marks that the evaluation asked to keep.
        if unknown - hypothesis.copies.keys():
            return pieces, list(hypothesis.links)
        return self._repairer.repair(pieces, hypothesis.links, source)

    def _pieces(self, hypothesis: Hypothesis, source: Segment) -> list[Piece]:
        def piece(at: int, word: int) -> Piece:
            if at in hypothesis.copies:
                return source[hypothesis.copies[at]]
            return UNKNOWN_MARK if word == UNK else self._target_vocabulary.word(word)

        return [piece(*each) for each in enumerate(hypothesis.words)]


def _has_letters(text: str) -> bool:
    return any(map(str.isalnum, text))


def _margins(line: str) -> tuple[str, str]:
    """The white space before and after a line's text."""
    rest = line.lstrip()
    return line[: len(line) - len(rest)], rest[len(rest.rstrip()) :]


def _best_combinations(lists: list[list[Hypothesis]], count: int) -> list[list[Hypothesis]]:
    """The ways to take one hypothesis from each list whose scores add up highest."""
    best: list[tuple[float, list[Hypothesis]]] = [(0.0, [])]
    for hypotheses in lists:
        pairs = heapq.nlargest(
            count, product(best, hypotheses[:count]), key=lambda pair: pair[0][0] + pair[1].score
        )
        best = [(score + last.score, [*chosen, last]) for (score, chosen), last in pairs]
    return [chosen for _, chosen in best]
