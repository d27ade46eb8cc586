"""Terms in a network's translations: put in by word links, and chosen by its probability."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, product

import numpy as np

from jethro.corpus.hypothesis import Hypothesis
from jethro.corpus.numbering import Numbering
from jethro.corpus.sources import Sources
from jethro.neural.writer import Writer
from jethro.smt.alignment.links import Align
from jethro.smt.amendments import diagonal
from jethro.text.terms import Place, Term, locate
from jethro.text.vocabulary import FIRST_WORD

# The most frequent words, such as articles, attend to a term without translating it.
_SMALL_WORDS, _SMALL_SHARE = 50, 0.02
# How many words from its neighbour's translation a term's own is looked for.
_REACH = 2


def with_terms(
    writer: Writer,
    sources: Sources,
    lists: list[list[Hypothesis]],
    terms: Sequence[Sequence[Term]],
    align: Align,
    fixed: int = 0,
) -> list[list[Hypothesis]]:
    """Keep the translations that have every term. If none has, the best is mended, a term a round.

    The first `fixed` words stay, and so do their own ways to render a term.
    """
    lists, numbering = list(lists), writer.units.numbering

    def draft(row: int, hypothesis: Hypothesis) -> _Draft:
        return _Draft(hypothesis, sources.spelt_copies[row], terms[row], numbering, fixed)

    def unfinished(rows: Iterable[int], is_whole: Callable[[_Draft], bool]) -> Iterator[int]:
        for row in rows:
            whole = [each for each in lists[row] if is_whole(draft(row, each))]
            lists[row] = whole or lists[row][:1]
            if not whole:
                yield row

    rows = [*unfinished((row for row in range(len(lists)) if terms[row]), _Draft.has_every_term)]
    if rows:
        drafts = [draft(row, lists[row][0]) for row in rows]
        links = align([sources.spelt[row] for row in rows], [each.words for each in drafts])
        for at, row in enumerate(rows):
            lists[row] = [drafts[at].relinked([(i, j) for i, j in links[at].tolist()])]
    for _ in range(max(map(len, terms), default=0)):
        if not (rows := [*unfinished(rows, lambda each: not each.missing)]):
            break
        mendings = [[*draft(row, lists[row][0]).mendings()] for row in rows]
        for row, ranked in zip(
            rows, writer.ranked(sources.select(np.array(rows)), mendings), strict=True
        ):
            lists[row] = ranked
    return lists


def _nearest(links: Iterable[tuple[int, int]], term: Term) -> int:
    """The target word whose source is nearest to the term."""
    return min(((abs(source - term.positions[0]), at) for source, at in links), default=(0, 0))[1]


class _Draft:
    def __init__(
        self,
        hypothesis: Hypothesis,
        spelt_copies: Sequence[str],
        terms: Sequence[Term],
        numbering: Numbering,
        fixed: int,
    ) -> None:
        self.hypothesis, self._numbering, self._fixed = hypothesis, numbering, fixed
        self.words = hypothesis.spelt(numbering.target_vocabulary, spelt_copies)
        self._terms, places = terms, locate(terms, self.words, hypothesis.links)
        self._places: list[Place] = [place for place in places if place]
        typed = {position for position, at in hypothesis.links if at < fixed}
        self.missing = [
            term
            for term, place in zip(terms, places, strict=True)
            if not place and typed.isdisjoint(term.positions)
        ]

    def has_every_term(self) -> bool:
        return len(self._places) == len(self._terms)

    def relinked(self, aligned: list[tuple[int, int]]) -> Hypothesis:
        """The aligner knows better than attention which word renders which, where it has a view."""
        hypothesis = self.hypothesis
        links = [(position, at) for position, at in aligned if at not in hypothesis.copies]
        for term, place in zip(self._terms, locate(self._terms, self.words, links), strict=True):
            links += [(term.positions[0], at) for at in (place.positions if place else ())]
        settled = {at for _, at in links} | ({*range(self._fixed)} - hypothesis.copies.keys())
        loose = {at: position for position, at in hypothesis.links if at not in settled}
        # A term that nothing renders has mostly become some word that renders nothing.
        strays = [at for at in loose if at not in hypothesis.copies]
        for term in self._terms:
            rendered = {*(position for position, _ in links), *loose.values()}
            if strays and links and rendered.isdisjoint(term.positions):
                near = _nearest(links, term)
                if abs((at := min(strays, key=lambda at: abs(at - near))) - near) <= _REACH:
                    loose[at] = term.positions[0]
                    strays.remove(at)
        links += [(position, at) for at, position in loose.items()]
        return replace(hypothesis, links=tuple(sorted({*links})))

    def mendings(self) -> Iterator[Hypothesis]:
        """The ways to give it its first missing term."""
        term = self.missing[0]
        for positions, form in product([*self._renderings(term)] or self._gaps(term), term.forms):
            pairs = diagonal(len(term.positions), len(form.words))
            links = [(term.positions[source], target) for source, target in pairs]
            written = Hypothesis.of(form.words, self._numbering.target_vocabulary, links)
            yield self.hypothesis.spliced(positions, written)

    def _renderings(self, term: Term) -> Iterator[range]:
        """The runs that may be the network's own words for the term."""
        linked = {at for position, at in self.hypothesis.links if position in term.positions}
        linked -= {*range(self._fixed), *(at for place in self._places for at in place.positions)}
        linked -= {*np.flatnonzero(np.isin(self.hypothesis.words, self._numbering.mask_ids))}
        groups = groupby(range(len(self.words)), linked.__contains__)
        runs = [[at for at in run if self._is_word(at)] for is_linked, run in groups if is_linked]
        if not (run := max(runs, key=lambda run: sum(map(self._rarity, run)), default=None)):
            return
        small = min(_SMALL_WORDS, _SMALL_SHARE * len(self._numbering.target_vocabulary))
        core = [at for at in run if self._rarity(at) > small] or [max(run, key=self._rarity)]
        for start, last in product({run[0], core[0]}, {core[-1], run[-1]}):
            yield range(start, last + 1)

    def _gaps(self, term: Term) -> list[range]:
        near = _nearest(self.hypothesis.links, term)
        inner = {*range(self._fixed), *(at for place in self._places for at in place.positions[1:])}
        gaps = [at for at in range(len(self.words) + 1) if at not in inner]
        return [range(at, at) for at in sorted(gaps, key=lambda at: abs(at - near - 0.5))[:4]]

    def _is_word(self, at: int) -> bool:
        return any(map(str.isalnum, self.words[at]))

    def _rarity(self, at: int) -> int:
        """Ids are in order of frequency."""
        return (self.hypothesis.words[at] - FIRST_WORD) % len(self._numbering.target_vocabulary)
