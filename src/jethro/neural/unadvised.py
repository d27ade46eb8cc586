"""A backbone on its own. For an unknown word it copies the source word that it attends to."""

import numpy as np
import torch
from torch import Tensor

from jethro.arrays import Floats, Ids
from jethro.neural.batches import Batch, Padded, Reading, Rows, pad
from jethro.neural.guidance import guidance_penalty
from jethro.neural.interface import Backbone, Network, Steps, Written
from jethro.neural.settings import Switches
from jethro.neural.softmax import WordScores
from jethro.text.vocabulary import EOS, UNK


class UnadvisedNetwork(Network):
    def score(self, batch: Batch) -> WordScores:
        steps = self.backbone.force(batch)
        scores = self.backbone.score_words(steps, batch)
        return scores._replace(penalty=guidance_penalty(steps.attention, batch.pairs))

    def begin(self, reading: Reading, switches: Switches) -> "CopyingDecoding":
        return CopyingDecoding(self.backbone, reading, keep_unknown=switches.keep_unknown)


class CopyingDecoding:
    # The backbone's view at the step last predicted, by the rows of that step.
    steps: Steps

    def __init__(self, backbone: Backbone, reading: Reading, *, keep_unknown: bool) -> None:
        self._backbone = backbone
        self._device = next(backbone.parameters()).device
        self._stepper = backbone.start(Padded.of(reading.units, self._device))
        self._keep_unknown = keep_unknown
        # These three follow the rows: [rows, source words].
        self.copy_ids = pad(reading.copy_ids)
        self.sources = pad(reading.words)
        self.attention: Floats = np.zeros(self.sources.shape, dtype=np.float32)

    def predict(self) -> Tensor:
        self.steps = self._stepper.step()
        self.attention = self.steps.attention.cpu().numpy()
        return self.log_probabilities()

    def log_probabilities(self) -> Tensor:
        """At the step last predicted."""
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
