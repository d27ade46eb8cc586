"""The rules that SCDM and ICDM learn. They score no others."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from jethro.arrays import ArrayRecord, Flags, Ids, Offsets, ranges, rows_of_values
from jethro.context.settings import InstanceSettings
from jethro.smt.rules.table import DIRECT, RuleTable
from jethro.smt.stateless import Candidates


@dataclass(frozen=True, eq=False)
class Familiar(ArrayRecord):
    rules: Ids  # sorted

    @classmethod
    def select(cls, table: RuleTable, settings: InstanceSettings) -> Self:
        """The filters of Wu et al., section 3.1."""
        rules = np.flatnonzero(table.counts >= settings.min_count)
        nodes = table.nodes_of(rules)
        is_short = nodes < table.first_node_longer_than(settings.max_length)
        is_short &= table.targets(rules).lengths <= settings.max_length
        rules, nodes = rules[is_short], nodes[is_short]
        order = np.lexsort((-table.translation_scores[rules, DIRECT], nodes))
        ranks = np.arange(len(rules)) - np.searchsorted(nodes, nodes)
        return cls(np.sort(rules[order][ranks < settings.top_targets]).astype(np.int32))

    def holds(self, rules: Ids) -> Flags:
        return np.searchsorted(self.rules, rules, "right") > np.searchsorted(self.rules, rules)

    def rivals(self, table: RuleTable, rules: Ids) -> tuple[Ids, Offsets]:
        """For each rule, all the familiar ones of its source phrase, and which rule each is for."""
        nodes = table.nodes_of(rules)
        starts, ends = (np.searchsorted(self.rules, table.first_rule[nodes + n]) for n in (0, 1))
        owners = rows_of_values(ends - starts)
        return self.rules[ranges(starts, ends - starts)[0]], owners


@dataclass(frozen=True, eq=False)
class Unfamiliar:
    """Counts the rules that have no confidence, so that tuning can price a flight to them."""

    familiar: Familiar
    name = "unfamiliar_rules"

    def score(self, candidates: Candidates) -> Flags:
        return ~self.familiar.holds(candidates.rules)
