"""The rules that SCDM and ICDM learn. They score no others."""

from dataclasses import dataclass

import numpy as np

from jethro.arrays import Flags
from jethro.context.settings import InstanceSettings
from jethro.smt.rules.table import DIRECT, RuleTable
from jethro.smt.stateless import Candidates


def familiar_rules(table: RuleTable, settings: InstanceSettings) -> Flags:
    """The filters of Wu et al., section 3.1, as a flag for each rule."""
    rules = np.flatnonzero(table.counts >= settings.min_count)
    nodes = table.nodes_of(rules)
    is_short = (nodes < table.first_node_longer_than(settings.max_length)) & (
        table.targets(rules).lengths <= settings.max_length
    )
    rules, nodes = rules[is_short], nodes[is_short]
    order = np.lexsort((-table.translation_scores[rules, DIRECT], nodes))
    ranks = np.arange(len(rules)) - np.searchsorted(nodes, nodes)
    familiar = np.zeros(len(table), dtype=bool)
    familiar[rules[order][ranks < settings.top_targets]] = True
    return familiar


@dataclass(frozen=True, eq=False)
class Unfamiliar:
    """Counts the rules that have no confidence, so that tuning can price a flight to them."""

    familiar: Flags
    name = "unfamiliar_rules"

    def score(self, candidates: Candidates) -> Flags:
        return ~self.familiar[candidates.rules]
