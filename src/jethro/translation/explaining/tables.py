"""An explanation as tables of text, which the terminal and the page both show."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jethro.translation.explaining.results import ExplainedSentence, ExplainedWord, Explanation

_STORED = {
    "taught": "This translation was taught.",
    "memory": "This translation is from the memory.",
}
# A source word is named if it has this much of the attention.
_NOTABLE_WEIGHT, _NOTABLE_WORDS = 0.1, 3


class Table(NamedTuple):
    title: str
    rows: list[dict[str, str]]

    @property
    def columns(self) -> list[str]:
        """Those that any row fills."""
        names = dict.fromkeys(name for row in self.rows for name in row)
        return [name for name in names if any(row.get(name) for row in self.rows)]


def headline(explanation: Explanation, sentence: ExplainedSentence) -> tuple[str, str]:
    """The sentence and its translation, as they stand in their lines."""
    spans, words = sentence.source_spans, sentence.words
    target = explanation.text[words[0].span[0] : words[-1].span[1]] if words else ""
    return explanation.source[spans[0][0] : spans[-1][1]], target


def tables(explanation: Explanation, sentence: ExplainedSentence) -> Iterator[Table]:
    """A table without rows is a note."""
    if sentence.origin in _STORED:
        yield Table(_STORED[sentence.origin], [])
        return
    found = [
        Table("Words", [_word(word, explanation.source, sentence) for word in sentence.words]),
        Table("Advice", [_advice(word, sentence) for word in sentence.words if word.advice]),
        Table("Derivation", [*_rules(sentence)]),
        Table("Features", [*_features(sentence)]),
        Table("Pairs that support it", [*_support(sentence)]),
    ]
    yield from (table for table in found if table.rows)


def _word(word: ExplainedWord, line: str, sentence: ExplainedSentence) -> dict[str, str]:
    return {
        "word": word.text,
        "from": " ".join(line[slice(*span)] for span in word.sources),
        "by": "glossary" * word.is_term,
        "confidence": f"{word.confidence:.2f}",
        "probability": "" if word.probability is None else f"{word.probability:.2f}",
        "attention": _notable(word.attention, sentence),
        "alternatives": " · ".join(word.alternatives),
    }


def _advice(word: ExplainedWord, sentence: ExplainedSentence) -> dict[str, str]:
    assert word.advice
    advice, sources = word.advice, sentence.source_words
    return {
        "word": word.text,
        "gate": f"{advice.gate:.2f}",
        "network": f"{advice.network_probability:.2f}",
        "advice": f"{advice.advice_probability:.2f}",
        "recommended": " · ".join(
            f"{each.text} ({sources[each.position]}) {each.probability:.2f}"
            for each in advice.recommendations[:_NOTABLE_WORDS]
        ),
        "covered": " ".join(w for w, is_on in zip(sources, advice.covered, strict=True) if is_on),
    }


def _rules(sentence: ExplainedSentence) -> Iterator[dict[str, str]]:
    for rule in sentence.rules:
        yield {
            "source": rule.source,
            "target": rule.target,
            "rule": rule.origin,
            "score": f"{rule.score:.2f}",
            "log p(e|f)": f"{rule.features['translation_direct']:.2f}",
            "language model": f"{rule.features['language_model']:.2f}",
            "indicative context": _notable(rule.context_weights, sentence),
        }


def _features(sentence: ExplainedSentence) -> Iterator[dict[str, str]]:
    for each in sentence.features:
        figures = {"value": each.value, "weight": each.weight, "score": each.value * each.weight}
        yield {"feature": each.name} | {name: f"{n:z.3f}" for name, n in figures.items()}


def _support(sentence: ExplainedSentence) -> Iterator[dict[str, str]]:
    for each in sentence.support:
        head = {"phrase": f"{each.source} → {each.target}", "pairs": f"{each.count:,}"}
        rows = [{"source": p.source, "target": p.target, "where": p.origin} for p in each.examples]
        yield from [head | rows[0], *rows[1:]] if rows else [head]


def _notable(weights: Sequence[float] | None, sentence: ExplainedSentence) -> str:
    ranked = sorted(zip(weights or (), sentence.source_words, strict=False), reverse=True)
    return " · ".join(
        f"{word} {weight:.2f}"
        for rank, (weight, word) in enumerate(ranked[:_NOTABLE_WORDS])
        if rank == 0 or weight >= _NOTABLE_WEIGHT
    )
