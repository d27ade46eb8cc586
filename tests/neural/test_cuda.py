"""Each test of `gpu` runs on a real one, or skips, and on a pretence that keeps CUDA's rules."""

from collections import Counter

import numpy as np
import pytest
import torch
from pretend_gpu import CUDA, PretendGpu
from tiny_courses import LEARNERS, tiny_course
from tiny_networks import CPU, KINDS, random_sentences, reading_of, tiny_network

from jethro.neural.batches import Batch
from jethro.neural.beam_search import beam_search
from jethro.neural.settings import BeamSettings, TrainerSettings
from jethro.neural.trainer import Trainer, mean_loss
from jethro.neural.unadvised import UnadvisedNetwork

pytestmark = pytest.mark.filterwarnings("ignore:PyTorch was compiled without cuDNN")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture
def pretence(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: True)
    monkeypatch.setattr(torch.cuda.amp.common, "amp_definitely_not_available", lambda: False)
    with PretendGpu() as pretence:
        yield pretence


@pytest.fixture(params=["pretended", pytest.param("real", marks=needs_gpu)])
def gpu(request):
    if request.param == "pretended":
        request.getfixturevalue("pretence")
    return CUDA


def test_the_pretence_refuses_what_cuda_refuses(pretence):
    on_gpu = torch.ones(2, 2).to(CUDA)
    with pytest.raises(TypeError, match="no array"):
        on_gpu.exp().detach().numpy()
    with pytest.raises(RuntimeError, match="both"):
        on_gpu + torch.arange(2)
    with torch.autocast("cuda", torch.bfloat16):
        assert (on_gpu @ on_gpu).dtype == torch.bfloat16
        assert (on_gpu @ on_gpu).softmax(dim=0).dtype == torch.float32


@pytest.mark.parametrize("kind", LEARNERS)
def test_a_network_trains_in_mixed_precision_as_it_does_on_the_cpu(kind, gpu, tmp_path):
    network, examples = tiny_course(kind)
    before, on_gpu, products = mean_loss(network, examples), tiny_course(kind)[0].to(gpu), set()
    for layer in on_gpu.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.register_forward_hook(lambda *call: products.add(call[2].dtype))

    def loss_after_training(network, is_mixed):
        settings = TrainerSettings(learning_rate=0.01, mixed_precision=is_mixed)
        trainer = Trainer(network, examples, examples, settings, seconds=1e6, seed=1, updates=4)
        return trainer.run(tmp_path / str(is_mixed)).best_loss

    gain = before - loss_after_training(network, is_mixed=False)
    assert before - loss_after_training(on_gpu, is_mixed=True) == pytest.approx(gain, rel=0.2)
    assert on_gpu.device.type == "cuda"
    is_short = torch.cuda.is_bf16_supported(including_emulation=False)
    assert (torch.bfloat16 in products) == (is_short and network.habits.gains_from_mixed_precision)


@pytest.mark.parametrize("kind", KINDS)
def test_a_gpu_translates_as_the_cpu_does(kind, gpu):
    network, sources = tiny_network(kind), random_sentences(np.random.default_rng(3), 3, longest=3)
    options = {"settings": BeamSettings(3), "masks": sources[0][:1]}
    on_cpu = beam_search(network, reading_of(sources), **options)
    on_gpu = beam_search(network.to(gpu), reading_of(sources), **options)
    assert [each[0].words for each in on_gpu] == [each[0].words for each in on_cpu]


def shortest_and_longest(pairs):
    order = pairs.units.target.lengths.argsort()
    return pairs.select(order[:4]), pairs.select(order[-4:])


@pytest.mark.parametrize("kind", ["advised", "advised as in the paper", "advised transformer"])
def test_advice_adds_one_wait_to_a_batch_however_many_steps_it_has(kind, pretence):
    advised, examples = tiny_course(kind)
    plain = UnadvisedNetwork(advised.to(CUDA).train().backbone)

    def waits(network, pairs):
        pretence.waits.clear()
        network.score(Batch.of(pairs, CUDA))
        return +pretence.waits

    short, long = shortest_and_longest(examples.pairs)
    assert Batch.of(long, CPU).target.ids.shape[1] > 2 * Batch.of(short, CPU).target.ids.shape[1]
    assert waits(advised, long) == waits(advised, short) == waits(plain, long) + Counter(cpu=1)
