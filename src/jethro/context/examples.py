"""Instances in batches, for the trainer."""

import numpy as np
import torch

from jethro.arrays import gather_rows, offsets_of
from jethro.context.instances import Instances
from jethro.context.network import ContextShape
from jethro.context.queries import Queries
from jethro.corpus.encoded import Sentences
from jethro.neural.batches import Rows, batch_words, split_by_size
from jethro.neural.settings import TrainerSettings
from jethro.smt.rules.sides import Sides
from jethro.smt.rules.table import RuleTable

# A batch is sized by its source words, and each brings several target symbols.
_SOURCE_SHARE = 0.5


class InstanceExamples:
    """A batch holds whole sentences of like length, whose instances share their encoding."""

    def __init__(
        self,
        sources: Sentences,
        instances: Instances,
        table: RuleTable,
        shape: ContextShape,
        trainer: TrainerSettings,
    ) -> None:
        self._sources, self._instances, self._table = sources, instances, table
        self._shape, self._batch_sentences = shape, trainer.batch_sentences
        self._sides = Sides(instances.sources)
        self._rows = np.searchsorted(sources.offsets, self._sides.starts, side="right") - 1

    def __len__(self) -> int:
        return len(self._instances)

    def epoch(self, rng: np.random.Generator) -> list[Rows]:
        """Instances overlap heavily, so an epoch learns nearly as much from a sample of them."""
        wanted = max(round(self._shape.settings.instances_per_word * len(self._sources.ids)), 1)
        drawn = np.sort(rng.choice(len(self), min(wanted, len(self)), replace=False, shuffle=False))
        counts = np.bincount(self._rows[drawn], minlength=len(self._sources))
        lengths = self._sources.lengths
        order = np.argsort(lengths + 2 * rng.random(len(lengths)))
        order = order[counts[order] > 0]
        if self._batch_sentences:
            groups = split_by_size(order, np.ones_like(lengths), self._batch_sentences)
        else:
            groups = split_by_size(order, lengths, int(_SOURCE_SHARE * batch_words(self._sources)))
        offsets = offsets_of(counts)
        return [drawn[gather_rows(offsets, groups[i])[0]] for i in rng.permutation(len(groups))]

    def batch(self, rows: Rows, device: torch.device) -> Queries:
        numbers, sentence_rows = np.unique(self._rows[rows], return_inverse=True)
        sentences = self._sources.select(numbers)
        shifts = sentences.offsets[:-1] - self._sources.offsets[numbers]
        return Queries.of(
            sentences,
            self._sides.select(rows).moved(shifts[sentence_rows]),
            np.arange(len(rows)),
            self._table.targets(self._instances.rules[rows]),
            exact=self._shape.is_exact,
            device=device,
        )
