"""Words of a source that must be translated in one of a few ways, and finding where they are."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from jethro.text.spacing import JOINER


class Form(NamedTuple):
    text: str
    # As the target's vocabulary would spell them.
    words: tuple[str, ...]


class Term(NamedTuple):
    # Among the words of its sentence.
    positions: range
    forms: tuple[Form, ...]
    # Whether its one form is the source's own text.
    is_kept: bool = False


class Place(NamedTuple):
    """Where a translation has a form of a term."""

    positions: range
    form: Form


def folded(word: str) -> str:
    return word.strip(JOINER).casefold()


def locate(
    terms: Sequence[Term], words: Sequence[str], links: Iterable[tuple[int, int]]
) -> list[Place | None]:
    """A form counts if it is linked to its term, or else to nothing. No word serves two."""
    links, free = set(links), [*map(folded, words)]
    linked = {at for _, at in links}
    places: list[Place | None] = [None] * len(terms)
    for needs_link, (number, term) in product((True, False), enumerate(terms)):
        for place in () if places[number] else _occurrences(term, words, free):
            is_own = not links.isdisjoint(product(term.positions, place.positions))
            if is_own or (not needs_link and linked.isdisjoint(place.positions)):
                places[number] = place
                free[place.positions.start : place.positions.stop] = [""] * len(place.positions)
                break
    return places


def _occurrences(term: Term, words: Sequence[str], free: list[str]) -> list[Place]:
    """The longest first, and then those in the very case of their form."""
    found = []
    for form in term.forms:
        sought = [*map(folded, form.words)]
        starts = (at for at in range(len(free)) if free[at : at + len(sought)] == sought)
        found += [Place(range(at, at + len(sought)), form) for at in starts]
    return sorted(
        found, key=lambda p: (-len(p.positions), words[p.positions[0]] != p.form.words[0])
    )
