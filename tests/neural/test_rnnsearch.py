import pytest
import torch
from tiny_networks import CPU, tiny_network

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.neural.batches import Batch


@pytest.mark.parametrize(("kind", "sees_it"), [("rnnsearch", True), ("groundhog", False)])
def test_only_feedback_attention_sees_the_last_word(kind, sees_it):
    pairs = ParallelCorpus(Sentences.of([[3, 4, 5]] * 2), Sentences.of([[6, 7], [8, 7]]))
    attention = tiny_network(kind).backbone.force(Batch.of(pairs, CPU)).attention
    assert torch.allclose(attention[0, 1], attention[1, 1]) != sees_it
    assert not torch.allclose(attention[0, 2], attention[1, 2])
