"""Advice during the search: coverage, and the replacement of UNK."""

from collections.abc import Callable

import numpy as np
from torch import Tensor

from jethro.advice.advisor import Advisor
from jethro.advice.mixer import Advice
from jethro.advice.recommender import Recommendations
from jethro.advice.settings import AdviceSettings
from jethro.arrays import Flags, Floats, Ids
from jethro.neural.batches import Rows
from jethro.neural.interface import Counsel, Steps, Written
from jethro.neural.unadvised import CopyingDecoding
from jethro.text.vocabulary import UNK

Weigh = Callable[[Steps, Recommendations], Advice]


def cover(covered: Flags, rows: Rows, recommended: Recommendations, words: Ids) -> None:
    """Each row's word covers the position of its best recommendation. UNK covers nothing."""
    matches = recommended.words == words[:, None]
    found = np.flatnonzero(matches.any(axis=1) & (words != UNK))
    covered[rows[found], recommended.positions[found, matches[found].argmax(axis=1)]] = True


def counsel_of(
    plain: CopyingDecoding, words: Ids, proposed: Recommendations, advice: Advice, covered: Flags
) -> Counsel:
    """Of the first row. `proposed` has the unit that each of the recommended `words` proposes."""
    slots = proposed.positions[0] >= 0
    return Counsel(
        gate=advice.gate_logit[0].sigmoid().item(),
        own_log_probabilities=plain.log_probabilities()[0].cpu().numpy(),
        covered=covered[0].copy(),
        words=words[0, slots],
        units=advice.words[0].cpu().numpy()[slots],
        positions=proposed.positions[0, slots],
        scores=proposed.scores[0, slots],
        probabilities=advice.log_probabilities[0].exp().cpu().numpy()[slots],
    )


class AdvisedDecoding:
    _recommended: Recommendations
    _advice: Advice

    def __init__(
        self,
        plain: CopyingDecoding,
        weigh: Weigh,
        advisor: Advisor,
        settings: AdviceSettings,
    ) -> None:
        self._plain, self._weigh, self._advisor, self._settings = plain, weigh, advisor, settings
        rows = len(plain.sources)
        self._covered = np.zeros(plain.sources.shape, dtype=bool)
        self._previous_attention = np.zeros((rows, 0), dtype=np.float32)
        # Each hypothesis as the network wrote it, and with UNK replaced.
        self._generated = self._replaced = np.zeros((rows, 0), dtype=np.int32)

    @property
    def attention(self) -> Floats:
        return self._plain.attention

    def predict(self) -> Tensor:
        log_nmt = self._plain.predict()
        self._recommended = self._advisor.recommender.recommend(
            self._plain.sources,
            self._covered,
            self._previous_attention,
            self._generated,
            self._settings.recommendations,
        )
        self._advice = self._weigh(self._plain.steps, self._recommended)
        return self._advice.mix(log_nmt)

    def counsel(self) -> Counsel:
        recommended = self._recommended
        return counsel_of(self._plain, recommended.words, recommended, self._advice, self._covered)

    def advance(self, sentences: Rows, parents: Rows, words: Ids) -> Written:
        written = self._plain.advance(sentences, parents, words)
        self._covered = self._covered[parents]
        self._previous_attention = self._previous_attention[parents]
        self._replaced = self._replaced[parents]

        cover(self._covered, np.arange(len(words)), self._recommended.at(parents), words)
        if written.copied.any():
            self._replace(np.flatnonzero(written.copied), written)

        self._generated = np.column_stack([self._generated[parents], words])
        self._replaced = np.column_stack([self._replaced, written.words])
        self._previous_attention = self._plain.attention
        return written

    def _replace(self, rows: Rows, written: Written) -> None:
        """Write each row's best recommendation in place of its copied source word."""
        sources = self._plain.sources[rows]
        recommended = self._advisor.replacer.recommend(
            sources,
            self._covered[rows],
            self._previous_attention[rows],
            self._replaced[rows],
            sources.shape[1] * self._settings.translations_per_word,
        )
        attention = np.take_along_axis(self._plain.attention[rows], recommended.positions, axis=1)
        bonus = self._settings.replacement_attention * np.log(attention + 1e-6)
        best = np.arange(len(rows)), (recommended.scores + bonus).argmax(axis=1)
        words, positions = recommended.words[best], recommended.positions[best]

        # An empty slot holds UNK too, and then the attended word stays copied.
        positions = np.where(positions >= 0, positions, written.source_positions[rows])
        written.words[rows] = np.where(words == UNK, self._plain.copy_ids[rows, positions], words)
        written.source_positions[rows] = positions
        written.copied[rows] = words == UNK
        self._covered[rows, positions] = True
