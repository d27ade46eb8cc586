"""An explanation as grids of weights on the source's words, for the page and the picture."""

from collections.abc import Iterator
from typing import NamedTuple

from jethro.translation.explaining.results import ExplainedSentence


class Grid(NamedTuple):
    title: str
    labels: list[str]
    # [labels, source words]
    weights: list[list[float]]
    # Figures from 0 to 1 for each label, by name.
    bars: dict[str, list[float]]


def grids(sentence: ExplainedSentence) -> Iterator[Grid]:
    words = sentence.words
    bars = {"confidence": [word.confidence for word in words]}
    if any(word.advice for word in words):
        for name, field in (
            ("gate", "gate"),
            ("network", "network_probability"),
            ("advice", "advice_probability"),
        ):
            bars[name] = [getattr(word.advice, field, 0.0) for word in words]
    weights = [
        word.attention or [float(_meets(span, word.sources)) for span in sentence.source_spans]
        for word in words
    ]
    title = "attention" if any(word.attention for word in words) else "links"
    if words:
        yield Grid(title, [word.text for word in words], weights, bars)
    if rules := [rule for rule in sentence.rules if rule.context_weights]:
        labels = [f"{rule.source} → {rule.target}" for rule in rules]
        yield Grid("indicative context", labels, [r.context_weights or [] for r in rules], {})


def _meets(span: tuple[int, int], others: list[tuple[int, int]]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)
