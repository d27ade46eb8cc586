"""A search of one sentence that has to start with some units, and then with some letters."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from jethro.arrays import Flags, Floats, Ids
from jethro.neural.batches import Rows
from jethro.neural.interface import Decoding, Written
from jethro.text.vocabulary import UNK

# What is typed is written, however unlikely it is.
_LEAST_LOG_PROBABILITY = -20.0


class Prompt(NamedTuple):
    units: Sequence[int]
    # From the step of each mask to the source position that it copies.
    copies: Mapping[int, int]
    letters: str
    # For each unit that the network can write: its folded text, and whether it ends a word.
    texts: Sequence[str]
    ends_word: Flags


class PromptedDecoding:
    def __init__(self, plain: Decoding, prompt: Prompt) -> None:
        self._plain, self._prompt, self._step = plain, prompt, 0
        # For each row, the letters that it has yet to write.
        self._owed = [prompt.letters]

    @property
    def attention(self) -> Floats:
        return self._plain.attention

    def predict(self) -> Tensor:
        logs = self._plain.predict()
        for row, letters in zip(logs, self._owed, strict=True):
            if allowed := self._allowed(letters, len(row)):
                kept = row[allowed].clamp(min=_LEAST_LOG_PROBABILITY)
                row.fill_(-torch.inf)[allowed] = kept
        return logs

    def advance(self, sentences: Rows, parents: Rows, words: Ids) -> Written:
        self._owed = [self._owed[parent] for parent in parents]
        if self._step >= len(self._prompt.units):
            texts = self._prompt.texts
            self._owed = [
                letters[len(texts[unit]) :] if unit < len(texts) and unit != UNK else ""
                for letters, unit in zip(self._owed, words.tolist(), strict=True)
            ]
        self._step += 1
        return self._plain.advance(sentences, parents, words)

    def _allowed(self, letters: str, columns: int) -> list[int]:
        """Nothing, if anything is."""
        prompt = self._prompt
        if self._step < len(prompt.units):
            # The columns after the units' are those of `OwingDecoding`.
            copy = len(prompt.texts) + prompt.copies.get(self._step, columns)
            return [copy if copy < columns else prompt.units[self._step]]
        if not letters:
            return []
        return [
            unit
            for unit, text in enumerate(prompt.texts)
            if text.startswith(letters)
            or (text and letters.startswith(text) and not prompt.ends_word[unit])
        ] or [UNK]
