"""However the work is divided, and wherever it runs, the model is the same."""

import json
import logging
import resource
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from importlib import import_module
from threading import Timer

import cloudpickle
import pytest
from toy_language import quick, toy_pairs, write_corpus

import jethro
from jethro.cluster import Cluster, connect
from jethro.errors import ClusterError
from jethro.smt.rules import building
from jethro.workers import open_workers

LOOPBACK = "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"
TINY_MEMORY = 0.001


class Short:
    name = "short"

    def score(self, candidates):
        return [len(each.target) < 2 for each in candidates]


class Reader:
    def __init__(self, file):
        self._file, self._text = file, None

    def __call__(self, _):
        self._text = self._text or self._file.read_text()
        return self._text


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

    (mono := folder / "mono").write_text("\n".join(each for _, each in toy_pairs(99, 7, names=0.3)))

    def trained(name, **options):
        systems, config = ["phrase+short", "hiero"], quick(tuning={"max_rounds": 2})
        options |= {"source": "eo", "target": "en", "systems": systems, "config": config}
        return jethro.train(corpus, out=folder / name, features=[Short()], mono=mono, **options)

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
    monkeypatch.setattr("jethro.corpus.spool._RUN_BATCH", 7)
    monkeypatch.setattr("jethro.corpus.spool._BATCHES_A_RUN", 5)
    monkeypatch.setattr("jethro.spilling._SENTENCES_A_SPAN", 50)
    monkeypatch.setattr("jethro.spilling.BLOCK", 200)
    monkeypatch.setattr("jethro.workers._ARRAYS", 1000)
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


def test_faults_of_a_cluster_are_named(dask, tmp_path, monkeypatch):
    dask.add_workers(1)
    with connect(dask.address) as cluster:
        with pytest.raises(ClusterError, match="shared file system"):
            cluster.check_shared(tmp_path / "elsewhere")
        with pytest.raises(ZeroDivisionError), cluster.submitting(lambda n: 1 / n) as submit:
            submit(0).result()
        (tmp_path / "only_here.py").write_text("def work(shard): pass")
        monkeypatch.syspath_prepend(tmp_path)
        with (
            pytest.raises(ClusterError, match="lacks some code: No module named 'only_here'"),
            cluster.submitting(import_module("only_here").work) as submit,
        ):
            submit(0).result()
    with monkeypatch.context() as patch:
        patch.setattr("jethro.cluster.Client", None)  # They never reach it.
        for address in "", "127.0.0.1", "tcp://127.0.0.1:port":
            with pytest.raises(jethro.SettingsError, match="No Dask scheduler"), connect(address):
                pass
    address = dask.address.replace("tcp", "tls")
    with pytest.raises(jethro.SettingsError, match="TLS"), connect(address):
        pass


def test_a_silent_worker_is_mentioned(dask, tmp_path, monkeypatch, caplog):
    def wake(_record):
        dask.workers[0].send_signal(signal.SIGCONT)
        return True

    dask.add_workers(1)
    caplog.set_level(logging.INFO, "jethro.cluster")
    with connect(dask.address) as cluster:
        monkeypatch.setattr("jethro.cluster._SECONDS_TO_ANSWER", 0.1)
        monkeypatch.setattr("jethro.cluster.log.filters", [wake])
        dask.workers[0].send_signal(signal.SIGSTOP)
        (rescue := Timer(60, wake, [None])).start()  # So that a failure is no hang.
        cluster.check_shared(tmp_path)
        rescue.cancel()
    assert "does not answer" in caplog.text


def test_a_worker_keeps_nothing_for_the_next_command(dask, tmp_path):
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    dask.add_workers(1)
    for text in "old", "new":
        (file := tmp_path / "text").write_text(text)
        with open_workers(1, address=dask.address) as workers:
            assert [*workers.map(Reader(file), [0])] == [text]


@pytest.mark.filterwarnings("error:Sending large graph")
def test_a_stage_uses_workers_that_join_and_stops_with_the_scheduler(dask, monkeypatch):
    monkeypatch.setattr("jethro.cluster._SECONDS_TO_CONNECT", 3)
    dask.add_workers(1)
    shards = iter(range(1000))
    with open_workers(1, address=dask.address) as workers:
        assert [*workers.map(len, [bytes(11_000_000)])] == [11_000_000]
        results = workers.map(abs, shards)
        assert next(results) == 0
        dask.add_workers(1)
        assert next(results) == 1
        assert next(shards) == 5
        dask.scheduler.kill()
        with pytest.raises(ClusterError, match="scheduler is gone"):
            list(results)


def test_a_full_disk_is_named(tmp_path):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    corpus = write_corpus(tmp_path / "train", toy_pairs(300))
    command = [sys.executable, "-B", "-m", "jethro", "align", corpus, "--from", "eo", "--to", "en"]
    ended = subprocess.run(command, capture_output=True, text=True, preexec_fn=fill_the_disk)
    assert ended.returncode == 1
    assert "Make room" in ended.stderr
