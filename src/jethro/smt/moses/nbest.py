"""Moses' n-best format."""

from collections.abc import Mapping

from jethro.smt.formats.escaping import escape_for_moses
from jethro.smt.moses.features import grouped, labelled
from jethro.text.splitting import tokenized_words


def nbest_line(sentence: int, text: str, score: float, features: Mapping[str, float] | None) -> str:
    """A network has no features but its score. Sentences count from 0."""
    groups = grouped(features) if features else {"Network0": [score]}
    # Moses lists only the features that it tunes.
    groups.pop("UnknownWordPenalty0", None)
    words = " ".join(map(escape_for_moses, tokenized_words(text)))
    values = " ".join(labelled(*group) for group in groups.items())
    return f"{sentence} ||| {words} ||| {values} ||| {score:.9g}"
