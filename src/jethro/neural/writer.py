"""A trained network at work: sentences of words in, and translations or their scores out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jethro.arrays import Floats, rows_of_values
from jethro.corpus.hypothesis import Hypothesis
from jethro.corpus.sources import Sources, Spelt
from jethro.neural.batches import Batch, Rows, split_by_size
from jethro.neural.beam_search import beam_search
from jethro.neural.cores import infer_each
from jethro.neural.interface import Network
from jethro.neural.settings import NO_SWITCHES, BeamSettings, Switches
from jethro.neural.units import Units

_UNITS_SCORED_AT_ONCE = 1_000


@dataclass(frozen=True)
class Writer:
    network: Network
    units: Units
    settings: BeamSettings

    def drafts(self, sources: Sources, switches: Switches = NO_SWITCHES) -> list[list[Hypothesis]]:
        """Each sentence's translations, best first, still in the network's units."""
        reading, masks = self.units.read(sources), self.units.masks
        return beam_search(self.network, reading, self.settings, masks=masks, switches=switches)

    def search(self, sources: Sources, switches: Switches = NO_SWITCHES) -> list[list[Hypothesis]]:
        return [
            [self.units.join(draft, copy_ids) for draft in drafts]
            for drafts, copy_ids in zip(
                self.drafts(sources, switches), sources.copy_ids, strict=True
            )
        ]

    def log_probabilities(self, sources: Spelt, translations: Sequence[Spelt]) -> Floats:
        """Of all the translations of each source, end to end."""
        network = self.network.eval()
        owners = rows_of_values(np.array([len(each) for each in translations]))
        targets = [words for each in translations for words in each]
        pairs = self.units.pairs([sources[owner] for owner in owners], targets)
        # A source's translations stay together, so that a network may encode it once.
        order = pairs.units.source.lengths.argsort(kind="stable")
        sizes, totals = pairs.units.target.lengths + 1, np.zeros(len(targets), dtype=np.float32)

        def score(rows: Rows) -> None:
            scores = network.score(Batch.of(pairs.select(rows), network.device)).reference
            totals[rows] = np.bincount(rows_of_values(sizes[rows]), scores.cpu().numpy())

        infer_each(score, split_by_size(order, sizes, _UNITS_SCORED_AT_ONCE), network.device)
        return totals
