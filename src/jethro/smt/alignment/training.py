"""Training the aligner: IBM 1 and then an HMM in each direction, made to agree.

A link is always judged by the counts without itself, as in collapsed variational Bayes (Asuncion
et al. 2009). So two rare words cannot vouch for each other, and their stems and spelling decide.
"""

import numpy as np

from jethro import _native
from jethro.smt.alignment.aligner import Aligner, Counts, Evidence
from jethro.smt.alignment.bitext import AnyBitext, Bitext, Texts
from jethro.smt.alignment.links import Links
from jethro.smt.alignment.model import NO_JUMPS, Model, Weights, first_jumps, smooth_jumps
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
        estimator = _Estimator(bitext, settings, workers.threads)
        links, jumps = _ibm1_links(bitext, estimator, settings), first_jumps()
        for _ in range(settings.hmm_iterations):
            links, jump_counts = bitext.update_beliefs(estimator.model(links, jumps), _STEP)
            jumps = smooth_jumps(jump_counts)
        model = estimator.model(links, jumps)
        return estimator.aligner(links, jumps), bitext.links(model, settings)


def align_and_adapt(aligner: Aligner, texts: Texts, threads: int) -> Links:
    """Train on the texts from the aligner's counts, so that their new words explain each other."""
    bitext, settings, jumps = Bitext(*texts, threads), aligner.settings, aligner.counts.jumps
    estimator = _Estimator(bitext, settings, threads, prior=aligner.evidence(bitext))
    links = _ibm1_links(bitext, estimator, settings)
    for _ in range(settings.hmm_iterations):
        links, _ = bitext.update_beliefs(estimator.model(links, jumps), _STEP)
    return bitext.links(estimator.model(links, jumps), settings)


def _ibm1_links(bitext: AnyBitext, estimator: "_Estimator", settings: AlignmentSettings) -> Weights:
    links = np.zeros(len(bitext.source_words))
    for iteration in range(settings.ibm1_iterations):
        model = estimator.model(links, NO_JUMPS)
        links, _ = bitext.update_beliefs(model, _STEP if iteration else 1)
    return links


class _Estimator:
    """The M-step: from the links of each entry of a bitext to a model."""

    def __init__(
        self,
        bitext: AnyBitext,
        settings: AlignmentSettings,
        threads: int,
        prior: Evidence | None = None,
    ) -> None:
        self._bitext, self._settings, self._prior = bitext, settings, prior
        self._source = Wordlist(bitext.source.frequencies())
        self._target = Wordlist(bitext.target.frequencies())
        self._source_stems = self._source.stems_of(bitext.source.spellings)
        self._target_stems = self._target.stems_of(bitext.target.spellings)
        # The whole words of each entry, and at each level the number of its pair of stems.
        self._source_words = self._source_stems[WHOLE, bitext.source_words]
        self._target_words = self._target_stems[WHOLE, bitext.target_words]
        self._stem_pairs = [
            _native.number_pairs(source[bitext.source_words], target[bitext.target_words], threads)[
                0
            ]
            for source, target in zip(self._source_stems, self._target_stems, strict=True)
        ]

    def model(self, links: Weights, jumps: Weights) -> Model:
        linked = np.flatnonzero(links)
        counts = links[linked]
        totals = (
            np.bincount(pairs[linked], counts, minlength=pairs.max(initial=0) + 1)
            for pairs in self._stem_pairs
        )
        source_links = self._source.sums_by_stem(self._source_words[linked], counts)
        target_links = self._target.sums_by_stem(self._target_words[linked], counts)
        evidence = Evidence(
            [
                t.astype(np.float32)[pairs]
                for t, pairs in zip(totals, self._stem_pairs, strict=True)
            ],
            self._source.tallies(self._source_stems, source_links),
            self._target.tallies(self._target_stems, target_links),
        )
        evidence = evidence.plus(self._prior) if self._prior else evidence
        return evidence.model(self._bitext, jumps, self._settings)

    def aligner(self, links: Weights, jumps: Weights) -> Aligner:
        kept = links >= _MIN_LINKS
        words = self._source_words[kept], self._target_words[kept]
        counts = Counts(*words, links[kept].astype(np.float32), jumps)
        return Aligner(self._source, self._target, counts, self._settings)
