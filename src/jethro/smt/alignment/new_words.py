"""An aligner often leaves a new word, or a new use of one, without a translation of its own."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from jethro.text.masking import NO_PARTNER

# Against the log of a target word's frequency: the cost of each word of distance, and of taking
# the word from a source word that has others.
_DISTANCE_COST, _TAKING_COST = 1.0, 2.0


def with_gaps_filled(
    partners: Sequence[int],
    links: Sequence[tuple[int, int]],
    sources: Sequence[bool],
    targets: Sequence[bool],
) -> list[int]:
    """Join two unlinked words whose neighbours are linked on both sides, as after a correction.

    `sources` and `targets` say which positions hold words.
    """
    filled, edges = list(partners), {*links, (-1, -1), (len(sources), len(targets))}
    linked = {source for source, _ in edges}, {target for _, target in edges}
    for source, target in ((i + 1, j + 1) for i, j in sorted(edges) if (i + 2, j + 2) in edges):
        is_free = source not in linked[0] and target not in linked[1] and target not in filled
        if is_free and filled[source] == NO_PARTNER and sources[source] and targets[target]:
            filled[source] = target
    return filled


def with_partners(
    partners: Sequence[int],
    new: Iterable[int],
    links: Sequence[tuple[int, int]],
    frequencies: Sequence[float],
) -> list[int]:
    """Give a partner to each of the `new` source positions that no phrase pair has alone.

    It is a rare target word, and near. `frequencies` are infinite for those that are no words.
    """
    partners, fertility = list(partners), Counter(source for source, _ in links)
    for position in new:
        own = [target for source, target in links if source == position]
        others = [link for link in links if link[0] != position]
        is_alone = own and not any(min(own) <= target <= max(own) for _, target in others)
        if is_alone or partners[position] != NO_PARTNER:
            continue
        source, target = min(others, key=lambda link: abs(link[0] - position), default=(0, 0))
        costs = [
            math.log1p(frequency) + _DISTANCE_COST * abs(at - target - position + source)
            for at, frequency in enumerate(frequencies)
        ]
        for source, target in others:
            if target not in own:
                costs[target] += _TAKING_COST if fertility[source] > 1 else math.inf
        free = [
            at for at in own or range(len(costs)) if at not in partners and costs[at] < math.inf
        ]
        partners[position] = min(free, key=costs.__getitem__, default=NO_PARTNER)
    return partners
