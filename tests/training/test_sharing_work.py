"""However the work is divided, and wherever it runs, the model is the same."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import cloudpickle
import pytest
from toy_language import quick, toy_pairs, write_corpus

import jethro
from jethro.cluster import Cluster, connect
from jethro.errors import ClusterError
from jethro.smt.rules import building

LOOPBACK = "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"
TINY_MEMORY = 0.001


class Short:
    name = "short"

    def score(self, candidates):
        return [len(each.target) < 2 for each in candidates]


class Dask:
    def __init__(self, folder, stack):
        self._folder, self._stack, self.workers = folder, stack, []
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        while not (file.exists() and file.read_text().endswith("}")):
            assert self.scheduler.poll() is None
            time.sleep(0.05)
        self.address = json.loads(file.read_text())["address"]

    def add_workers(self, count):
        options = "--no-nanny", "--nthreads", "1", "--local-directory", self._folder
        self.workers += [self._start("worker", self.address, *options) for _ in range(count)]
        with connect(self.address) as cluster:
            while len(cluster.threads_by_worker()) < len(self.workers):
                time.sleep(0.05)

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        process = self._stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        self._stack.callback(process.kill)
        return process


@pytest.fixture
def dask(tmp_path):
    with ExitStack() as stack:
        yield Dask(tmp_path, stack)


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    corpus = write_corpus(folder / "train", toy_pairs(400, names=0.15))

    def trained(name, **options):
        systems, config = ["phrase+short", "hiero"], quick(tuning={"max_rounds": 2})
        options |= {"source": "eo", "target": "en", "systems": systems, "config": config}
        return jethro.train(corpus, out=folder / name, features=[Short()], **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("jethro.smt.alignment.sharded.CELLS_A_SHARD", 3_000)
        yield trained


@pytest.fixture(scope="module")
def local(train):
    return train("local", threads=1)


def contents(model):
    """But for each stage's seal, which has its time."""
    files = (file for file in model.store.folder.rglob("*.*") if file.name != "stage.json")
    return {file.relative_to(model.folder): file.read_bytes() for file in files}


def test_a_tiny_memory_gives_the_same_model(train, local, monkeypatch):
    joined, join = [], building.join
    monkeypatch.setattr("jethro.corpus.spool.BATCH", 30)
    monkeypatch.setattr(building, "join", lambda *parts: joined.append(parts[0]) or join(*parts))
    assert contents(train("tiny", threads=3, memory=TINY_MEMORY)) == contents(local)
    assert min(map(len, joined)) > 5


def test_a_cluster_that_loses_workers_gives_the_same_model(train, local, dask, monkeypatch):
    cloudpickle.register_pickle_by_value(sys.modules[__name__])  # As for a user's own script.
    dask.add_workers(3)
    sent, submitting = [], Cluster.submitting
    killed_at = {("_Inference.update", 9), ("RuleCounter", 4)}

    @contextmanager
    def watched(cluster, work):
        work_itself = getattr(work, "func", work)
        name = getattr(work_itself, "__qualname__", type(work_itself).__name__)

        def submit(shard):
            sent.append(name)
            if (name, sent.count(name)) in killed_at:
                dask.workers.pop().kill()
            return plain(shard)

        with submitting(cluster, work) as plain:
            yield submit

    monkeypatch.setattr(Cluster, "submitting", watched)
    monkeypatch.setattr("jethro.corpus.spool.BATCH", 100)
    assert contents(train("remote", cluster=dask.address, memory=TINY_MEMORY)) == contents(local)
    assert len(dask.workers) == 1
    assert {"tally_cases", "Cleaner", "Extractor", "Scorer", "DevSearch._k_best"} <= {*sent}


def test_a_cluster_translates_as_one_process_does(copy, dask, tmp_path):
    dask.add_workers(2)
    copy.learn("La zebro vidas la kato.", "The zebra sees the cat.")
    (terms := tmp_path / "terms.csv").write_text("hundo,hound\n")
    lines = ["La birdo sekvas la zebro.", "", *(source for source, _ in toy_pairs(1200, seed=5))]
    (text := tmp_path / "text").write_text("\n".join(lines))
    command = [sys.executable, "-m", "jethro", "translate", copy.folder, text, "--system", "phrase"]
    options = ["--glossary", terms, "--no-exact-matches"]
    here, there = (
        subprocess.check_output([*command, *options, *more], text=True)
        for more in ([], ["--cluster", dask.address])
    )
    assert there == here
    assert "zebra" in there
    assert "hound" in there


def test_faults_of_a_cluster_are_named(dask, tmp_path):
    dask.add_workers(1)
    with connect(dask.address) as cluster:
        with pytest.raises(ClusterError, match="shared file system"):
            cluster.check_shared(tmp_path / "elsewhere")
        with pytest.raises(ZeroDivisionError), cluster.submitting(lambda n: 1 / n) as submit:
            submit(0).result()
    with pytest.raises(jethro.SettingsError, match="No Dask scheduler"), connect(""):
        pass
