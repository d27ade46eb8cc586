import time
from dataclasses import replace
from functools import partial
from itertools import count, product
from types import SimpleNamespace

import pytest
import torch
from other_ranks import (
    check_every,
    die,
    fail_on_rank,
    follow,
    leading,
    other_ranks,
    run_out_of_memory,
)
from tiny_courses import tiny_course

from jethro.errors import InputError, RankError, SettingsError
from jethro.neural import team, trainer
from jethro.neural.checkpoint import read_checkpoint
from jethro.neural.ranks import ALONE, Ranks, current_ranks, using
from jethro.neural.settings import TrainerSettings
from jethro.neural.sharing import shares_of
from jethro.neural.trainer import Trainer

# Unlike Adam's, Adadelta's small steps follow the gradient's size, and so would show a wrong one.
SETTINGS = TrainerSettings(optimizer="adadelta", max_gradient_norm=1e6, mixed_precision=False)


@pytest.mark.parametrize(("sizes", "size"), [*product([[7], [1], [5, 9], [2, 1]], [2, 3, 4])])
def test_each_example_is_in_one_share(sizes, size):
    shares = [share for rank in range(size) for share in shares_of(sizes, Ranks(rank, size))]
    dealt = [(batch, row) for batch, part in shares for row in range(sizes[batch])[part]]
    assert dealt == [(batch, row) for batch, rows in enumerate(sizes) for row in range(rows)]


def test_two_ranks_take_a_whole_batch_each_of_an_update_of_two():
    assert [shares_of([5, 9], Ranks(rank, 2)) for rank in (0, 1)] == [
        [(0, slice(0, 5))],
        [(1, slice(0, 9))],
    ]


def train(network, examples, settings, checkpoint, seconds=1e6, updates=3):
    options = {"seconds": seconds, "seed": 1, "updates": updates}
    return Trainer(network, examples, examples, settings, **options).run(checkpoint)


@pytest.fixture(scope="class", params=[2, 3])
def ranks(request):
    with other_ranks(request.param) as outcome:
        with leading() as ranks:
            yield ranks
        assert [outcome() for _ in range(1, request.param)] == ["finished"] * (request.param - 1)


def assert_trains_as_one_rank(kind, folder, sentences=None, settings=SETTINGS):
    (alone, examples), (together, _) = (
        tiny_course(kind, sentences, is_steady=True) for _ in range(2)
    )
    with using(ALONE):
        expected = train(alone, examples, settings, folder / "alone")
    found = train(together, examples, settings, folder / "together")
    assert found.words == expected.words
    assert found.best_loss == pytest.approx(expected.best_loss, abs=1e-5)
    torch.testing.assert_close(together.state_dict(), alone.state_dict(), atol=1e-5, rtol=0)


class TestTogether:
    @pytest.mark.parametrize("kind", ["advised", "advised transformer", "nnjm", "icdm"])
    def test_ranks_end_with_the_loss_and_weights_of_one(self, kind, ranks, tmp_path):
        """The first two have dropout."""
        assert_trains_as_one_rank(kind, tmp_path)

    @pytest.mark.parametrize("kind", ["rnnsearch", "transformer"])
    def test_shares_may_differ_in_their_words(self, kind, ranks, tmp_path):
        """One batch holds all the pairs, shortest first, so the last rank has the most words."""
        assert_trains_as_one_rank(kind, tmp_path, sentences=60)

    @pytest.mark.parametrize("sentences", [1, 7])
    def test_a_batch_of_sentences_may_leave_a_rank_few_or_none(self, sentences, ranks, tmp_path):
        settings = replace(SETTINGS, batch_sentences=sentences)
        assert_trains_as_one_rank("groundhog", tmp_path, sentences, settings)

    def test_the_first_ranks_clock_decides_for_all(self, ranks, tmp_path, monkeypatch):
        """Only its clock runs fast. A rank that went by its own would be left in mid-update."""
        clock = SimpleNamespace(monotonic=count(step=1000).__next__)
        monkeypatch.setattr(trainer, "time", clock)
        course, settings = tiny_course("transformer"), TrainerSettings(mixed_precision=False)
        schedule = train(*course, settings, tmp_path / "checkpoint", seconds=7000, updates=1000)
        assert schedule.updates == 7
        assert ranks.call_on_all(partial(Ranks.totals, numbers=[1])) == [ranks.size]


def test_an_interrupted_run_resumes_on_as_many_ranks_or_on_fewer(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "_MIN_UPDATES_PER_CHECK", 4)

    def weights(name):
        current_ranks().call_on_all(partial(check_every, 4))
        network, examples = tiny_course("transformer")
        settings = TrainerSettings(mixed_precision=False)
        train(network, examples, settings, tmp_path / name, updates=8)
        return network.state_dict()

    def save_then_stop(*state, save=trainer.save_checkpoint):
        save(*state)
        raise KeyboardInterrupt

    with other_ranks(2) as outcome, monkeypatch.context() as patch:
        patch.setattr(trainer, "save_checkpoint", save_then_stop)
        with pytest.raises(KeyboardInterrupt), leading():
            weights("stopped")
        assert "KeyboardInterrupt" in outcome()
    assert read_checkpoint(tmp_path / "stopped").schedule.updates == 4
    (tmp_path / "copy").write_bytes((tmp_path / "stopped").read_bytes())

    with other_ranks(2, partial(follow, meetings=2)):
        with leading():
            unbroken = weights("unbroken")
        with leading():
            torch.testing.assert_close(weights("stopped"), unbroken, atol=0, rtol=0)
    torch.testing.assert_close(weights("copy"), unbroken, atol=1e-3, rtol=0)


def test_a_mistake_on_the_first_rank_ends_the_others_with_its_message():
    with other_ranks(2) as outcome:
        with pytest.raises(InputError), leading():
            raise InputError("train.zh is missing.")
        assert outcome().endswith("has stopped: train.zh is missing.")


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (run_out_of_memory, "Rank 2 on .* has stopped: MemoryError.*no room"),
        (die, r"Rank 0 cannot reach another rank \(\w[^/]*\)\. See"),
    ],
)
def test_a_failure_on_another_rank_ends_them_all(failure, message):
    with other_ranks(3) as outcome:
        with pytest.raises(RankError, match=message), leading() as ranks:
            ranks.call_on_all(partial(fail_on_rank, 2, failure))
        assert outcome() != "finished"


def test_ranks_wait_for_longer_than_their_patience_but_not_for_a_silent_rank(monkeypatch):
    with other_ranks(2, partial(follow, meetings=2), patience=3) as outcome:
        with leading() as ranks:
            time.sleep(4)
            assert ranks.call_on_all(partial(Ranks.totals, numbers=[1])) == [2]
        monkeypatch.setattr(team.Team, "_keep_waiting", lambda _: None)
        with leading():
            assert "Rank 1 cannot reach another rank" in outcome()


def test_more_ranks_than_gpus_are_refused(monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", "1")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    with pytest.raises(SettingsError, match="a GPU of its own, and PyTorch finds 1"):
        team._take_own_gpu()
