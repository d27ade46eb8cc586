"""A trained network at work: sentences of words in, and translations or their scores out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain

import numpy as np

from jethro.arrays import Flags, Floats, rows_of_values
from jethro.corpus.hypothesis import Hypothesis
from jethro.corpus.sources import Sources, Spelt
from jethro.corpus.typed import Typed
from jethro.neural.batches import Batch, Rows, split_by_size
from jethro.neural.beam_search import beam_search
from jethro.neural.cores import infer_each
from jethro.neural.interface import Network
from jethro.neural.prompting import Prompt
from jethro.neural.settings import NO_SWITCHES, BeamSettings, Switches
from jethro.neural.units import Units
from jethro.text.terms import folded
from jethro.text.vocabulary import FIRST_WORD, UNK

_UNITS_SCORED_AT_ONCE = 1_000


@dataclass(frozen=True)
class Writer:
    network: Network
    units: Units
    settings: BeamSettings

    def drafts(
        self, sources: Sources, switches: Switches = NO_SWITCHES, prompt: Prompt | None = None
    ) -> list[list[Hypothesis]]:
        """Each sentence's translations, best first, still in the network's units."""
        reading, masks = self.units.read(sources), self.units.masks
        return beam_search(
            self.network, reading, self.settings, masks=masks, switches=switches, prompt=prompt
        )

    def search(
        self, sources: Sources, switches: Switches = NO_SWITCHES, typed: Typed | None = None
    ) -> list[list[Hypothesis]]:
        """It starts as `typed` does, unless it writes backwards or that would be a loop."""
        prompt = self._prompt(typed) if typed and not self.units.is_mirrored else None
        lists = self.drafts(sources, switches, prompt)
        if prompt and not lists[0]:
            lists = self.drafts(sources, switches)
        return [
            [self.units.join(draft, copy_ids) for draft in drafts]
            for drafts, copy_ids in zip(lists, sources.copy_ids, strict=True)
        ]

    def ranked(self, sources: Sources, lists: list[list[Hypothesis]]) -> list[list[Hypothesis]]:
        """With the scores that a search would give them, best first."""
        spelt = self.spelt(sources, lists)
        scores = iter(self._unit_scores(sources.spelt, spelt))
        lists = [
            [
                replace(each, score=float(own.sum()) / len(own) ** self.settings.exponent)
                for each, own in zip(found, scores, strict=False)
            ]
            for found in lists
        ]
        return [sorted(found, key=lambda each: -each.score) for found in lists]

    def spelt(self, sources: Sources, lists: list[list[Hypothesis]]) -> list[Spelt]:
        vocabulary = self.units.numbering.target_vocabulary
        return [
            [each.spelt(vocabulary, copies) for each in found]
            for found, copies in zip(lists, sources.spelt_copies, strict=True)
        ]

    def log_probabilities(self, sources: Spelt, translations: Sequence[Spelt]) -> Floats:
        """Of all the translations of each source, end to end."""
        scores = self._unit_scores(sources, translations)
        return np.array([each.sum(dtype=np.float64) for each in scores], dtype=np.float32)

    def word_log_probabilities(self, sources: Spelt, translations: Sequence[Spelt]) -> list[Floats]:
        """The same, for each of their words."""
        direction, found = -1 if self.units.is_mirrored else 1, []
        scores = self._unit_scores(sources, translations)
        for words, own in zip(chain(*translations), scores, strict=True):
            sizes = np.array([len(self.units.split(word)) for word in words[::direction]], int)
            found.append(np.bincount(rows_of_values(sizes), own[:-1])[::direction].astype("f4"))
        return found

    def writable(self, word: str) -> tuple[int, ...]:
        """A word's units, or UNK if the network cannot write them all."""
        units = self.units.split(word)
        return units if max(units) < self.network.backbone.target_size else (UNK,)

    def _unit_scores(self, sources: Spelt, translations: Sequence[Spelt]) -> list[Floats]:
        """For each translation, the log probability of each unit and of its end."""
        network = self.network.eval()
        owners = rows_of_values(np.array([len(each) for each in translations]))
        pairs = self.units.pairs([sources[owner] for owner in owners], [*chain(*translations)])
        # A source's translations stay together, so that a network may encode it once.
        order = pairs.units.source.lengths.argsort(kind="stable")
        sizes, found = pairs.units.target.lengths + 1, dict[int, Floats]()

        def score(rows: Rows) -> None:
            scores = network.score(Batch.of(pairs.select(rows), network.device)).reference
            parts = np.split(scores.cpu().numpy(), sizes[rows].cumsum()[:-1])
            found.update(zip(rows.tolist(), parts, strict=True))

        infer_each(score, split_by_size(order, sizes, _UNITS_SCORED_AT_ONCE), network.device)
        return [found[row] for row in range(len(sizes))]

    def _prompt(self, typed: Typed) -> Prompt:
        words = [*map(self.writable, typed.words)]
        steps = [*accumulate(map(len, words), initial=0)]
        copies = {steps[at]: position for at, position in typed.copies.items()}
        return Prompt([*chain(*words)], copies, typed.partial, *self._alphabet)

    @cached_property
    def _alphabet(self) -> tuple[list[str], Flags]:
        units = range(FIRST_WORD, self.network.backbone.target_size)
        texts, ends = zip(*[("", True)] * FIRST_WORD, *map(self.units.spell, units), strict=True)
        return [*map(folded, texts)], np.array(ends)
