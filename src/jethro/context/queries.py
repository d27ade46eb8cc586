"""Rules in their sentences, laid out so that they share all the work that they can."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from jethro.arrays import Flags, Ids, offsets_of, pair_keys, rows_at, rows_of_values
from jethro.context.familiarity import Familiar
from jethro.context.prefixes import Integers, Prefixes
from jethro.context.settings import ContextShape
from jethro.corpus.encoded import Sentences
from jethro.neural.batches import Padded, pad
from jethro.smt.rules.sides import Sides
from jethro.smt.rules.table import DIRECT, RuleTable

# Words that are farther from the phrase than this are all equally far.
MAX_DISTANCE = 6
# A distance is to the left, within the phrase's gaps, or to the right. The end has its own.
_AT_END = 2 * MAX_DISTANCE + 1
DISTANCES = _AT_END + 1


@dataclass(frozen=True)
class Queries:
    """A match is a source phrase in a sentence."""

    contexts: Padded
    # Each distinct phrase, and the one of each match.
    phrases: Padded
    match_phrases: Tensor
    match_contexts: Tensor
    # [matches, positions of their context]
    visible: Tensor
    distances: Tensor
    prefixes: Prefixes


@dataclass(frozen=True)
class QueryMaker:
    table: RuleTable
    familiar: Familiar
    shape: ContextShape

    def __call__(
        self,
        sentences: Sentences,
        matches: Sides,
        match_rows: Integers,
        rules: Ids,
        device: torch.device,
    ) -> Queries:
        """Ask about familiar rules of matches that lie in `sentences.ids`.

        Every match has some. They are distinct, and sorted by their match and then by their id.
        """

        def tensor(array: Integers) -> Tensor:
            return torch.from_numpy(array).to(device, torch.long)

        contexts = _Contexts.of(sentences, matches)
        if self.shape.is_exact:
            contexts = contexts.without_phrases()
        examples = rules[np.searchsorted(match_rows, np.arange(len(matches)))]
        _, firsts, phrases = np.unique(
            self.table.nodes_of(examples), return_index=True, return_inverse=True
        )
        asked = np.ones(len(rules), dtype=bool)
        if with_rivals := self.shape.settings.table_prior:
            keys = pair_keys(match_rows, rules)
            rules, match_rows = self.familiar.rivals(self.table, examples)
            asked = np.isin(pair_keys(match_rows, rules), keys)
        priors = self.table.translation_scores[rules, DIRECT]
        return Queries(
            contexts=Padded.of(contexts.sentences, device),
            phrases=Padded.of(matches.select(firsts).symbols(sentences.ids), device),
            match_phrases=tensor(phrases),
            match_contexts=tensor(contexts.rows),
            visible=torch.from_numpy(contexts.visible).to(device),
            distances=tensor(contexts.distances),
            prefixes=Prefixes.of(
                self.table.targets(rules),
                match_rows,
                priors,
                asked,
                are_all=with_rivals,
                device=device,
            ),
        )


class _Contexts(NamedTuple):
    sentences: Sentences
    # For each match: its sentence, and for each position of that, with its end, these two.
    rows: Integers
    visible: Flags
    distances: Integers

    @classmethod
    def of(cls, sentences: Sentences, matches: Sides) -> "_Contexts":
        rows = rows_at(sentences.offsets, matches.starts)
        positions = np.arange(sentences.lengths.max() + 1)
        places = matches.moved(-sentences.offsets[rows]).places()
        owners = rows_of_values(places.lengths)
        in_phrase = np.zeros((len(matches), len(positions)), dtype=bool)
        in_phrase[owners[places.ids >= 0], places.ids[places.ids >= 0]] = True

        first = in_phrase.argmax(axis=1, keepdims=True)
        last = positions[-1] - in_phrase[:, ::-1].argmax(axis=1, keepdims=True)
        distances = (positions - positions.clip(first, last)).clip(-MAX_DISTANCE, MAX_DISTANCE)
        ends = sentences.lengths[rows, None]
        distances = np.where(positions == ends, _AT_END, distances + MAX_DISTANCE)
        return cls(sentences, rows, ~in_phrase & (positions <= ends), distances)

    def without_phrases(self) -> "_Contexts":
        """A sentence for each match, of only the words that it may see."""
        sizes = self.visible.sum(axis=1)
        words = pad(self.sentences)[self.rows][self.visible & (self.distances != _AT_END)]
        order = np.argsort(~self.visible, axis=1, kind="stable")[:, : sizes.max()]
        return _Contexts(
            Sentences(words, offsets_of(sizes - 1)),
            np.arange(len(self.rows)),
            np.take_along_axis(self.visible, order, axis=1),
            np.take_along_axis(self.distances, order, axis=1),
        )
