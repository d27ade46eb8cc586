"""BLEU and chrF by sacreBLEU (Post, 2018), and the paired bootstrap test (Koehn, 2004)."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.significance import PairedTest, Result

from jethro.errors import InputError
from jethro.evaluation.adequacy import Adequacy
from jethro.text.languages import base_language, is_chinese

# It narrates each step of a significance test.
logging.getLogger("sacrebleu").setLevel(logging.ERROR)

# Written without spaces, and sacreBLEU has no tokeniser for them that works without extras.
_SCORED_BY_CHARACTER = frozenset({"ja", "th", "lo", "km", "my"})


@dataclass(frozen=True)
class Score:
    bleu: float
    chrf: float
    # Of the difference in BLEU from the first system, which itself has None.
    p_value: float | None
    # Counting needs a model's words, which `score_systems` does not have.
    adequacy: Adequacy | None = None


@dataclass(frozen=True)
class Evaluation:
    systems: dict[str, Score]
    signature: str
    # How many segments got their translation from the memory.
    exact_matches: int = 0


def bleu(
    outputs: Sequence[str], references: Sequence[Sequence[str]], *, language: str, tokenized: bool
) -> float:
    """Corpus BLEU. Each of `references` is a whole translation, with a line for each output."""
    _require_same_length([outputs, *references])
    return float(_bleu_metric(references, language, tokenized).corpus_score(outputs, None).score)


def score_systems(
    outputs: Mapping[str, Sequence[str]],
    references: Sequence[Sequence[str]],
    *,
    language: str,
    tokenized: bool,
) -> Evaluation:
    _require_same_length([*outputs.values(), *references])
    bleu_metric = _bleu_metric(references, language, tokenized)
    chrf_metric = CHRF(lowercase=tokenized, references=references)
    baseline = next(iter(outputs.values()))
    systems = {
        name: Score(
            bleu_metric.corpus_score(lines, None).score,
            chrf_metric.corpus_score(lines, None).score,
            _p_value(bleu_metric, baseline, lines) if position else None,
        )
        for position, (name, lines) in enumerate(outputs.items())
    }
    signature = f"BLEU|{bleu_metric.get_signature()} chrF2|{chrf_metric.get_signature()}"
    return Evaluation(systems, signature)


def _bleu_metric(references: Sequence[Sequence[str]], language: str, tokenized: bool) -> BLEU:
    if tokenized:
        tokenizer = "none"
    elif is_chinese(language):
        tokenizer = "zh"
    else:
        tokenizer = "char" if base_language(language) in _SCORED_BY_CHARACTER else "13a"
    return BLEU(lowercase=tokenized, force=True, tokenize=tokenizer, references=references)


def _p_value(metric: BLEU, baseline: Sequence[str], outputs: Sequence[str]) -> float:
    test = PairedTest([("baseline", baseline), ("other", outputs)], {"BLEU": metric}, None, "bs")
    _, columns = test()
    first, second = (result for result in columns["BLEU"] if isinstance(result, Result))
    # sacreBLEU counts the samples that differ by strictly more, and so finds a tie significant.
    if first.score == second.score or second.p_value is None:
        return 1.0
    return second.p_value


def _require_same_length(texts: Sequence[Sequence[str]]) -> None:
    lengths = sorted({len(lines) for lines in texts})
    if len(lengths) > 1:
        raise InputError(
            f"Translations and references differ in length: {' and '.join(map(str, lengths))} "
            "lines. Each reference needs one line for each source line."
        )
    if lengths == [0]:
        raise InputError("There is nothing to score. Give a corpus with at least one pair.")
