"""Phrase pairs in their sentences, laid out so that they share all the work that they can."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from jethro.arrays import Flags, offsets_of, ranges
from jethro.corpus.encoded import Sentences
from jethro.neural.batches import Padded, pad
from jethro.smt.rules.sides import GAPS, Sides

# Words that are farther from the phrase than this are all equally far.
MAX_DISTANCE = 6
# A distance is to the left, within the phrase's gaps, or to the right. The end has its own.
_AT_END = 2 * MAX_DISTANCE + 1
DISTANCES = _AT_END + 1

Integers = NDArray[np.integer]


@dataclass(frozen=True)
class Queries:
    """A match is a source phrase in a sentence. A prefix is the start of one of its targets."""

    contexts: Padded
    phrases: Padded  # [matches, symbols]
    # [matches, positions of their context]
    visible: Tensor
    distances: Tensor
    match_contexts: Tensor

    # Prefixes are numbered shortest first, so the empty ones are numbered as the matches.
    # For each later length: the prefix that each extends, among the length before, and its word.
    extensions: list[tuple[Tensor, Tensor]]
    prefix_matches: Tensor
    # Each prefix's place among those of its context.
    prefix_slots: Tensor

    # A step predicts one symbol of one target, or its end.
    step_prefixes: Tensor
    step_words: Tensor
    step_targets: Tensor

    @classmethod
    def of(
        cls,
        sentences: Sentences,
        matches: Sides,
        match_rows: Integers,
        targets: Sentences,
        *,
        exact: bool,
        device: torch.device,
    ) -> Self:
        """Target `i` translates `matches[match_rows[i]]`, which lies in `sentences.ids`."""

        def tensor(array: Integers) -> Tensor:
            return torch.from_numpy(array).to(device, torch.long)

        contexts = _Contexts.of(sentences, matches)
        if exact:
            contexts = contexts.without_phrases()
        prefixes = _Prefixes.of(targets, match_rows, len(matches))
        return cls(
            contexts=Padded.of(contexts.sentences, device),
            phrases=Padded.of(matches.symbols(sentences.ids), device),
            visible=torch.from_numpy(contexts.visible).to(device),
            distances=tensor(contexts.distances),
            match_contexts=tensor(contexts.rows),
            extensions=[(tensor(parents), tensor(words)) for parents, words in prefixes.extensions],
            prefix_matches=tensor(prefixes.matches),
            prefix_slots=tensor(_places_among_equals(contexts.rows[prefixes.matches])),
            step_prefixes=tensor(prefixes.steps[0]),
            step_words=tensor(prefixes.steps[1]),
            step_targets=tensor(prefixes.steps[2]),
        )


class _Contexts(NamedTuple):
    sentences: Sentences
    # For each match: its sentence, and for each position of that, with its end, these two.
    rows: Integers
    visible: Flags
    distances: Integers

    @classmethod
    def of(cls, sentences: Sentences, matches: Sides) -> "_Contexts":
        rows = np.searchsorted(sentences.offsets, matches.starts, side="right") - 1
        positions = np.arange(sentences.lengths.max() + 1)
        places = matches.moved(-sentences.offsets[rows]).places()
        owners = np.repeat(np.arange(len(matches)), places.lengths)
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


class _Prefixes(NamedTuple):
    extensions: list[tuple[Integers, Integers]]
    matches: Integers
    steps: Integers  # [3, steps]: the prefix, the word and the target

    @classmethod
    def of(cls, targets: Sentences, match_rows: Integers, match_count: int) -> "_Prefixes":
        padded, lengths = pad(targets).astype(np.int64), targets.lengths
        live, prefixes = np.arange(len(targets)), match_rows.astype(np.int64)
        extensions, steps = [], []
        matches: list[Integers] = [np.arange(match_count)]
        for length in range(padded.shape[1]):
            words = padded[live, length]
            steps.append(np.stack([prefixes + sum(map(len, matches[:-1])), words, live]))
            goes_on = lengths[live] > length
            if not goes_on.any():
                break
            keys = prefixes[goes_on] << 32 | (words[goes_on] - min(GAPS))
            distinct, prefixes = np.unique(keys, return_inverse=True)
            extensions.append((distinct >> 32, (distinct & 0xFFFFFFFF) + min(GAPS)))
            matches.append(matches[-1][distinct >> 32])
            live = live[goes_on]
        return cls(extensions, np.concatenate(matches), np.concatenate(steps, axis=1))


def _places_among_equals(values: Integers) -> Integers:
    places = np.empty(len(values), dtype=np.int64)
    counts = np.bincount(values)
    places[np.argsort(values, kind="stable")] = ranges(np.zeros_like(counts), counts)[0]
    return places
