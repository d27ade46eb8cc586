"""The start of a translation that someone has typed, and how a hypothesis goes on from it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from rapidfuzz.distance import Levenshtein

from jethro.corpus.hypothesis import Hypothesis
from jethro.text.terms import folded
from jethro.text.vocabulary import Vocabulary

# What a hypothesis loses for each word in which it differs from the typed ones.
_COST_OF_EDIT = 3.0


@dataclass(frozen=True)
class Typed:
    words: tuple[str, ...]
    # From the position of each mask to that of the source word that it copies.
    copies: Mapping[int, int]
    # The folded letters of the word that is being typed, if one is.
    partial: str = ""

    def __len__(self) -> int:
        """The words that may not change."""
        return len(self.words) + bool(self.partial)

    def continued(
        self, hypotheses: Sequence[Hypothesis], vocabulary: Vocabulary, spelt_copies: Sequence[str]
    ) -> list[Hypothesis]:
        """Each with the typed words in place of those of its own that are most like them.

        Koehn (2009), "A web-based interactive computer aided translation tool".
        """
        spelt = [each.spelt(vocabulary, spelt_copies) for each in hypotheses]
        likeliest = next(self._completions(chain(*spelt, spelt_copies, vocabulary.words)), "")
        found = []
        for hypothesis, words in zip(hypotheses, spelt, strict=True):
            edits, cut = min(self._cuts([*map(folded, words)]))[::2]
            typed = list(self.words)
            if self.partial and not any(self._completions(words[cut : cut + 1])):
                typed.append(likeliest or self.partial)
                cut += cut + 1 < len(words)  # The last is mostly a full stop.
            # The words that they replace tell which of the source's the typed ones render.
            links = [
                (position, at * len(typed) // cut) for position, at in hypothesis.links if at < cut
            ]
            links = [link for link in links if link[1] not in self.copies and typed]
            links += [(position, at) for at, position in self.copies.items()]
            start = replace(Hypothesis.of(typed, vocabulary, links), copies=self.copies)
            score = hypothesis.score - _COST_OF_EDIT * edits
            found.append(replace(hypothesis.spliced(range(cut), start), score=score))
        return sorted(found, key=lambda each: -each.score)

    def _cuts(self, words: list[str]) -> Iterator[tuple[int, int, int]]:
        """The edits, the difference in length, and the number of words replaced."""
        typed = [*map(folded, self.words)]
        for cut in range(len(words) + 1):
            is_missed = bool(self.partial) and not any(self._completions(words[cut : cut + 1]))
            yield Levenshtein.distance(typed, words[:cut]) + is_missed, abs(cut - len(typed)), cut

    def _completions(self, words: Iterable[str]) -> Iterator[str]:
        return (word for word in words if folded(word).startswith(self.partial))
