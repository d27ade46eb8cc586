"""What a context network makes of one source phrase: Table 2 of Wu et al."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np

from jethro.arrays import Ids, offsets_of
from jethro.corpus.encoded import Sentences
from jethro.errors import InputError
from jethro.smt.decoder import Decoder
from jethro.smt.rules.sides import Sides
from jethro.smt.rules.table import DIRECT, RuleTable
from jethro.smt.stateless import Candidates, Spellings
from jethro.text.tokens import Span, Token
from jethro.translation.translator import Pipeline

if TYPE_CHECKING:
    from jethro.context.confidence import Confidence


@dataclass(frozen=True)
class PhraseCandidate:
    # Empty if the phrase is left untranslated.
    text: str
    # The table's log p(e|f), which is the same in every sentence.
    log_probability: float
    # None for a rule that is too rare for the network to have learnt it.
    log_confidence: float | None
    # ICDM's attention to each of the sentence's words. What they lack of 1 lies on its end.
    context_weights: list[float] | None


@dataclass(frozen=True)
class Disambiguation:
    # The words of the phrase's sentence, and where they are in the line.
    words: list[str]
    spans: list[Span]
    # The most confident first, and then those without a confidence, the likeliest first.
    candidates: list[PhraseCandidate]


def disambiguate(
    pipeline: Pipeline, line: str, span: Span, network: str, limit: int
) -> Disambiguation:
    """`network` is one of this statistical system's features."""
    decoder, numbering = cast(Decoder, pipeline.searcher.engine.decoder), pipeline.reader.numbering
    parts = pipeline.reader.read(line, lifts_tags=False).segments
    tokens, phrase = _find_phrase([each.tokens for each in parts], span)
    source = numbering.sources([tokens]).words[0]

    def spell(ids: Ids) -> str:
        return numbering.target_codec.fragment(
            [*map(numbering.target_vocabulary.word, ids.tolist())]
        )

    confidence = cast("Confidence", decoder.feature(network))
    return Disambiguation(
        [token.surface for token in tokens],
        [token.span for token in tokens],
        _rank_candidates(confidence, decoder.table, source, phrase, limit, spell),
    )


def _find_phrase(sentences: list[list[Token]], span: Span) -> tuple[list[Token], range]:
    """The sentence of the words that the span touches, and their positions in it."""
    touched = [
        (
            tokens,
            [at for at, each in enumerate(tokens) if each.start < span[1] and span[0] < each.end],
        )
        for tokens in sentences
    ]
    found = [(tokens, range(at[0], at[-1] + 1)) for tokens, at in touched if at]
    if len(found) != 1 or span[0] >= span[1]:
        raise InputError(f"The span {span} must cover one or more words of one sentence.")
    return found[0]


def _rank_candidates(
    confidence: "Confidence",
    table: RuleTable,
    source: Ids,
    phrase: range,
    limit: int,
    spell: Callable[[Ids], str],
) -> list[PhraseCandidate]:
    rules = np.array(table.find(source[phrase.start : phrase.stop]), dtype=np.int32)
    if not len(rules):
        return []
    match = Sides.of_phrases(Sentences(source, offsets_of([len(phrase)]))).moved(phrase.start)
    candidates = Candidates(table, Spellings(str, str), source, match, np.zeros_like(rules), rules)
    scores, is_familiar = confidence.log_confidences(candidates), confidence.familiar.holds(rules)

    def describe(row: int) -> PhraseCandidate:
        weights = confidence.context_weights(candidates, row) if is_familiar[row] else None
        return PhraseCandidate(
            text=spell(table.target(rules[row])),
            log_probability=float(table.translation_scores[rules[row], DIRECT]),
            log_confidence=float(scores[row]) if is_familiar[row] else None,
            context_weights=None if weights is None else weights[:-1].tolist(),
        )

    return [describe(row) for row in np.lexsort((-scores, ~is_familiar))[:limit].tolist()]
