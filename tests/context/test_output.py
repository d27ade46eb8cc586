import pytest
import torch

from jethro.context.output import SelfNormalizedOutput
from jethro.context.settings import FeatureNetworkSettings


def layer_of(shortlist):
    torch.manual_seed(0)
    return SelfNormalizedOutput(8, 200, FeatureNetworkSettings(shortlist=shortlist))


def test_a_shortlist_estimates_the_whole_denominator_without_bias():
    layer, hidden, words = layer_of(40), torch.randn(3, 8), torch.tensor([0, 150, 199])

    def denominators():
        return (layer(hidden, words) - layer.score(hidden, words).reference).exp()

    draws = torch.stack([denominators() for _ in range(300)])
    layer.eval()
    assert draws.std(dim=0).min() > 0.01
    assert draws.mean(dim=0).tolist() == pytest.approx(denominators().tolist(), rel=0.02)


def test_training_makes_a_logit_a_log_probability():
    layer, words = layer_of(1000), torch.arange(64) % 8
    hidden = torch.eye(8)[words]
    optimizer = torch.optim.Adam(layer.parameters(), lr=0.1)
    for _ in range(200):
        scores = layer.score(hidden, words)
        optimizer.zero_grad()
        (scores.penalty - scores.reference.sum()).backward()
        optimizer.step()
    assert scores.reference.mean() > -0.1
    assert (layer(hidden, words) - scores.reference).abs().mean() < 0.05
