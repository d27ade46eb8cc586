import time
from dataclasses import replace

import numpy as np
import pytest

from jethro.corpus.spool import Spool, SpooledPairs
from jethro.neural import pace
from jethro.training.config import Config
from jethro.training.job import Job
from jethro.training.manifest import Manifest, SystemRecord
from jethro.training.plan import make_plan
from jethro.training.store import StageStore
from jethro.training.systems import with_foundations
from jethro.training.workspace import Workspace
from jethro.workers import Workers


@pytest.fixture
def plan(tmp_path, monkeypatch):
    def plan(spent, systems=("groundhog", "rnnsearch"), speed=1e15, minutes=30, is_default=False):
        monkeypatch.setattr(pace, "measure_pace", lambda *_: speed)
        job = Job(
            pairs=SpooledPairs([]),
            dev_pairs=None,
            links=None,
            mono=Spool(),
            stop_words=None,
            source="eo",
            target="en",
            tokenized=False,
            systems=with_foundations(systems),
            is_default=is_default,
            features={},
            config=Config(),
            replace=False,
            minutes=minutes,
            started=time.monotonic() - spent,
            seed=1,
            workers=Workers(),
            device="cpu",
        )
        Manifest("eo", "en", tokenized=False).write(tmp_path)
        workspace = Workspace(tmp_path, job.purpose)
        workspace.manifest.systems["phrase"] = SystemRecord("phrase", {"alignment": "a"}, {}, 9)
        return make_plan(job, workspace, np.full(600, 19), 300)

    return plan


def seconds(plan):
    return [network.seconds for network in plan.networks]


def test_networks_share_what_is_left_and_a_resumed_run_keeps_the_plan(plan):
    first = seconds(plan(spent=600))
    assert first == pytest.approx([595, 595], abs=3)
    assert seconds(plan(spent=0, speed=1e9)) == first


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:20],
        lambda _: "{}",
        lambda text: "rnnsearcx".join(text.rsplit("rnnsearch", 1)),
        lambda text: text.replace("8", "7", 1),
    ],
)
def test_a_damaged_plan_is_made_again(damage, plan, tmp_path):
    plan(spent=0)
    [record] = tmp_path.glob("unfinished/plan-*.json")
    record.write_text(damage(record.read_text()))
    assert seconds(plan(spent=5000)) == pytest.approx([85.5, 85.5])


def test_a_network_that_was_lost_since_the_plan_gets_its_share(plan, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(StageStore, "holds", lambda _, stage: stage.startswith("groundhog"))
        plan(spent=600)
    assert seconds(plan(spent=600)) == pytest.approx([595, 595], abs=3)


def test_networks_get_some_time_when_the_statistical_stages_overran(plan):
    late = plan(spent=5000)
    assert seconds(late) == pytest.approx([85.5, 85.5])
    assert not late.has_time


def test_a_default_run_that_had_no_time_plans_anew(plan):
    assert not plan(spent=5000, is_default=True).has_time
    assert plan(spent=0, is_default=True).has_time


def test_a_slow_machine_keeps_more_time_back_and_tunes_on_fewer_pairs(plan):
    quick, slow = plan(0, ["combined"], 1e11), plan(0, ["combined"], 5e9, minutes=30.001)
    assert quick.tuning_pairs == 600 > slow.tuning_pairs >= 50
    assert 1800 > sum(seconds(quick)) > 1700 > sum(seconds(slow)) > 900
    assert slow.has_time


def test_a_network_makes_up_for_a_late_start_with_up_to_half_of_its_time(plan):
    first, last = plan(spent=0).networks
    assert last.deadline - first.deadline == pytest.approx(last.seconds + 5, abs=0.1)
    for late, lost in [(-100, 0), (100, 100), (800, first.seconds / 2)]:
        delayed = replace(first, deadline=time.monotonic() + first.seconds - late)
        assert delayed.seconds_from_now() == pytest.approx(first.seconds - lost, abs=1)
