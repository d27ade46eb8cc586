"""Training the aligner: IBM 1 and then an HMM in each direction, made to agree.

A link is always judged by the counts without itself, as in collapsed variational Bayes (Asuncion
et al. 2009). So two rare words cannot vouch for each other, and their stems and spelling decide.
"""

from dataclasses import replace
from typing import Generic

import numpy as np

from jethro import _native
from jethro.arrays import Floats, Ids
from jethro.smt.alignment.aligner import Aligner, Counts, Evidence
from jethro.smt.alignment.bitext import AnyBitext, Bitext, M, Texts
from jethro.smt.alignment.links import Links
from jethro.smt.alignment.model import NO_JUMPS, Weights, first_jumps, smooth_jumps
from jethro.smt.alignment.settings import AlignmentSettings
from jethro.smt.alignment.sharded import ShardedBitext
from jethro.smt.alignment.wordlist import WHOLE, Wordlist
from jethro.workers import Workers

# All beliefs move at once, and with a full step they would swing to and fro.
_STEP = 0.7
# Fewer links than this between two words are not saved.
_MIN_LINKS = 0.01


def train_aligner(
    texts: Texts, settings: AlignmentSettings, workers: Workers
) -> tuple[Aligner, Links]:
    """The aligner, and the links of its own corpus."""
    with workers.spilling() as spill:
        bitext = ShardedBitext(*texts, workers, spill)
        estimator = _Estimator(bitext, settings, workers)
        links, jumps = estimator.ibm1_links(), first_jumps()
        for _ in range(settings.hmm_iterations):
            links, jump_counts = bitext.update_beliefs(estimator.model(links, jumps), _STEP)
            jumps = smooth_jumps(jump_counts)
        model = estimator.model(links, jumps)
        return estimator.aligner(links, jumps), bitext.links(model, settings)


def align_and_adapt(aligner: Aligner, texts: Texts, threads: int) -> Links:
    """Train on the texts from the aligner's counts, so that their new words explain each other."""
    bitext, settings, jumps = Bitext(*texts, threads), aligner.settings, aligner.counts.jumps
    estimator = _Estimator(bitext, settings, Workers(threads), prior=aligner.evidence(bitext))
    links = estimator.ibm1_links()
    for _ in range(settings.hmm_iterations):
        links, _ = bitext.update_beliefs(estimator.model(links, jumps), _STEP)
    return bitext.links(estimator.model(links, jumps), settings)


class _Estimator(Generic[M]):
    """The M-step: from the links of each entry of a bitext to a model."""

    def __init__(
        self,
        bitext: AnyBitext[M],
        settings: AlignmentSettings,
        workers: Workers,
        prior: Evidence | None = None,
    ) -> None:
        self._bitext, self._settings, self._workers, self._prior = bitext, settings, workers, prior
        self._source = Wordlist(bitext.source.frequencies())
        self._target = Wordlist(bitext.target.frequencies())
        self._source_stems = self._source.stems_of(bitext.source.spellings)
        self._target_stems = self._target.stems_of(bitext.target.spellings)
        # At each level, the number that an entry's pair of stems has within its band.
        self._stem_pairs = []
        for source, target in zip(self._source_stems, self._target_stems, strict=True):
            self._stem_pairs.append(numbers := workers.zeros(len(bitext.source_words), np.int32))
            for band in bitext.bands:
                stems = source[bitext.source_words[band]], target[bitext.target_words[band]]
                numbers[band], _ = _native.number_pairs(*stems, workers.threads)

    def ibm1_links(self) -> Weights:
        links = np.broadcast_to(0.0, len(self._bitext.source_words))
        for iteration in range(self._settings.ibm1_iterations):
            model = self.model(links, NO_JUMPS)
            links, _ = self._bitext.update_beliefs(model, _STEP if iteration else 1)
        return links

    def model(self, links: Weights, jumps: Weights) -> M:
        def by_stems(band: slice) -> list[Floats]:
            levels = (numbers[band].astype(np.intp) for numbers in self._stem_pairs)
            return [np.bincount(each, links[band]).astype(np.float32)[each] for each in levels]

        evidence = Evidence(
            by_stems,
            self._tallies(self._source, self._source_stems, self._bitext.source_words, links),
            self._tallies(self._target, self._target_stems, self._bitext.target_words, links),
        )
        evidence = evidence.plus(self._prior) if self._prior else evidence
        return evidence.model(self._bitext, jumps, self._settings)

    def aligner(self, links: Weights, jumps: Weights) -> Aligner:
        def counts(band: slice) -> Counts:
            kept = np.flatnonzero(links[band] >= _MIN_LINKS)
            return Counts(
                self._source_stems[WHOLE, self._bitext.source_words[band][kept]],
                self._target_stems[WHOLE, self._bitext.target_words[band][kept]],
                links[band][kept].astype(np.float32),
                jumps[:0],
            )

        joined = self._workers.joined(map(counts, self._bitext.bands))
        return Aligner(self._source, self._target, replace(joined, jumps=jumps), self._settings)

    def _tallies(self, wordlist: Wordlist, stems: Ids, words: Ids, links: Weights) -> Weights:
        of_words = np.zeros(stems.shape[1])
        for band in self._bitext.bands:
            np.add.at(of_words, words[band], links[band])
        return wordlist.tallies(stems, wordlist.sums_by_stem(stems[WHOLE], of_words))
