"""How much a translation has in common with likely ones (Kumar and Byrne 2004)."""

import numpy as np

from jethro.arrays import Floats, Ids, Offsets, pair_keys, rows_of_values
from jethro.corpus.encoded import Sentences
from jethro.corpus.sources import Spelt
from jethro.text.spacing import JOINER

# As in BLEU, and in chrF.
WORD_ORDER, CHARACTER_ORDER = 4, 6


def characters_of(sentences: Spelt) -> Sentences:
    """Without spaces, or marks of their absence."""
    return Sentences.of([*map(ord, "".join(words).replace(JOINER, ""))] for words in sentences)


def expected_matches(translations: Sentences, chances: Floats, order: int) -> Floats:
    """How many of each one's n-grams would match a reference drawn from among them, clipped.

    `chances` is [opinions, translations], and the result is [order, opinions, translations].
    """
    owners, words = rows_of_values(translations.lengths), translations.ids
    matches = np.zeros((order, *chances.shape), dtype=np.float32)
    starts, grams = np.arange(len(words)), np.zeros(len(words), dtype=np.int64)
    for extra in range(order):
        fits = starts + extra < translations.offsets[owners[starts] + 1]
        starts = starts[fits]
        keys = pair_keys(grams[fits], words[starts + extra])
        grams = np.unique(keys, return_inverse=True)[1]
        # The second copy of an n-gram is an event of its own, which only a second copy matches.
        rows = owners[starts]
        events = np.unique(pair_keys(grams, _copy_numbers(rows, grams)), return_inverse=True)[1]
        for opinion, matched in zip(chances, matches[extra], strict=True):
            matched += np.bincount(rows, np.bincount(events, opinion[rows])[events], len(matched))
    return matches


def _copy_numbers(rows: Offsets, grams: Offsets) -> Ids:
    """How many equal n-grams each has before it in its row."""
    keys = pair_keys(rows, grams.astype(np.int32))
    order = keys.argsort(kind="stable")
    numbers = np.empty(len(keys), dtype=np.int32)
    numbers[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return numbers
