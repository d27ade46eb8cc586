"""The start of a translation that someone has typed, and how a hypothesis goes on from it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from rapidfuzz.distance import Levenshtein

from jethro.corpus.hypothesis import Hypothesis
from jethro.text.terms import Term, folded, locate
from jethro.text.vocabulary import Vocabulary

# What a hypothesis loses for each word in which it differs from the typed ones.
_COST_OF_EDIT = 3.0
# What it takes to believe that a term was typed in other words.
_EDITS_OF_A_TERM = 0.5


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
        self,
        hypotheses: Sequence[Hypothesis],
        terms: Sequence[Term],
        vocabulary: Vocabulary,
        spelt_copies: Sequence[str],
    ) -> list[Hypothesis]:
        """Each with the typed words in place of those of its own that are most like them.

        Koehn (2009), "A web-based interactive computer aided translation tool".
        """
        spelt = [each.spelt(vocabulary, spelt_copies) for each in hypotheses]
        likeliest = next(self._completions(chain(*spelt, spelt_copies, vocabulary.words)), "")
        owed = [
            t for t, place in zip(terms, locate(terms, self.words, ()), strict=True) if not place
        ]
        found = []
        for hypothesis, words in zip(hypotheses, spelt, strict=True):
            places = locate(owed, words, hypothesis.links)
            starts = [place.positions.start for place in places if place]
            edits, _, cut = min(self._cuts([*map(folded, words)], starts))
            typed = list(self.words)
            if self.partial and not any(self._completions(words[cut : cut + 1])):
                typed.append(likeliest or self.partial)
                # It takes the place of a word, but not of a term or of the last, a full stop.
                cut += cut + 1 < len(words) and cut not in starts
            links = [*self._links(hypothesis, words[:cut])]
            start = replace(Hypothesis.of(typed, vocabulary, links), copies=self.copies)
            score = hypothesis.score - _COST_OF_EDIT * edits
            found.append(replace(hypothesis.spliced(range(cut), start), score=score))
        return sorted(found, key=lambda each: -each.score)

    def _cuts(self, words: list[str], terms: list[int]) -> Iterator[tuple[float, int, int]]:
        """The edits, the difference in length, and the number of words replaced."""
        typed = [*map(folded, self.words)]
        for cut in range(len(words) + 1):
            is_missed = bool(self.partial) and not any(self._completions(words[cut : cut + 1]))
            overruled = _EDITS_OF_A_TERM * sum(start < cut for start in terms)
            edits = Levenshtein.distance(typed, words[:cut]) + is_missed + overruled
            yield edits, abs(cut - len(typed)), cut

    def _links(self, hypothesis: Hypothesis, replaced: Sequence[str]) -> Iterator[tuple[int, int]]:
        """A typed word keeps the links of the word that it equals."""
        sides = [*map(folded, replaced)], [*map(folded, self.words)]
        same = {
            block.a + extra: block.b + extra
            for block in Levenshtein.editops(*sides).as_matching_blocks()
            for extra in range(block.size)
        }
        for position, at in hypothesis.links:
            if at in same and same[at] not in self.copies:
                yield position, same[at]
        yield from ((position, at) for at, position in self.copies.items())

    def _completions(self, words: Iterable[str]) -> Iterator[str]:
        return (word for word in words if folded(word).startswith(self.partial))
