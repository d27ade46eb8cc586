"""A context network as a feature of a statistical system (Wu et al., section 2.3)."""

from dataclasses import dataclass

import numpy as np
import torch

from jethro.arrays import Floats
from jethro.context.familiarity import Familiar
from jethro.context.network import ContextNetwork
from jethro.context.queries import Queries, QueryMaker
from jethro.corpus.encoded import Sentences
from jethro.hardware import using_threads
from jethro.neural.batches import Rows, split_by_size
from jethro.smt.rules.table import DIRECT
from jethro.smt.stateless import Candidates

# Memory follows the number of candidates times the length of their sentence.
_CELLS_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False)
class Confidence:
    name: str
    network: ContextNetwork
    familiar: Familiar

    def __post_init__(self) -> None:
        self.network.eval()

    def score(self, candidates: Candidates) -> Floats:
        """log Conf, less the table's log p(e|f).

        The model is still that of Eq. 10, as the latter is a feature too. But tuning can now raise
        the weight of context alone.
        """
        return self.log_confidences(candidates) - candidates.log_probabilities()

    @torch.inference_mode()
    @using_threads(1)  # One sentence's matrices are too small to share out.
    def log_confidences(self, candidates: Candidates) -> Floats:
        """A rule that the network never learnt has the table's log p(e|f) instead."""
        logs, order = (
            candidates.log_probabilities(),
            np.lexsort((candidates.rules, candidates.match_rows)),
        )
        known = order[self.familiar.holds(candidates.rules[order])]
        if self.network.shape.settings.table_prior:  # A rule without rivals keeps the table's odds.
            _, owners = self.familiar.rivals(candidates.table, candidates.rules[known])
            known = known[np.bincount(owners, minlength=len(known)) > 1]
        sizes = np.full(len(candidates), len(candidates.source))
        for rows in split_by_size(known, sizes, _CELLS_AT_ONCE):
            queries = self._queries(candidates, rows)
            steps, _ = self.network(queries)
            totals = steps.new_zeros(len(rows)).index_add(0, queries.prefixes.step_targets, steps)
            logs[rows] = totals.cpu().numpy() + self._log_familiar_shares(candidates, rows)
        return logs

    @torch.inference_mode()
    def context_weights(self, candidates: Candidates, row: int) -> Floats | None:
        """ICDM's weight on each word of the sentence, and on its end: the mean of Eq. 4."""
        _, attention = self.network(self._queries(candidates, np.array([row])))
        if attention is None:
            return None
        means: Floats = attention.mean(dim=0).cpu().numpy()
        if not self.network.shape.is_exact:
            return means
        places = candidates.matches.places()[candidates.match_rows[row]]
        weights = np.zeros(len(candidates.source) + 1, dtype=np.float32)
        weights[np.delete(np.arange(len(weights)), places[places >= 0])] = means
        return weights

    def _log_familiar_shares(self, candidates: Candidates, rows: Rows) -> Floats:
        """A network shares out only what the table gives to the familiar targets of a phrase."""
        rivals, owners = self.familiar.rivals(candidates.table, candidates.rules[rows])
        shares = np.bincount(owners, np.exp(candidates.table.translation_scores[rivals, DIRECT]))
        return np.log(shares).astype(np.float32)

    def _queries(self, candidates: Candidates, rows: Rows) -> Queries:
        matches, match_rows = np.unique(candidates.match_rows[rows], return_inverse=True)
        return QueryMaker(candidates.table, self.familiar, self.network.shape)(
            Sentences.of([candidates.source]),
            candidates.matches.select(matches),
            match_rows,
            candidates.rules[rows],
            self.network.device,
        )
