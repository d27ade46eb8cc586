"""Instances in batches, for the trainer."""

import numpy as np
import torch

from jethro.arrays import Floats, gather_rows, offsets_of, rows_at
from jethro.context.instances import Instances
from jethro.context.queries import Queries, QueryMaker
from jethro.corpus.encoded import Sentences
from jethro.neural.batches import WHOLE, Rows, batch_words, split_by_size
from jethro.neural.settings import TrainerSettings
from jethro.smt.rules.sides import Sides
from jethro.smt.rules.table import RuleTable

# A batch is sized by its source words, and each brings several target symbols.
_SOURCE_SHARE = 0.5
# Context has most to say where a phrase has rival targets, so those are drawn more often.
_WORTH_WITHOUT_CHOICE = 0.02
_FEWEST_DRAWN = 100


class InstanceExamples:
    """A batch holds whole sentences of like length, whose instances share their encoding."""

    def __init__(
        self,
        sources: Sentences,
        instances: Instances,
        maker: QueryMaker,
        trainer: TrainerSettings,
    ) -> None:
        self._sources, self._instances, self._maker = sources, instances, maker
        settings, self._batch_sentences = maker.shape.settings, trainer.batch_sentences
        self._sides = Sides(instances.sources)
        self._rows = rows_at(sources.offsets, self._sides.starts)
        wanted = max(settings.instances_per_word * len(sources.ids), _FEWEST_DRAWN)
        worth = _ambiguity(instances, maker.table) + _WORTH_WITHOUT_CHOICE
        # A long phrase mostly repeats the choices of the short ones inside it.
        worth /= self._sides.sizes.astype(np.float32) ** 2
        self._chances = worth * wanted / max(worth.sum(), _WORTH_WITHOUT_CHOICE)

    def __len__(self) -> int:
        return len(self._instances)

    def epoch(self, rng: np.random.Generator) -> list[Rows]:
        """Instances overlap heavily, so an epoch learns nearly as much from a sample of them."""
        drawn = np.flatnonzero(rng.random(len(self), dtype=np.float32) < self._chances)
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

    def batch(self, rows: Rows, device: torch.device, part: slice = WHOLE) -> Queries:
        rows = rows[part]
        numbers, sentence_rows = np.unique(self._rows[rows], return_inverse=True)
        sentences = self._sources.select(numbers)
        shifts = sentences.offsets[:-1] - self._sources.offsets[numbers]
        return self._maker(
            sentences,
            self._sides.select(rows).moved(shifts[sentence_rows]),
            np.arange(len(rows)),
            self._instances.rules[rows],
            device,
        )


def _ambiguity(instances: Instances, table: RuleTable) -> Floats:
    """For each instance, how often its source phrase has another target than its likeliest."""
    rules, which, counts = np.unique(instances.rules, return_inverse=True, return_counts=True)
    _, firsts, phrases = np.unique(table.nodes_of(rules), return_index=True, return_inverse=True)
    shares = np.maximum.reduceat(counts, firsts) / np.add.reduceat(counts, firsts)
    return np.asarray(1 - shares[phrases][which], dtype=np.float32)
