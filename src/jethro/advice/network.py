"""A backbone advised by SMT (Wang et al., "NMT with SMT Recommendations")."""

import numpy as np
import torch
from torch.nn import functional

from jethro.advice.advisor import Advisor
from jethro.advice.decoding import AdvisedDecoding
from jethro.advice.mixer import Mixer
from jethro.advice.recommender import Recommendations, follow_references
from jethro.advice.settings import AdviceSettings
from jethro.arrays import Flags
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.neural.batches import Batch, bucketed_batches, pad
from jethro.neural.interface import Backbone, Network, Steps, WordScores
from jethro.neural.layers import cap
from jethro.neural.unadvised import CopyingDecoding
from jethro.text.vocabulary import EOS


class AdvisedNetwork(Network):
    def __init__(self, backbone: Backbone, advisor: Advisor, settings: AdviceSettings) -> None:
        super().__init__()
        self.backbone, self.advisor, self.settings = backbone, advisor, settings
        self.mixer = Mixer(backbone.step_size, backbone.embedding_size, settings)

    def score(self, batch: Batch) -> WordScores:
        # Under teacher forcing the decoder does not depend on the advice, so it runs first.
        steps = self.backbone.force(batch)
        recommended = self._recommend(batch, steps, held_out=self.training)
        mask = batch.target.mask
        steps, words = steps.where(mask), cap(batch.target.ids[mask], self.backbone.target_size)
        own = self.backbone.score_words(steps, words)
        advice = self.mixer(self.backbone, steps, recommended)
        # This is the mixture's mean but for the few recommended words.
        mean = own.mean + functional.logsigmoid(-advice.gate_logit)
        return WordScores(advice.mix_at(own.reference, words), mean)

    def begin(
        self, sources: Sentences, copy_ids: Sentences, *, keep_unknown: bool
    ) -> AdvisedDecoding:
        return AdvisedDecoding(
            CopyingDecoding(self.backbone, sources, copy_ids, keep_unknown=keep_unknown),
            lambda steps, recommended: self.mixer(self.backbone, steps, recommended),
            self.advisor,
            self.settings,
        )

    @torch.inference_mode()
    def recall(self, corpus: ParallelCorpus, is_stop_word: Flags, *, held_out: bool) -> float:
        """The share of the references' content words that are recommended at their step."""
        self.eval()
        hits = total = 0
        for rows in bucketed_batches(corpus, np.random.default_rng(0), words=1000):
            batch = Batch.of(corpus.select(rows), self.device)
            recommended = self._recommend(batch, self.backbone.force(batch), held_out=held_out)
            words = batch.target.ids[batch.target.mask].cpu().numpy()
            found = (recommended.words == words[:, None]) & (recommended.positions >= 0)
            hits += int(found.any(axis=1).sum())
            total += int((~is_stop_word[words] & (words != EOS)).sum())
        return hits / max(total, 1)

    def _recommend(self, batch: Batch, steps: Steps, *, held_out: bool) -> Recommendations:
        """The recommendations for each target word and EOS of the batch."""
        advisor = self.advisor
        recommended = follow_references(
            [
                advisor.for_training_on(source) if held_out else advisor.recommender
                for source in batch.pairs.source
            ],
            pad(batch.pairs.source),
            pad(batch.pairs.target),
            steps.attention.detach().cpu().numpy(),
            self.settings.recommendations,
            torch.get_num_threads(),
        )
        return recommended.at(batch.target.mask.flatten().cpu().numpy())
