"""Moses' names for the features of the two decoders."""

from collections.abc import Iterable, Mapping

from jethro.smt.features import GRAMMAR_SCORES, PHRASE_FEATURES

REORDERING = tuple(name for name in PHRASE_FEATURES if name.startswith("reordering_"))
TRANSLATION = PHRASE_FEATURES[:4]
# Followed by its column, this names each further score of an imported table.
TABLE_SCORE = "table_score_"
# Features that have one weight and no file, by their Moses class.
SIMPLE = {
    "Distortion": "distortion",
    "WordPenalty": "word_penalty",
    "PhrasePenalty": "phrase_penalty",
    "UnknownWordPenalty": "unknown_word",
}

_GROUPS = {
    **dict.fromkeys(REORDERING, "LexicalReordering0"),
    "language_model": "LM0",
    **{name: f"{kind}0" for kind, name in SIMPLE.items()},
    **dict.fromkeys([*TRANSLATION, *GRAMMAR_SCORES], "TranslationModel0"),
    "glue": "TranslationModel1",
}


def grouped(values: Mapping[str, float]) -> dict[str, list[float]]:
    """Weights or feature values, under the names that Moses' training gives its features.

    One that Moses does not have keeps its own name.
    """
    groups: dict[str, list[float]] = {group: [] for group in _GROUPS.values()}
    for name, value in values.items():
        group = "TranslationModel0" if name.startswith(TABLE_SCORE) else _GROUPS.get(name, name)
        groups.setdefault(group, []).append(value)
    return {group: members for group, members in groups.items() if members}


def labelled(group: str, values: Iterable[float]) -> str:
    return " ".join([f"{group}=", *(f"{value:.9g}" for value in values)])
