"""What reranking is tuned for: BLEU and chrF (Popović 2015) together.

BLEU alone gives no credit for a word with the wrong ending, and so prefers to leave it out.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import Floats, offsets_of
from jethro.corpus.encoded import Sentences
from jethro.corpus.sources import Spelt
from jethro.reranking.agreement import CHARACTER_ORDER, characters_of, expected_matches
from jethro.smt.tuning.bleu import STATISTICS, Statistics, bleu_statistics, corpus_bleu
from jethro.smt.tuning.candidates import Candidates
from jethro.smt.tuning.expected_bleu import bleu_slopes
from jethro.text.vocabulary import Vocabulary

# The objective is BLEU times chrF to this power. In proportion, chrF moves a third as much.
_CHRF_POWER = 3
_RECALL_WEIGHT = 4


def statistics_of(lists: Sequence[Spelt], references: Spelt) -> Statistics:
    """For each translation: BLEU's, then the matched, proposed and wanted character n-grams."""
    translations = list(chain.from_iterable(lists))
    vocabulary = Vocabulary(chain.from_iterable([*translations, *references]))
    words, wanted = (Sentences.spelt(each, vocabulary) for each in (translations, references))
    candidates = Candidates(words, np.zeros(0, np.float32), offsets_of([*map(len, lists)]))
    of_characters = np.concatenate([*map(_character_statistics, lists, references)])
    return np.hstack([bleu_statistics(candidates, wanted, threads=1), of_characters])


def bleu_of(statistics: Statistics) -> float:
    return corpus_bleu(statistics[:, :STATISTICS])


def objective(statistics: Statistics) -> float:
    return bleu_of(statistics) * chrf(statistics.sum(axis=0)[STATISTICS:]) ** _CHRF_POWER


def slopes(totals: Floats) -> Floats:
    """Of the objective's log, by each statistic."""
    counts = totals[STATISTICS:].astype(np.float64) + 1
    of_chrf = [np.log(chrf(counts + one) / chrf(counts)) for one in np.eye(len(counts))]
    parts = bleu_slopes(totals[:STATISTICS]), _CHRF_POWER * np.array(of_chrf)
    return np.concatenate(parts, dtype=np.float32)


def chrf(totals: NDArray[np.number]) -> float:
    """From 0 to 1."""
    matched, proposed, wanted = totals.reshape(3, CHARACTER_ORDER)
    precision, recall = ((matched / each.clip(min=1)).mean() for each in (proposed, wanted))
    mean = _RECALL_WEIGHT * precision + recall
    return float((1 + _RECALL_WEIGHT) * precision * recall / mean) if mean else 0.0


def _character_statistics(translations: Spelt, reference: Sequence[str]) -> Statistics:
    text = characters_of([*translations, reference])
    is_reference = np.eye(len(text), dtype=np.float32)[-1:]
    matched = expected_matches(text, is_reference, CHARACTER_ORDER)[:, 0].T
    counts = (text.lengths[:, None] - np.arange(CHARACTER_ORDER)).clip(min=0)
    columns = matched, counts, np.broadcast_to(counts[-1], counts.shape)
    return np.hstack(columns).astype(np.int32)[:-1]
