"""The features of the phrase-based model, with the values, signs and first weights of Moses.

The order is that of every weight and feature vector, and of `native/smt/phrase/features.h`. A
table's extra scores follow these.
"""

import numpy as np

_INITIAL_WEIGHTS = {
    # Logs of p(f|e), lex(f|e), p(e|f) and lex(e|f).
    "translation_inverse": 0.2,
    "lexical_inverse": 0.2,
    "translation_direct": 0.2,
    "lexical_direct": 0.2,
    # The log probability of the words and of the sentence's end.
    "language_model": 0.5,
    # Minus the number of source words jumped over between phrases.
    "distortion": 0.3,
    # The log probability of how each phrase lies to the one before it, and to the one after it.
    "reordering_previous_monotone": 0.3,
    "reordering_previous_swap": 0.3,
    "reordering_previous_discontinuous": 0.3,
    "reordering_next_monotone": 0.3,
    "reordering_next_swap": 0.3,
    "reordering_next_discontinuous": 0.3,
    # Minus the number of target words.
    "word_penalty": -1.0,
    # The number of phrases.
    "phrase_penalty": 0.2,
    # -100 for each word that is copied through.
    "unknown_word": 1.0,
}

PHRASE_FEATURES = tuple(_INITIAL_WEIGHTS)
INITIAL_WEIGHTS = np.array(list(_INITIAL_WEIGHTS.values()), dtype=np.float64)
TUNABLE = np.array([name != "unknown_word" for name in PHRASE_FEATURES])

INITIAL_WEIGHTS.setflags(write=False)
TUNABLE.setflags(write=False)
