"""A backbone advised by SMT (Wang et al., "NMT with SMT Recommendations")."""

from copy import copy
from functools import partial
from typing import Self

import numpy as np
import torch
from torch.nn import functional

from jethro.advice.advisor import Advisor
from jethro.advice.decoding import AdvisedDecoding
from jethro.advice.frozen_mixer import FrozenMixer
from jethro.advice.mixer import Advice, Mixer
from jethro.advice.piece_decoding import PieceDecoding
from jethro.advice.recommender import Recommendations, follow_references
from jethro.advice.settings import AdviceSettings
from jethro.advice.spelling import Speller
from jethro.advice.switches import pseudo_recommendations, with_fixed_gate
from jethro.arrays import Flags, Floats, Ids
from jethro.corpus.encoded import Sentences
from jethro.neural.batches import Batch, Pairs, Reading, bucketed_batches, pad, unpadded
from jethro.neural.guidance import guidance_penalty
from jethro.neural.interface import Backbone, Decoding, Network, Steps
from jethro.neural.settings import Switches
from jethro.neural.softmax import WordScores, cap
from jethro.neural.unadvised import CopyingDecoding
from jethro.smt.rules.word_translations import WordTranslations
from jethro.text.vocabulary import EOS


class AdvisedNetwork(Network):
    def __init__(
        self,
        backbone: Backbone,
        advisor: Advisor,
        settings: AdviceSettings,
        speller: Speller | None = None,
    ) -> None:
        """A backbone that writes pieces needs a `speller`."""
        super().__init__(backbone)
        self.advisor, self.settings, self._speller = advisor, settings, speller
        self.mixer = Mixer(backbone.step_size, backbone.embedding_size, settings)
        self._frozen_mixer: FrozenMixer | None = None

    def freeze(self, *, int8: bool) -> None:
        self._frozen_mixer = FrozenMixer(self.mixer, self.backbone)
        super().freeze(int8=int8)

    def also_advised(self, words: Ids, taught: WordTranslations) -> Self:
        network = copy(self)
        network.advisor = self.advisor.extended(words, taught, self.settings.translations_per_word)
        return network

    def score(self, batch: Batch) -> WordScores:
        # Under teacher forcing the decoder does not depend on the advice, so it runs first.
        steps = self.backbone.force(batch)
        recommended = self._recommend(batch, steps, held_out=self.training)
        if self._speller:
            pieces = _end_to_end(batch.pairs.units.target)
            of_words = recommended.at(self._speller.starts(pieces).cumsum() - 1)
            recommended = self._speller.next_pieces(of_words, self._speller.begun_before(pieces))
        units = cap(batch.target.units, self.backbone.target_size)
        own = self.backbone.score_words(steps, batch)
        advice = self.mixer(self.backbone, steps, recommended)
        # This is the mixture's mean but for the few recommended words.
        mean = own.mean + functional.logsigmoid(-advice.gate_logit)
        penalty = guidance_penalty(steps.attention, batch.pairs)
        return WordScores(advice.mix_at(own.reference, units), mean, penalty)

    def begin(self, reading: Reading, switches: Switches) -> Decoding:
        mixer = self._frozen_mixer or partial(self.mixer, self.backbone)

        def weigh(steps: Steps, recommended: Recommendations) -> Advice:
            if switches.pseudo_advice:
                recommended = pseudo_recommendations(recommended, self.backbone.target_size)
            advice: Advice = mixer(steps, recommended)
            return advice if switches.gate is None else with_fixed_gate(advice, switches.gate)

        plain = CopyingDecoding(self.backbone, reading, keep_unknown=switches.keep_unknown)
        if self._speller:
            limit = self.settings.recommendations
            return PieceDecoding(plain, weigh, self.advisor.recommender, self._speller, limit)
        return AdvisedDecoding(plain, weigh, self.advisor, self.settings)

    @torch.inference_mode()
    def recall(self, pairs: Pairs, is_stop_word: Flags, *, held_out: bool) -> float:
        """The share of the references' content words that are recommended at their step."""
        self.eval()
        hits = total = 0
        for rows in bucketed_batches(pairs.units, np.random.default_rng(0), words=1000):
            batch = Batch.of(pairs.select(rows), self.device)
            recommended = self._recommend(batch, self.backbone.force(batch), held_out=held_out)
            words = _end_to_end(batch.pairs.words.target)
            found = (recommended.words == words[:, None]) & (recommended.positions >= 0)
            hits += int(found.any(axis=1).sum())
            total += int((~is_stop_word[words] & (words != EOS)).sum())
        return hits / max(total, 1)

    def _recommend(self, batch: Batch, steps: Steps, *, held_out: bool) -> Recommendations:
        """The recommendations for each target word and EOS of the batch."""
        advisor, words = self.advisor, batch.pairs.words
        # All that advice copies from a GPU: once a batch, however long its sentences are.
        attention: Floats = steps.attention.detach().cpu().numpy()
        if self._speller:  # A word's attention is that of its first piece.
            attention = attention[self._speller.starts(_end_to_end(batch.pairs.units.target))]
        mask = unpadded(words.target)
        padded = np.zeros((*mask.shape, attention.shape[1]), dtype=np.float32)
        padded[mask] = attention
        recommended = follow_references(
            [
                advisor.for_training_on(source) if held_out else advisor.recommender
                for source in words.source
            ],
            pad(words.source),
            pad(words.target),
            padded,
            self.settings.recommendations,
            torch.get_num_threads(),
        )
        return recommended if mask.all() else recommended.at(mask.ravel())


def _end_to_end(sentences: Sentences) -> Ids:
    """Each with its EOS."""
    return np.insert(sentences.ids, sentences.offsets[1:], EOS)
