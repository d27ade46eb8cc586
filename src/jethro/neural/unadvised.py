"""A backbone on its own. For an unknown word it copies the source word that it attends to."""

import numpy as np
import torch
from torch import Tensor

from jethro.arrays import Floats, Ids
from jethro.corpus.encoded import Sentences
from jethro.neural.batches import Batch, Padded, Rows, pad
from jethro.neural.interface import Backbone, Network, Steps, WordScores, Written
from jethro.text.vocabulary import EOS, UNK


class UnadvisedNetwork(Network):
    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = backbone

    def score(self, batch: Batch) -> WordScores:
        mask = batch.target.mask
        steps = self.backbone.force(batch).where(mask)
        return self.backbone.score_words(steps, batch.target.ids[mask])

    def begin(
        self, sources: Sentences, copy_ids: Sentences, *, keep_unknown: bool
    ) -> "CopyingDecoding":
        return CopyingDecoding(self.backbone, sources, copy_ids, keep_unknown=keep_unknown)


class CopyingDecoding:
    # The backbone's view at the step last predicted, by the rows of that step.
    steps: Steps

    def __init__(
        self, backbone: Backbone, sources: Sentences, copy_ids: Sentences, *, keep_unknown: bool
    ) -> None:
        self._backbone = backbone
        self._device = next(backbone.parameters()).device
        self._stepper = backbone.start(Padded.of(sources, self._device))
        self._keep_unknown = keep_unknown
        # These three follow the rows: [rows, positions].
        self.copy_ids = pad(copy_ids)
        self.sources = pad(sources)
        self.attention: Floats = np.zeros(self.sources.shape, dtype=np.float32)

    def predict(self) -> Tensor:
        self.steps = self._stepper.step()
        self.attention = self.steps.attention.cpu().numpy()
        return self._backbone.log_probabilities(self.steps)

    def advance(self, sentences: Rows, parents: Rows, words: Ids) -> Written:
        self._stepper.advance(
            *(torch.from_numpy(a).to(self._device, torch.long) for a in (sentences, parents, words))
        )
        self.sources = self.sources[parents]
        self.attention = self.attention[parents]
        self.copy_ids = self.copy_ids[parents]

        attended = np.where(self.sources == EOS, -1, self.attention).argmax(axis=1)
        copied = (words == UNK) & (not self._keep_unknown)
        copies = self.copy_ids[np.arange(len(words)), attended]
        return Written(np.where(copied, copies, words), attended.astype(np.int32), copied)
