"""Word alignment: IBM 1 and then an HMM in each direction, trained to agree."""

import logging
from dataclasses import dataclass
from typing import Annotated

from annotated_types import Gt, Lt

from jethro.corpus.encoded import ParallelCorpus
from jethro.settings import Positive, PositiveFloat, Rate, Section
from jethro.smt.alignment.bitext import Bitext
from jethro.smt.alignment.links import Links
from jethro.smt.alignment.model import Model
from jethro.smt.alignment.symmetrization import Heuristic, symmetrize
from jethro.text.vocabulary import Vocabulary

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class AlignmentSettings(Section):
    heuristic: Heuristic = "grow-diag-final-and"
    ibm1_iterations: Positive = 5
    hmm_iterations: Positive = 3
    # The prior probability that a word translates nothing.
    null_probability: Annotated[float, Gt(0), Lt(1)] = 0.2
    # Imagined occurrences of every word, which keep rare words from collecting links.
    smoothing: PositiveFloat = 1.0
    # The posterior that a word's best link needs. Lower values leave fewer words unlinked,
    # but let untranslated words attach to rare ones.
    threshold: Rate = 0.3


def align(
    corpus: ParallelCorpus,
    source_vocabulary: Vocabulary,
    target_vocabulary: Vocabulary,
    settings: AlignmentSettings,
    threads: int,
) -> Links:
    """Link the words of every pair. The result is the same at any thread count."""
    bitext = Bitext(corpus)
    forward, backward = train(
        bitext, len(source_vocabulary), len(target_vocabulary), settings, threads
    )
    threshold = settings.threshold
    of_target = bitext.choices(forward, emits_target=True, threshold=threshold, threads=threads)
    of_source = bitext.choices(backward, emits_target=False, threshold=threshold, threads=threads)
    links = symmetrize(corpus, of_source, of_target, settings.heuristic)
    logger.info("Aligned %d pairs with %d links", len(corpus), len(links.pairs))
    return links


def train(
    bitext: Bitext, source_size: int, target_size: int, settings: AlignmentSettings, threads: int
) -> tuple[Model, Model]:
    """The forward and the backward HMM, for vocabularies of these sizes."""
    entries = len(bitext.source_words)
    forward = Model.uniform(entries, target_size, settings.null_probability)
    backward = Model.uniform(entries, source_size, settings.null_probability)
    for iteration in range(settings.ibm1_iterations + settings.hmm_iterations):
        if iteration == settings.ibm1_iterations:
            forward, backward = forward.as_hmm(), backward.as_hmm()
        forward_counts, backward_counts = bitext.expected_counts(forward, backward, threads)
        forward = forward.reestimated(forward_counts, bitext.source_words, settings.smoothing)
        backward = backward.reestimated(backward_counts, bitext.target_words, settings.smoothing)
    return forward, backward
