"""How fast this machine trains."""

import time
from functools import cache, partial

import numpy as np
import torch

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.hardware import use_processor
from jethro.neural.batches import PairExamples, Pairs
from jethro.neural.ranks import ALONE, Ranks, current_ranks
from jethro.neural.settings import TrainerSettings, TransformerShape
from jethro.neural.transformer import Transformer
from jethro.neural.unadvised import UnadvisedNetwork
from jethro.neural.updating import Updater
from jethro.text.vocabulary import FIRST_WORD

_SHAPE = TransformerShape(4_000, 256, 3, 2, dropout=0.1, word_dropout=0.0)
_SENTENCES, _LENGTH, _UPDATES = 100, 14, 3


@cache
def measure_pace(device: str, threads: int, mixed_precision: bool) -> float:
    """Units of `TransformerShape.work` a second, by the best of a few updates on made-up text."""
    use_processor(threads)
    return _pace(device, mixed_precision, ALONE)


def measure_pace_of_ranks(device: str, mixed_precision: bool) -> float | None:
    """The same, for all ranks together. None if there are no others."""
    ranks = current_ranks()
    return ranks.call_on_all(partial(_pace, device, mixed_precision)) if ranks.size > 1 else None


def _pace(device: str, mixed_precision: bool, ranks: Ranks) -> float:
    text = Sentences.of(np.full((_SENTENCES, _LENGTH), FIRST_WORD))
    examples = PairExamples(Pairs.of_words(ParallelCorpus(text, text)))
    network = UnadvisedNetwork(Transformer(_SHAPE, np.ones(_SHAPE.target_size, dtype=bool)))
    updater = Updater(network.to(device), TrainerSettings(mixed_precision=mixed_precision), ranks)
    batches, paces = [np.arange(_SENTENCES)] * network.habits.batches_per_update, []
    with updater.side_by_side():
        for _ in range(_UPDATES):
            started = time.perf_counter()
            units = updater.update(examples, batches, rate=0.0, seed=0)
            if device == "cuda":  # Its work is only queued so far.
                torch.cuda.synchronize()
            paces.append(_SHAPE.work(units, units) / (time.perf_counter() - started))
    return max(paces)
