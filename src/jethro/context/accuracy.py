"""How often a network picks the reference's translation of a source phrase."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from jethro.arrays import Flags, Floats, Ids, pair_keys, rows_at
from jethro.context.familiarity import Familiar
from jethro.context.instances import Instances
from jethro.corpus.encoded import Sentences
from jethro.smt.rules.sides import Sides
from jethro.smt.rules.table import RuleTable
from jethro.smt.stateless import Candidates, Spellings

Scorer = Callable[[Candidates], Floats]


class _Sentence(NamedTuple):
    candidates: Candidates
    are_right: Flags


class Choices:
    """Each source phrase without gaps that has several familiar targets, one of them right.

    A target is right if it agrees with the links of the reference. Empty targets are left out,
    since NNJM has no word of theirs to score.
    """

    def __init__(
        self, sources: Sentences, instances: Instances, table: RuleTable, familiar: Familiar
    ) -> None:
        self._table, self._familiar = table, familiar
        sides = Sides(instances.sources)
        rows = rows_at(sources.offsets, sides.starts)
        is_usable = ~sides.have_gaps & (table.targets(instances.rules).lengths > 0)
        self._sentences = []
        for row in np.unique(rows[is_usable]).tolist():
            own = np.flatnonzero(is_usable & (rows == row))
            local = sides.select(own).moved(-sources.offsets[row])
            self._sentences.append(self._choices(sources[row], local, instances.rules[own]))

    def accuracy(self, score: Scorer) -> float | None:
        """None if no phrase has a choice."""
        outcomes = []
        for candidates, are_right in self._sentences:
            order = np.lexsort((-score(candidates), candidates.match_rows))
            _, firsts, sizes = np.unique(
                candidates.match_rows, return_index=True, return_counts=True
            )
            outcomes += are_right[order[firsts[sizes > 1]]].tolist()
        return sum(outcomes) / len(outcomes) if outcomes else None

    def _choices(self, source: Ids, sides: Sides, used: Ids) -> _Sentence:
        table = self._table
        nodes = table.nodes_of(used)
        _, firsts, matches = np.unique(
            pair_keys(sides.starts, nodes), return_index=True, return_inverse=True
        )
        rules, owners = self._familiar.rivals(table, used[firsts])
        kept, match_rows = table.targets(rules).lengths > 0, owners.astype(np.int32)
        candidates = Candidates(
            table, Spellings(str, str), source, sides.select(firsts), match_rows[kept], rules[kept]
        )
        right = pair_keys(matches, used)
        return _Sentence(candidates, np.isin(pair_keys(match_rows[kept], rules[kept]), right))
