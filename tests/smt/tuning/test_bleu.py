import numpy as np
import pytest
from sacrebleu.metrics import BLEU

from jethro.corpus.encoded import Sentences
from jethro.corpus.hypothesis import Hypothesis
from jethro.smt.tuning.bleu import bleu_statistics, corpus_bleu
from jethro.smt.tuning.candidates import Candidates
from jethro.text.vocabulary import UNK


def spelled(sentences, unknown):
    return [" ".join(unknown if word == UNK else str(word) for word in row) for row in sentences]


@pytest.mark.parametrize("longest", [3, 9, 14, 25])
def test_equals_sacrebleu(longest):
    random = np.random.default_rng(longest)
    outputs, references = (
        [random.choice([UNK, 3, 4, 5], random.integers(limit + 1)).tolist() for _ in range(200)]
        for limit in (longest, 14)
    )
    lists = [[Hypothesis(tuple(words), 0.0, ())] for words in outputs]
    statistics = bleu_statistics(
        Candidates.of_hypotheses(lists), Sentences.of(references), threads=2
    )

    expected = BLEU(tokenize="none", smooth_method="none").corpus_score(
        spelled(outputs, "this"), [spelled(references, "that")]
    )
    assert statistics.sum(0).tolist() == [*expected.counts, *expected.totals, expected.ref_len]
    assert corpus_bleu(statistics) == pytest.approx(expected.score)


def test_needs_a_list_for_each_reference():
    with pytest.raises(ValueError, match="0 k-best lists for 1 references"):
        bleu_statistics(Candidates.of_hypotheses([]), Sentences.of([[3]]), threads=1)
