"""White space that says more than one space does, such as a run of it or a line break."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import accumulate, islice, pairwise

from jethro.text.tokens import Rendered, Token

# As many crossed links as it is worth to keep a gap from parting a word and its punctuation.
_COST_OF_PARTING = 3


def is_notable(gap: str) -> bool:
    return len(gap) > 1 or any(unicodedata.category(each) != "Zs" for each in gap)


def ends_sentence(gap: str) -> bool:
    """A tab or a blank line does, but a lone line break may only wrap one."""
    rest = gap.replace("\r\n", "\n").replace("\n", "", 1)
    return any(unicodedata.category(each) != "Zs" for each in rest)


def with_gaps(
    rendered: Rendered, line: str, source: Sequence[Token], links: Iterable[tuple[int, int]]
) -> Rendered:
    """Put each notable gap of a sentence where the fewest links cross it."""
    notable = {}
    for position, (left, right) in enumerate(pairwise(source), start=1):
        gap = line[left.end : right.start]
        # A no-break space before a unit is meant. One before a colon is French.
        binds = gap.strip(" ") and left.mask and (right.mask or right.surface.isalnum())
        if is_notable(gap) or binds:
            notable[position] = gap
    if not notable:
        return rendered
    text, spans = rendered
    after = [text[left[1] : right[0]] for left, right in pairwise(spans)] + [""]
    free, links = set(range(len(spans) - 1)), list(links)
    for position, gap in islice(notable.items(), len(free)):
        changes = [0] * len(spans)
        for linked, target in links:
            changes[target] += 1 if linked >= position else -1
        crossings = [*accumulate(changes)]
        _, best = min((crossings[at] + _COST_OF_PARTING * (not after[at]), at) for at in free)
        free.remove(best)
        after[best] = gap
    return Rendered.of([text[slice(*span)] for span in spans], after)
