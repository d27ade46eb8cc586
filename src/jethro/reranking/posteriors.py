"""A word's confidence as its share of a k-best list (Ueffing and Ney 2007)."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from jethro.corpus.hypothesis import Hypothesis
from jethro.text.vocabulary import Vocabulary


def word_posteriors(
    judged: Sequence[Hypothesis],
    voters: Sequence[Hypothesis],
    vocabulary: Vocabulary,
    spelt_copies: Sequence[str],
) -> list[tuple[float, ...]]:
    """For each word of each judged translation, the chance that a voter has it as often."""
    scores = np.array([voter.score for voter in voters])
    odds = np.exp(scores - scores.max())
    votes: defaultdict[tuple[str, int], float] = defaultdict(float)
    for voter, chance in zip(voters, (odds / odds.sum()).tolist(), strict=True):
        for event in _numbered(voter.spelt(vocabulary, spelt_copies)):
            votes[event] += chance
    return [
        tuple(min(votes[event], 1.0) for event in _numbered(each.spelt(vocabulary, spelt_copies)))
        for each in judged
    ]


def _numbered(words: Sequence[str]) -> Iterator[tuple[str, int]]:
    seen: Counter[str] = Counter()
    for word in words:
        seen[word] += 1
        yield word, seen[word]
