import pytest
import torch
from tiny_networks import batch_of, tiny_network


@pytest.mark.parametrize(("kind", "sees_it"), [("rnnsearch", True), ("groundhog", False)])
def test_only_feedback_attention_sees_the_last_word(kind, sees_it):
    steps = tiny_network(kind).backbone.force(batch_of([[3, 4, 5]] * 2, [[6, 7], [8, 7]]))
    attention = steps.attention.view(2, 3, -1)
    assert torch.allclose(attention[0, 1], attention[1, 1]) != sees_it
    assert not torch.allclose(attention[0, 2], attention[1, 2])
