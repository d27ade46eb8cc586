import pytest
import torch
from torch import nn

from jethro.neural.layers import Attention, Encoder, Memory
from jethro.neural.softmax import score_words


def test_the_encoder_equals_pytorchs_bidirectional_gru():
    torch.manual_seed(0)
    encoder, reference = Encoder(5, 4), nn.GRU(5, 4, bidirectional=True, batch_first=True)
    for gru, suffix in [(encoder.rightward, "l0"), (encoder.leftward, "l0_reverse")]:
        for layer, kind in [(gru.project, "ih"), (gru.recur, "hh")]:
            getattr(reference, f"weight_{kind}_{suffix}").data = layer.weight.data
            getattr(reference, f"bias_{kind}_{suffix}").data = layer.bias.data
    inputs, lengths = torch.randn(3, 6, 5), [6, 1, 4]

    padded = encoder(inputs, torch.arange(6) < torch.tensor(lengths)[:, None])

    for row, length in enumerate(lengths):
        torch.testing.assert_close(padded[row, :length], reference(inputs[row, :length])[0])


@pytest.mark.parametrize("scale", [1, 50])
def test_word_scores_and_their_gradients_equal_those_of_log_softmax(scale):
    torch.manual_seed(0)
    inputs = [scale * torch.randn(7, 4), torch.randn(9, 4), torch.randn(9)]
    hidden, weight, bias = (each.requires_grad_() for each in inputs)
    words, upstream = torch.tensor([3, 3, 8, 0, 2, 5, 3]), list(torch.randn(2, 7))
    log_probabilities = (hidden @ weight.T + bias).log_softmax(dim=1)
    expected = log_probabilities[range(7), words], log_probabilities.mean(dim=1)

    found = score_words(hidden, weight, bias, words)[:2]

    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(
        torch.autograd.grad(found, inputs, upstream),
        torch.autograd.grad(expected, inputs, upstream),
        atol=1e-4,
        rtol=1e-4,
    )


def test_attention_is_bahdanaus_equation():
    torch.manual_seed(0)
    attention, annotations, state = Attention(4), torch.randn(1, 3, 8), torch.randn(1, 4)
    keys = attention.key(annotations)
    context, weights = attention(state, Memory(annotations, keys, torch.ones(1, 3, dtype=bool)))
    expected = (torch.tanh(attention.query(state) + keys[0]) @ attention.energy).softmax(dim=0)
    torch.testing.assert_close(weights[0], expected)
    torch.testing.assert_close(context[0], expected @ annotations[0])
