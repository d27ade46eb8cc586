"""The features of the two decoders, with the values, signs and first weights of Moses.

The order is that of every weight and feature vector, and of `native/smt/search/features.h`. Then
come a table's extra scores, the features that are scored before the search, and the joint model.
"""

from collections.abc import Iterable

import numpy as np

from jethro.arrays import Flags

Weights = dict[str, float]

_FIRST: Weights = {
    # Logs of p(f|e), lex(f|e), p(e|f) and lex(e|f).
    "translation_inverse": 0.2,
    "lexical_inverse": 0.2,
    "translation_direct": 0.2,
    "lexical_direct": 0.2,
    # The log probability of the words and of the sentence's end.
    "language_model": 0.5,
}
_LAST: Weights = {
    # Minus the number of target words.
    "word_penalty": -1.0,
    # The number of rules.
    "phrase_penalty": 0.2,
    # -100 for each word that is copied through.
    "unknown_word": 1.0,
}
_REORDERING: Weights = {
    # Minus the number of source words jumped over between phrases.
    "distortion": 0.3,
    # The log probability of how each phrase lies to the one before it, and to the one after it.
    "reordering_previous_monotone": 0.3,
    "reordering_previous_swap": 0.3,
    "reordering_previous_discontinuous": 0.3,
    "reordering_next_monotone": 0.3,
    "reordering_next_swap": 0.3,
    "reordering_next_discontinuous": 0.3,
}
# The extra scores of a grammar that Jethro extracts: how many rules have no target, and have gaps.
GRAMMAR_SCORES: Weights = {"null_penalty": -1.0, "hierarchical_rules": 0.0}

PHRASE_WEIGHTS = _FIRST | _REORDERING | _LAST
# `glue` is the number of pieces that are joined in the source's order.
HIERO_WEIGHTS = _FIRST | {"glue": 0.0} | _LAST

PHRASE_FEATURES = tuple(PHRASE_WEIGHTS)
HIERO_FEATURES = tuple(HIERO_WEIGHTS)


def tunable(names: Iterable[str]) -> Flags:
    return np.array([name != "unknown_word" for name in names])
