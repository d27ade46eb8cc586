"""Batched beam search with length normalisation, for any network."""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from jethro.arrays import Ids
from jethro.corpus.encoded import Sentences
from jethro.corpus.hypothesis import Hypothesis
from jethro.neural.batches import pad, split_by_size
from jethro.neural.interface import Decoding, Network
from jethro.neural.owing import OwingDecoding
from jethro.neural.settings import BeamSettings
from jethro.text.vocabulary import BOS, EOS

# Source words times beam size in one batch. Larger batches fall out of the processor's cache.
_BATCH_SIZE = 4_000
NO_MASKS: Ids = np.zeros(0, dtype=np.int32)


@torch.inference_mode()
def beam_search(
    network: Network,
    sources: Sentences,
    copy_ids: Sentences,
    settings: BeamSettings,
    *,
    masks: Ids = NO_MASKS,
    keep_unknown: bool = False,
) -> list[list[Hypothesis]]:
    """The finished hypotheses of each sentence, best first. No sentence may be empty.

    A source word whose copy id is among `masks` is copied exactly once.
    """
    network.eval()
    results: dict[int, list[Hypothesis]] = {}
    lengths = sources.lengths
    for rows in split_by_size(lengths.argsort(), (lengths + 3) * settings.size, _BATCH_SIZE):
        batch, copies = sources.select(rows), copy_ids.select(rows)
        max_lengths = settings.max_length_ratio * batch.lengths + 10
        decoding = network.begin(batch, copies, keep_unknown=keep_unknown)
        if len(masks):
            max_lengths = np.maximum(max_lengths, batch.lengths)
            decoding = OwingDecoding(decoding, pad(copies), masks, max_lengths)
        results.update(zip(rows.tolist(), _search(decoding, max_lengths, settings), strict=True))
    exponent = 1.0 if settings.length_exponent is None else settings.length_exponent
    return [rank(results[row], exponent) for row in range(len(sources))]


def rank(hypotheses: list[Hypothesis], length_exponent: float) -> list[Hypothesis]:
    """Rescore and sort hypotheses that come scored by their mean log probability."""
    rescored = (
        replace(each, score=each.score * (len(each.words) + 1) ** (1 - length_exponent))
        for each in hypotheses
    )
    return sorted(rescored, key=lambda hypothesis: -hypothesis.score)


def _search(
    decoding: Decoding, max_lengths: NDArray[np.floating], settings: BeamSettings
) -> list[list[Hypothesis]]:
    """The hypotheses that end, scored by their mean log probability."""
    finished: list[list[Hypothesis]] = [[] for _ in max_lengths]
    active = np.arange(len(max_lengths))
    scores = np.zeros((len(active), 1), dtype=np.float32)  # [active, beam]
    trails = np.zeros((len(active), 0, 3), dtype=np.int32)  # [rows, steps, fields of Written]

    while True:
        length = trails.shape[1] + 1
        width = scores.shape[1]
        ended, scores, parents, words = _extend(decoding.predict(), scores, settings.size)

        # An ending counts if it would have had a place in the beam, but never on an empty line.
        at_limit = length > max_lengths[active]
        ends = ((ended >= scores[:, -1:]) | at_limit[:, None]) & (ended > -np.inf) & (length > 1)
        for index, beam in zip(*ends.nonzero(), strict=True):
            score = float(ended[index, beam]) / length
            finished[active[index]].append(_hypothesis(trails[index * width + beam], score))

        settled = [
            len(finished[sentence]) >= settings.size
            and max(each.score for each in finished[sentence]) >= best / length
            for sentence, best in zip(active, scores[:, 0], strict=True)
        ]
        kept = np.flatnonzero(~(at_limit | settled))
        if not len(kept):
            return finished

        rows = (kept[:, None] * width + parents[kept]).ravel()
        written = decoding.advance(kept, rows, words[kept].ravel())
        trails = np.concatenate([trails[rows], np.stack(written, axis=1)[:, None]], axis=1)
        active, scores = active[kept], scores[kept]


def _extend(
    log_probabilities: torch.Tensor, scores: NDArray[np.float32], beam_size: int
) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.int64], NDArray[np.int32]]:
    """Each row's score if it ends here, then the scores, parents and words of the next beam."""
    totals = log_probabilities.view(*scores.shape, -1)
    totals += torch.from_numpy(scores).to(totals.device)[..., None]
    ended = totals[..., EOS].cpu().numpy().copy()
    totals[..., [BOS, EOS]] = -torch.inf
    flat = totals.flatten(1)
    best, choices = flat.topk(min(beam_size, flat.shape[1]))
    parents, words = np.divmod(choices.cpu().numpy(), totals.shape[-1])
    return ended, best.cpu().numpy(), parents, words.astype(np.int32)


def _hypothesis(trail: NDArray[np.int32], score: float) -> Hypothesis:
    words, positions, copied = trail.T.tolist()
    return Hypothesis(
        words=tuple(words),
        score=score,
        links=tuple((source, target) for target, source in enumerate(positions)),
        copies={target: source for target, source in enumerate(positions) if copied[target]},
    )
