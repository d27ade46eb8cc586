"""Moses' names for the features of the phrase-based model."""

from collections.abc import Iterable, Mapping

from jethro.smt.features import PHRASE_FEATURES

REORDERING = tuple(name for name in PHRASE_FEATURES if name.startswith("reordering_"))
TRANSLATION = PHRASE_FEATURES[:4]
# Features that have one weight and no file, by their Moses class.
SIMPLE = {
    "Distortion": "distortion",
    "WordPenalty": "word_penalty",
    "PhrasePenalty": "phrase_penalty",
    "UnknownWordPenalty": "unknown_word",
}


def grouped(values: Mapping[str, float]) -> dict[str, list[float]]:
    """Weights or feature values, under the names that Moses' training gives its features."""
    extra = [name for name in values if name not in PHRASE_FEATURES]
    groups = {
        "LexicalReordering0": REORDERING,
        "LM0": ["language_model"],
        **{f"{kind}0": [name] for kind, name in SIMPLE.items()},
        "TranslationModel0": [*TRANSLATION, *extra],
    }
    return {group: [values[name] for name in names] for group, names in groups.items()}


def labelled(group: str, values: Iterable[float]) -> str:
    return " ".join([f"{group}=", *(f"{value:.9g}" for value in values)])
