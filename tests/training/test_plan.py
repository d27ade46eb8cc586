import time

import pytest

from jethro.training.config import Config
from jethro.training.job import Job
from jethro.training.manifest import Manifest
from jethro.training.plan import plan_networks
from jethro.training.systems import with_foundations
from jethro.training.workspace import Workspace


def planned_seconds(folder, spent):
    job = Job(
        pairs=[],
        dev_pairs=None,
        links=None,
        mono=[],
        stop_words=None,
        source="eo",
        target="en",
        tokenized=False,
        systems=with_foundations(["groundhog", "rnnsearch"]),
        features={},
        config=Config(),
        replace=False,
        minutes=30,
        started=time.monotonic() - spent,
        seed=1,
        threads=1,
        device="cpu",
    )
    Manifest("eo", "en", tokenized=False).write(folder)
    return [plan.seconds for plan in plan_networks(job, Workspace(folder, job))]


def test_networks_share_what_is_left_and_a_resumed_run_keeps_the_plan(tmp_path):
    first = planned_seconds(tmp_path, spent=600)
    assert first == pytest.approx([570, 570], abs=15)
    assert planned_seconds(tmp_path, spent=0) == first


def test_networks_get_some_time_when_the_statistical_stages_overran(tmp_path):
    assert planned_seconds(tmp_path, spent=5000) == pytest.approx([76.5, 76.5])
