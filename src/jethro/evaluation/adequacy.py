"""Counts of what advice is meant to cure: dropped words, repeats, and rare words missed.

Each line is a bag of words. Several references bound each word's count: a translation owes it as
often as every reference has it, and may write it as often as any does. What is owed is thus the
same for every system.
"""

import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_

Words = Sequence[str]

# The lowest training frequency of each band, and its name.
_BANDS = {0: "0", 1: "1", 2: "2-4", 5: "5-19", 20: "20-99", 100: "100+"}


@dataclass(frozen=True)
class Band:
    # The percentage of the owed `words` that were `found`. None if there are none.
    recall: float | None
    found: int
    words: int


@dataclass(frozen=True)
class Adequacy:
    # The percentage of the owed content words that the output lacks. None if there are none.
    dropped: float | None
    dropped_words: int
    content_words: int
    # For each 1,000 words of output, the surplus copies of content words. None if it is empty.
    repeats: float | None
    repeated_words: int
    output_words: int
    # By frequency in the training text. None if that is unknown.
    rare_words: dict[str, Band] | None


@dataclass(frozen=True)
class Expected:
    """What the references of one line ask of its translation."""

    owed: Counter[str]
    allowed: Counter[str]
    # Masks carry these, so their frequency says nothing of how hard they are.
    masked: Collection[str]

    @classmethod
    def of(cls, references: Sequence[Words], masked: Collection[str] = ()) -> "Expected":
        # A blank reference is a missing one, and would otherwise excuse every word.
        bags = [_bag(words) for words in references if words] or [Counter()]
        return cls(reduce(and_, bags), reduce(or_, bags), masked)


def count_adequacy(
    outputs: Sequence[Words],
    expected: Sequence[Expected],
    *,
    stop_words: Collection[str],
    frequencies: Mapping[str, int] | None,
    unknown_mark: str | None = None,
) -> Adequacy:
    """Words are compared as they are given. Punctuation and symbols count for nothing.

    `unknown_mark` is never a repeat, because each one may stand for another word.
    """
    dropped = content = repeated = written = 0
    found_by_band, owed_by_band = Counter[str](), Counter[str]()
    for words, line in zip(outputs, expected, strict=True):
        output = _bag(words)
        written += output.total()
        for word, count in output.items():
            # A word that is written once may be wrong, but is no repeat.
            if word not in stop_words and word != unknown_mark:
                repeated += max(0, count - max(1, line.allowed[word]))
        for word, owed in line.owed.items():
            found = min(owed, output[word])
            if word not in stop_words:
                content += owed
                dropped += owed - found
            if frequencies is not None and word not in line.masked:
                band = _band(frequencies.get(word, 0))
                owed_by_band[band] += owed
                found_by_band[band] += found
    counts = {name: (found_by_band[name], owed_by_band[name]) for name in _BANDS.values()}
    bands = {name: Band(_rate(*pair, per=100), *pair) for name, pair in counts.items()}
    return Adequacy(
        dropped=_rate(dropped, content, per=100),
        dropped_words=dropped,
        content_words=content,
        repeats=_rate(repeated, written, per=1000),
        repeated_words=repeated,
        output_words=written,
        rare_words=None if frequencies is None else bands,
    )


def _bag(words: Words) -> Counter[str]:
    return Counter(filter(_is_word, words))


def _is_word(token: str) -> bool:
    return any(unicodedata.category(character)[0] in "LN" for character in token)


def _band(frequency: int) -> str:
    floors = [*_BANDS]
    return _BANDS[floors[bisect_right(floors, frequency) - 1]]


def _rate(count: int, total: int, *, per: int) -> float | None:
    return per * count / total if total else None
