"""A context network as a feature of a statistical system (Wu et al., section 2.3)."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from jethro.arrays import Flags, Floats, offsets_of
from jethro.context.network import ContextNetwork
from jethro.context.queries import Queries
from jethro.corpus.encoded import Sentences
from jethro.neural.batches import split_by_size
from jethro.smt.stateless import Candidates

# Memory follows the number of candidates times the length of their sentence.
_CELLS_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False)
class Confidence:
    name: str
    network: ContextNetwork
    familiar: Flags

    def __post_init__(self) -> None:
        self.network.eval()

    @torch.inference_mode()
    def score(self, candidates: Candidates) -> Floats:
        """log Conf. A rule that the network never learnt has the table's log p(e|f) instead."""
        scores = candidates.log_probabilities()
        familiar = np.flatnonzero(self.familiar[candidates.rules])
        torch.set_num_threads(1)  # One sentence's matrices are too small to share out.
        for rows in split_by_size(
            familiar, np.full(len(candidates), len(candidates.source)), _CELLS_AT_ONCE
        ):
            queries = self._queries(candidates, rows)
            steps, _ = self.network(queries)
            totals = steps.new_zeros(len(rows)).index_add(0, queries.step_targets, steps)
            scores[rows] = totals.cpu().numpy()
        return scores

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

    def _queries(self, candidates: Candidates, rows: NDArray[np.intp]) -> Queries:
        matches, match_rows = np.unique(candidates.match_rows[rows], return_inverse=True)
        return Queries.of(
            Sentences(candidates.source, offsets_of([len(candidates.source)])),
            candidates.matches.select(matches),
            match_rows,
            candidates.table.targets(candidates.rules[rows]),
            exact=self.network.shape.is_exact,
            device=self.network.device,
        )
