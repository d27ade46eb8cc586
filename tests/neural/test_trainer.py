from dataclasses import replace

import numpy as np
import pytest
import torch
from tiny_courses import tiny_course
from tiny_networks import CPU, KINDS, random_corpus, random_sentences, tiny_network

from jethro.corpus.encoded import ParallelCorpus
from jethro.errors import SettingsError
from jethro.neural.batches import Batch, MixedExamples, PairExamples, Pairs, bucketed_batches
from jethro.neural.schedule import Schedule
from jethro.neural.settings import TrainerSettings
from jethro.neural.trainer import Trainer, mean_loss
from jethro.neural.updating import Updater

SETTINGS = TrainerSettings(
    learning_rate=0.03, batch_sentences=8, max_epochs=6, mixed_precision=False
)
DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]


def copying_task(seed, count):
    sentences = random_sentences(np.random.default_rng(seed), count, longest=3)
    return Pairs.of_words(ParallelCorpus(sentences, sentences))


TRAIN, DEV = copying_task(0, 160), copying_task(1, 30)


def train(network, checkpoint, settings=SETTINGS, dev=DEV):
    examples = PairExamples.for_training(TRAIN, settings), PairExamples(dev)
    return Trainer(network, *examples, settings, seconds=1e6, seed=1).run(checkpoint)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", KINDS)
def test_every_network_learns_and_keeps_its_best_weights(kind, device, tmp_path):
    network = tiny_network(kind).to(device)
    before = mean_loss(network, PairExamples(DEV))
    schedule = train(network, tmp_path / "checkpoint")
    assert mean_loss(network, PairExamples(DEV)) == pytest.approx(schedule.best_loss)
    assert schedule.best_loss < 0.7 * before


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", KINDS)
def test_mixed_precision_has_nearly_the_same_gradient(kind, device):
    network = tiny_network(kind).to(device)
    batch = Batch.of(DEV, network.device)

    def gradient(mixed):
        with torch.autocast(device, torch.bfloat16, enabled=mixed):
            loss = sum(network.score(batch)).sum()
        parts = torch.autograd.grad(loss, [*network.parameters()], materialize_grads=True)
        return torch.cat([part.flatten() for part in parts])

    assert torch.cosine_similarity(gradient(True), gradient(False), dim=0) > 0.99


@pytest.mark.parametrize(
    ("kind", "optimizer"),
    [
        ("rnnsearch", "adadelta"),
        ("advised", "adam"),
        ("transformer", "adam"),  # with Muon, an average and two batches an update
        ("nnjm", "adam"),  # with PyTorch's own random numbers
    ],
)
def test_a_resumed_run_ends_with_the_same_weights(kind, optimizer, tmp_path, monkeypatch):
    """It is stopped in mid-epoch, among the early examples, two updates after a check."""
    monkeypatch.setattr("jethro.neural.trainer._MIN_UPDATES_PER_CHECK", 7)
    settings, rates = replace(SETTINGS, optimizer=optimizer), []

    def run(name, stop_after=None):
        def update_or_stop(updater, examples, batches, rate, seed):
            if len(rates) == stop_after:
                raise KeyboardInterrupt
            rates.append(rate)
            return update(updater, examples, batches, rate, seed)

        rates.clear()
        monkeypatch.setattr(Updater, "update", update_or_stop)
        network, examples = tiny_course(kind, sentences=30 if kind == "nnjm" else 12)
        early = None if kind == "nnjm" else replace(examples, sentences=5)
        options = {"seconds": 1e6, "seed": 1, "early": early, "updates": 26}
        schedule = Trainer(network, examples, examples, settings, **options).run(tmp_path / name)
        return network.state_dict(), [[*check] for check in schedule.checks], [*rates]

    update = Updater.update
    weights, checks, all_rates = run("unbroken")
    with pytest.raises(KeyboardInterrupt):
        run("stopped", stop_after=9)
    resumed_weights, resumed_checks, later_rates = run("stopped")

    assert (resumed_checks, later_rates) == (checks, all_rates[7:])
    torch.testing.assert_close(resumed_weights, weights, atol=0, rtol=0)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-100],
        lambda data: data.replace(b"max_updates", b"max_updatez"),
        lambda data: data.replace(b"best/", b"bext/", 1),
        lambda data: data[:-4] + bytes([data[-4] ^ 1]) + data[-3:],
        lambda data: data.replace(b'ends\\": 1.0', b'ends\\": 0.9'),
        lambda data: data.replace(b'"F32"', b'"I32"', 1),
        lambda data: data.replace(b"/exp_avg_sq", b"/exp_avg_sp", 1),
        lambda data: data.replace(b'"checksum"', b'"checksun"'),
    ],
    ids=["cut", "schedule", "name", "bit", "number", "type", "optimizer", "no checksum"],
)
def test_a_damaged_checkpoint_is_passed_over(damage, tmp_path, caplog):
    settings, path = replace(SETTINGS, max_epochs=1), tmp_path / "checkpoint"
    loss = train(tiny_network("rnnsearch"), path, settings).best_loss
    path.write_bytes(damage(path.read_bytes()))
    assert train(tiny_network("rnnsearch"), path, settings).best_loss == loss
    assert "is damaged" in caplog.text


def test_a_checkpoint_of_another_shape_is_passed_over(tmp_path):
    settings, path = replace(SETTINGS, max_epochs=1), tmp_path / "checkpoint"
    loss = train(tiny_network("rnnsearch"), tmp_path / "fresh", settings).best_loss
    train(tiny_network("transformer"), path, settings)
    assert train(tiny_network("rnnsearch"), path, settings).best_loss == loss


def test_a_checkpoint_that_a_killed_run_had_begun_is_removed(tmp_path):
    (tmp_path / ".checkpoint.1.partial").write_bytes(b"begun")
    train(tiny_network("rnnsearch"), tmp_path / "checkpoint", replace(SETTINGS, max_epochs=1))
    assert [path.name for path in tmp_path.iterdir()] == ["checkpoint"]


def test_batches_side_by_side_make_the_same_update(tmp_path):
    def weights(threads):
        torch.set_num_threads(threads)
        network, settings = (
            tiny_network("transformer"),
            replace(SETTINGS, max_epochs=1, muon_rate=0),
        )
        train(network, tmp_path / str(threads), settings)
        assert torch.get_num_threads() == threads
        return network.state_dict()

    torch.testing.assert_close(weights(2), weights(1), atol=1e-3, rtol=0)


def test_early_examples_are_taught_until_the_rate_falls(tmp_path, monkeypatch):
    network, swaps = tiny_network("rnnsearch"), []

    def score(batch, score=network.score):
        swaps.extend([batch.pairs.is_swapped] * network.training)
        return score(batch)

    monkeypatch.setattr(network, "score", score)
    plain = PairExamples.for_training(TRAIN, SETTINGS)
    early = MixedExamples([plain, replace(plain, pairs=replace(DEV, is_swapped=True))])
    trainer = Trainer(network, plain, PairExamples(DEV), SETTINGS, seconds=1e6, seed=1, early=early)
    trainer.run(tmp_path / "checkpoint")
    assert len(swaps) == 120
    assert sum(swaps[:48]) == 8  # two epochs of both
    assert not any(swaps[60:])


def test_training_stops_early_when_dev_stops_gaining(tmp_path):
    unrelated = Pairs.of_words(random_corpus(np.random.default_rng(5), 30))
    settings = replace(SETTINGS, max_epochs=100, patience=1)
    schedule = train(tiny_network("rnnsearch"), tmp_path / "checkpoint", settings, dev=unrelated)
    assert schedule.updates < schedule.max_updates / 4


@pytest.mark.parametrize(
    ("checks", "updates", "stalled"), [(3, 30, True), (4, 30, False), (3, 31, False)]
)
def test_a_stall_needs_both_enough_checks_and_enough_updates(checks, updates, stalled):
    losses = [(10, 3.0), (20, 2.0), (30, 2.1), (40, 2.2), (50, 2.1)]
    schedule = Schedule(seconds=100, max_updates=1000, updates=50, checks=losses)
    assert schedule.has_stalled(checks, updates) == stalled


def test_a_length_limit_that_leaves_nothing_is_refused():
    corpus = TRAIN.select(np.flatnonzero(TRAIN.units.source.lengths > 1))
    settings = replace(SETTINGS, max_length=1)
    with pytest.raises(SettingsError, match=r"trainer\.max_length"):
        PairExamples.for_training(corpus, settings)


def test_the_rate_reaches_zero_as_the_time_runs_out():
    def at(seconds):
        return Schedule(seconds=100, max_updates=10**6, elapsed=seconds, updates=10)

    assert [at(seconds).rate for seconds in (1.5, 20, 75, 100)] == pytest.approx([0.5, 1, 0.5, 0])
    assert at(75).seconds_left == pytest.approx(25)
    assert not at(99).finished
    assert at(100).finished


def test_an_epoch_holds_every_pair_once_with_little_padding():
    rng = np.random.default_rng(0)
    corpus = random_corpus(rng, 2000)
    batches = bucketed_batches(corpus, rng, words=100)
    masks = [Batch.of(Pairs.of_words(corpus.select(rows)), CPU).target.mask for rows in batches]
    assert sorted(np.concatenate(batches)) == list(range(2000))
    assert max(mask.sum() for mask in masks) <= 100 + 7
    assert sum(mask.sum() for mask in masks) > 0.95 * sum(mask.numel() for mask in masks)
