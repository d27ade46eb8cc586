"""The words of one language that an aligner knows, and their stems."""

from collections.abc import Sequence

import numpy as np

from jethro.arrays import Floats, Ids
from jethro.smt.alignment.model import Weights
from jethro.smt.alignment.spelling import STEM_LENGTHS, stems
from jethro.text.vocabulary import FIRST_WORD, Vocabulary

WHOLE = len(STEM_LENGTHS) - 1


class Wordlist:
    """Numbers the stems of each level. An unknown one is UNK, which has no counts."""

    def __init__(self, frequencies: dict[str, int]) -> None:
        self.frequencies = frequencies
        words = list(frequencies)
        self._levels = [Vocabulary(stems(words, length)) for length in STEM_LENGTHS]
        # [levels, ids of whole words]
        self.stems = np.pad(self.stems_of(words), ((0, 0), (FIRST_WORD, 0)))
        ids = np.arange(FIRST_WORD, FIRST_WORD + len(words), dtype=np.int32)
        self._occurrences = self.sums_by_stem(ids, np.array([*frequencies.values()], np.float64))
        self._text_size = sum(frequencies.values()) + len(self._levels[WHOLE])

    def stems_of(self, words: Sequence[str]) -> Ids:
        """[levels, words]"""
        levels = zip(self._levels, STEM_LENGTHS, strict=True)
        return np.array([level.encode(stems(words, length)) for level, length in levels], np.int32)

    def sums_by_stem(self, words: Ids, counts: Floats | Weights) -> list[Weights]:
        """Add up counts of whole words, for the stems of each level."""
        of_words = np.bincount(words, counts, minlength=self.stems.shape[1])
        return [np.bincount(level, of_words).astype(np.float64) for level in self.stems]

    def tallies(self, word_stems: Ids, links: Sequence[Weights]) -> Weights:
        """For these words: links and occurrences at each level, and the text's size."""
        counts = zip([*links, *self._occurrences], [*word_stems] * 2, strict=True)
        sizes = np.full(word_stems.shape[1], self._text_size)
        return np.stack([*(of_stems[level] for of_stems, level in counts), sizes])


def profiles(tallies: Weights) -> Floats:
    """The rows of `Model.source_words`."""
    links, occurrences, sizes = np.split(tallies, [WHOLE + 1, -1])
    whole = occurrences[WHOLE] + 1
    return np.vstack([links, whole / (occurrences + 1), whole / sizes], dtype=np.float32).T.copy()
