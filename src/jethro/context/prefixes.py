"""The targets of some source phrases as a trie, so that those which start alike share steps."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from jethro.arrays import Flags, Floats
from jethro.corpus.encoded import Sentences
from jethro.neural.batches import pad
from jethro.smt.rules.sides import GAPS

Integers = NDArray[np.integer]


@dataclass(frozen=True)
class Prefixes:
    """Prefixes are numbered shortest first, so the empty ones are numbered as their phrases."""

    # For each later length: the prefix that each extends, among the length before, and its symbol.
    extensions: list[tuple[Tensor, Tensor]]
    # The phrase of each prefix.
    phrases: Tensor
    # A branch is a symbol that may follow a prefix, or the end. It has the log of the summed
    # probabilities of the targets that take it.
    branch_prefixes: Tensor
    branch_symbols: Tensor
    branch_priors: Tensor
    # Each step of each target that is asked about: its branch, and that target's place among them.
    step_branches: Tensor
    step_targets: Tensor

    @classmethod
    def of(
        cls,
        targets: Sentences,
        phrases: Integers,
        log_probabilities: Floats,
        asked: Flags,
        *,
        are_all: bool,
        device: torch.device,
    ) -> Self:
        """Every phrase has a target that is asked about. The others only offer branches.

        If these `are_all` the targets that a phrase can have, a target's steps end where it
        parts from the last of the others, since the rest is certain.
        """
        padded, lengths = pad(targets).astype(np.int64) - min(GAPS), targets.lengths
        masses, places = np.exp(log_probabilities, dtype=np.float64), np.cumsum(asked) - 1
        live, prefixes = np.arange(len(targets)), phrases.astype(np.int64)
        levels: list[Integers] = [np.arange(phrases.max() + 1)]
        branches: list[Integers] = []
        extensions, priors, steps = [], [], []
        for length in range(padded.shape[1]):
            keys, taken = np.unique(prefixes << 32 | padded[live, length], return_inverse=True)
            parents, symbols = keys >> 32, (keys & 0xFFFFFFFF) + min(GAPS)
            earlier = sum(each.shape[1] for each in branches)
            steps.append(np.stack([earlier + taken, places[live]])[:, asked[live]])
            branches.append(np.stack([sum(map(len, levels[:-1])) + parents, symbols]))
            priors.append(np.log(np.bincount(taken, masses[live])))

            is_followed = np.zeros(len(keys), dtype=bool)
            is_followed[taken[asked[live] & (lengths[live] > length)]] = True
            if are_all:
                is_followed &= np.bincount(taken) > 1
            if not is_followed.any():
                break
            extensions.append((parents[is_followed], symbols[is_followed]))
            levels.append(levels[-1][parents[is_followed]])
            goes_on = is_followed[taken]
            live, prefixes = live[goes_on], (np.cumsum(is_followed) - 1)[taken[goes_on]]

        def tensor(array: Integers) -> Tensor:
            return torch.from_numpy(array).to(device, torch.long)

        all_branches, all_steps = tensor(np.hstack(branches)), tensor(np.hstack(steps))
        return cls(
            extensions=[(tensor(parents), tensor(symbols)) for parents, symbols in extensions],
            phrases=tensor(np.concatenate(levels)),
            branch_prefixes=all_branches[0],
            branch_symbols=all_branches[1],
            branch_priors=torch.from_numpy(np.concatenate(priors)).to(device, torch.float32),
            step_branches=all_steps[0],
            step_targets=all_steps[1],
        )
