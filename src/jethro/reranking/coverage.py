"""Whether the words of two sentences account for each other, by SMT's lexicon."""

import numpy as np

from jethro.arrays import Flags, Floats, Ids, find_keys, pair_keys
from jethro.corpus.encoded import Sentences
from jethro.smt.rules.lexicon import Lexicon
from jethro.text.vocabulary import UNK

# The probability of a word that nothing accounts for.
_FLOOR = 0.01


class Coverage:
    def __init__(self, lexicon: Lexicon) -> None:
        self._keys = pair_keys(lexicon.source, lexicon.target)
        self._probabilities = np.stack(lexicon.probabilities, dtype=np.float32)

    def scores(self, source: Ids, words: Ids, is_copy: Flags, translations: Sentences) -> Floats:
        """The log probability of the source's words, and of each translation's: [2, translations].

        Each word is taken with its best partner. `translations` are in positions of `words`, and
        `is_copy` says which of those are spelt as which source words.
        """
        keys = pair_keys(np.repeat(source, len(words)), np.tile(words, len(source)))
        found, entries = find_keys(keys, self._keys)
        table = np.zeros((2, len(keys)), dtype=np.float32)
        table[:, found] = self._probabilities[:, entries]
        table[:, (is_copy & ((source == UNK)[:, None] | (words == UNK))).ravel()] = 1
        inverse, direct = table.reshape(2, len(source), len(words))
        starts = translations.offsets[:-1]
        of_source = np.maximum.reduceat(inverse[:, translations.ids], starts, axis=1)
        of_target = np.log(direct.max(axis=0) + _FLOOR)[translations.ids]
        return np.stack(
            [np.log(of_source + _FLOOR).sum(axis=0), np.add.reduceat(of_target, starts)]
        )
