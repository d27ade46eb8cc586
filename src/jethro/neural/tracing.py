"""Walking a network through a translation again, to see what it saw at each word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from jethro.arrays import Floats
from jethro.corpus.sources import Sources
from jethro.neural.interface import Advised, Counsel
from jethro.neural.settings import NO_SWITCHES
from jethro.neural.writer import Writer


class Trace(NamedTuple):
    """Of one word. All but its probability is from the step of its first unit."""

    probability: float
    unit: int
    log_probabilities: Floats
    # On each source word, without the sentence's end.
    attention: Floats
    counsel: Counsel | None


@torch.inference_mode()
def trace(writer: Writer, source: Sources, words: Sequence[str]) -> list[Trace]:
    """`source` is one sentence. The result is in the order of `words`."""
    direction = -1 if writer.units.is_mirrored else 1
    decoding = writer.network.eval().begin(writer.units.read(source), NO_SWITCHES)
    row, traces = np.zeros(1, dtype=np.intp), []
    for word in words[::direction]:
        steps = []
        for unit in writer.writable(word):
            logs = decoding.predict()[0].cpu().numpy()
            attention = decoding.attention[0, : len(source.spelt[0])][::direction]
            counsel = decoding.counsel() if isinstance(decoding, Advised) else None
            steps.append(Trace(float(np.exp(logs[unit])), unit, logs, attention, counsel))
            decoding.advance(row, row, np.array([unit], dtype=np.int32))
        traces.append(steps[0]._replace(probability=float(np.prod([s.probability for s in steps]))))
    return traces[::direction]
