"""Batched beam search with length normalisation, for any network."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import Floats, Ids
from jethro.corpus.hypothesis import Hypothesis
from jethro.neural.batches import Reading, Rows, pad, split_by_size
from jethro.neural.cores import infer_each
from jethro.neural.interface import Decoding, Network
from jethro.neural.looping import LoopGuard
from jethro.neural.owing import OwingDecoding
from jethro.neural.prompting import Prompt, PromptedDecoding
from jethro.neural.settings import NO_SWITCHES, BeamSettings, Switches
from jethro.text.vocabulary import BOS, EOS

# Source units times beam size in one batch. Larger batches fall out of the processor's cache.
_BATCH_SIZE = 6_000
NO_MASKS: Ids = np.zeros(0, dtype=np.int32)


def beam_search(
    network: Network,
    reading: Reading,
    settings: BeamSettings,
    *,
    masks: Ids = NO_MASKS,
    switches: Switches = NO_SWITCHES,
    prompt: Prompt | None = None,
) -> list[list[Hypothesis]]:
    """The finished hypotheses of each sentence, in units, best first. No sentence may be empty.

    A source word whose copy id is among `masks` is copied exactly once. A `prompt` is for a single
    sentence, which may then have no hypothesis.
    """
    network.eval()

    def search(rows: Rows) -> dict[int, list[Hypothesis]]:
        batch = reading.select(rows)
        max_lengths = settings.max_length_ratio * batch.units.lengths + 10
        max_lengths += len(prompt.units) + len(prompt.letters) if prompt else 0
        decoding = network.begin(batch, switches)
        if len(masks):
            max_lengths = np.maximum(max_lengths, batch.words.lengths)
            decoding = OwingDecoding(decoding, pad(batch.copy_ids), masks, max_lengths)
        if prompt:
            decoding = PromptedDecoding(decoding, prompt)
        guard = LoopGuard(batch.units, network.backbone.target_size)
        found = _search(decoding, guard, max_lengths, settings.size)
        return dict(zip(rows.tolist(), found, strict=True))

    # The longest go first, so that the cores finish together.
    lengths = reading.units.lengths
    batches = split_by_size((-lengths).argsort(), (lengths + 3) * settings.size, _BATCH_SIZE)
    results: dict[int, list[Hypothesis]] = {}
    for found in infer_each(search, batches, network.device):
        results |= found
    return [rank(results[row], settings.exponent) for row in range(len(lengths))]


def rank(hypotheses: list[Hypothesis], length_exponent: float) -> list[Hypothesis]:
    """Rescore and sort hypotheses that come scored by their mean log probability."""
    rescored = (
        replace(each, score=each.score * (len(each.words) + 1) ** (1 - length_exponent))
        for each in hypotheses
    )
    return sorted(rescored, key=lambda hypothesis: -hypothesis.score)


def _search(
    decoding: Decoding, guard: LoopGuard, max_lengths: NDArray[np.floating], beam_size: int
) -> list[list[Hypothesis]]:
    """The hypotheses that end, scored by their mean log probability."""
    finished: list[list[Hypothesis]] = [[] for _ in max_lengths]
    counts, best = np.zeros(len(finished), dtype=np.int64), np.full(len(finished), -np.inf)
    active = np.arange(len(finished))
    scores = np.zeros((len(active), 1), dtype=np.float32)  # [active, beam]
    trails = np.zeros((len(active), 0, 3), dtype=np.int32)  # [rows, steps, fields of Written]

    while True:
        length = trails.shape[1] + 1
        logs: Floats = decoding.predict().cpu().numpy()
        ended = scores + logs[:, EOS].reshape(scores.shape)
        logs[:, [BOS, EOS]] = -np.inf
        guard.forbid(logs)
        scores, parents, words = _extend(logs, scores, beam_size)

        # An ending counts if it would have had a place in the beam, but never on an empty line.
        at_limit = length > max_lengths[active]
        ends = ((ended >= scores[:, -1:]) | at_limit[:, None]) & (ended > -np.inf) & (length > 1)
        means = np.where(ends, ended / length, -np.inf)
        for row in np.flatnonzero(ends).tolist():
            hypothesis = _hypothesis(trails[row], means.item(row))
            finished[active[row // ends.shape[1]]].append(hypothesis)
        counts[active] += ends.sum(axis=1)
        best[active] = np.maximum(best[active], means.max(axis=1))

        settled = (counts[active] >= beam_size) & (best[active] >= scores[:, 0] / length)
        kept = np.flatnonzero(~(at_limit | settled))
        if not len(kept):
            return finished

        rows, chosen = parents[kept].ravel(), words[kept].ravel()
        written = decoding.advance(kept, rows, chosen)
        guard.advance(rows, chosen, written.words)
        trails = np.concatenate([trails[rows], np.stack(written, axis=1)[:, None]], axis=1)
        active, scores = active[kept], scores[kept]


def _extend(logs: Floats, scores: Floats, beam_size: int) -> tuple[Floats, Rows, Ids]:
    """The scores, parent rows and words of the next beam: [sentences, beam]. It spoils `logs`.

    Only a row that wins a place is searched again, which is far quicker than a general top-k.
    """
    sentences, width = scores.shape
    first_rows, so_far = np.arange(sentences) * width, scores.ravel()
    offers = logs.argmax(axis=1)
    totals = so_far + logs[np.arange(len(logs)), offers]
    places = []
    for _ in range(min(beam_size, width * logs.shape[1])):
        rows = first_rows + totals.reshape(sentences, width).argmax(axis=1)
        places.append((totals[rows], rows, offers[rows].astype(np.int32)))
        logs[rows, offers[rows]] = -np.inf
        offers[rows] = logs[rows].argmax(axis=1)
        totals[rows] = so_far[rows] + logs[rows, offers[rows]]
    best, parents, words = (np.stack(part, axis=1) for part in zip(*places, strict=True))
    return best, parents, words


def _hypothesis(trail: NDArray[np.int32], score: float) -> Hypothesis:
    words, positions, copied = trail.T.tolist()
    return Hypothesis(
        words=tuple(words),
        score=score,
        links=tuple(zip(positions, range(len(words)), strict=True)),
        copies={target: source for target, source in enumerate(positions) if copied[target]},
    )
