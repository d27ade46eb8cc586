import gc
import random
import subprocess
import sys
import time
from itertools import count
from operator import itemgetter

import numpy as np
import pytest

from jethro.arrays import map_array, save_array
from jethro.corpus.encoded import Sentences
from jethro.corpus.lines import EncodingError, read_lines
from jethro.corpus.spool import sorted_rows
from jethro.errors import SettingsError
from jethro.smt.alignment.links import Links
from jethro.spilling import writing_record
from jethro.training.store import StageStore, stage_name
from jethro.workers import Workers, open_workers


@pytest.mark.parametrize("threads", [1, 3])
def test_results_come_in_order_and_shards_are_not_drawn_far_ahead(threads):
    def slowly(number):
        time.sleep(random.Random(number).random() / 200)
        return -number

    shards = count()
    results = Workers(threads).map(slowly, shards)
    assert [next(results) for _ in range(20)] == [-number for number in range(20)]
    assert next(shards) <= 20 + 2 * threads


def test_the_shards_in_work_fit_the_memory_together():
    for threads, total in (1, 5e9), (8, 5e9), (8, 1e11):
        assert threads * total / Workers(threads, 0.5).shard_count(total) <= 0.5e9
    assert Workers(8).shard_count(1e6) == 1


@pytest.mark.parametrize("gigabytes", [1e-3, 1e-9, 1e-320])
def test_too_little_memory_does_not_make_endless_shards(gigabytes, caplog):
    assert Workers(8, gigabytes).shard_count(1e6) <= 10
    assert not caplog.text
    assert Workers(8, gigabytes).shard_count(1e12) == 2000
    assert "need 4 GB" in caplog.text


def test_a_fault_in_the_input_comes_after_the_results_before_it():
    results = Workers(3).map(abs, map(int, ["-1", "-2", "three"]))
    assert [next(results), next(results)] == [1, 2]
    with pytest.raises(ValueError, match="three"):
        next(results)


def test_what_is_left_of_spilling_is_no_part_of_a_stage(tmp_path):
    (built := tmp_path / "built").mkdir()
    with Workers().spilling_in(built).spilling() as spill:
        pass
    spill.mkdir()
    (spill / "late").touch()
    StageStore(tmp_path).add(name := stage_name("rules"), built, seconds=1)
    (tmp_path / "stages" / name / spill.name / "late").unlink()
    assert StageStore(tmp_path).holds(name)


@pytest.mark.parametrize("gigabytes", [0, -1, float("inf"), float("nan")])
def test_memory_must_be_a_size(gigabytes):
    with pytest.raises(SettingsError, match="gigabytes above 0"), open_workers(1, gigabytes):
        pass


def test_a_record_written_in_parts_is_the_one_that_numpy_saves(tmp_path):
    parts = [Sentences.of(rows) for rows in ([], [[3, 4], []], [], [[5]] * 1000)]
    Sentences.joined(parts).save(tmp_path / "whole")
    with writing_record(tmp_path / "parts") as writer:
        for part in parts:
            writer.add(ids=part.ids)
            writer.add_offsets("offsets", part.offsets)
    for file in (tmp_path / "whole").iterdir():
        assert (tmp_path / "parts" / file.name).read_bytes() == file.read_bytes()


def test_threads_can_map_arrays_while_the_collector_unmaps_others(tmp_path):
    def total(depth):
        if depth:
            return total(depth - 1)
        for _ in range(500):
            cycle = [map_array(tmp_path / "array.npy")]
            cycle.append(cycle)
        return cycle[0].sum()

    save_array(tmp_path / "array.npy", np.arange(4))
    thresholds = gc.get_threshold()
    gc.set_threshold(20)
    try:
        assert [*Workers(4).map(total, range(4))] == [6] * 4
    finally:
        gc.set_threshold(*thresholds)


def test_a_large_array_is_on_the_disk_and_leaves_no_file(tmp_path):
    array = Workers(gigabytes=1e-6, scratch=tmp_path).zeros(1000, np.int32)
    assert isinstance(array.base, np.memmap)
    assert array.tolist() == [0] * 1000
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize("gigabytes", [1e-9, 1e-6, 1])
def test_joined_records_are_the_same_wherever_they_lie(gigabytes, tmp_path):
    parts = [Links.of(rows) for rows in ([], [[(0, 1), (2, 3)], []], [], [[(5, 6)]] * 1000)]
    joined = Workers(gigabytes=gigabytes, scratch=tmp_path).joined(iter(parts))
    assert joined.digest() == Links.joined(parts).digest()
    assert joined.pairs.shape == (1002, 2)
    assert isinstance(joined.pairs.base, np.memmap) == (gigabytes < 1)
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize("count", [0, 1, 5, 6, 7, 12, 100])
def test_rows_that_are_sorted_in_runs_keep_the_order_of_equals(count, tmp_path, monkeypatch):
    monkeypatch.setattr("jethro.corpus.spool._RUN_BATCH", 2)
    monkeypatch.setattr("jethro.corpus.spool._BATCHES_A_RUN", 3)
    monkeypatch.setattr("jethro.corpus.spool._BYTES_IN_MEMORY", 50)
    rows = [(key, at) for at, key in enumerate(random.Random(count).choices("abc上", k=count))]
    first = itemgetter(0)
    assert [*sorted_rows(rows, first, tmp_path)] == sorted(rows, key=first)


FULL_SPOOL = """
import pathlib, resource
from jethro.corpus import spool
spool._BYTES_IN_MEMORY = 1
resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
try:
    spool.Spool(map(str, range(1000)), pathlib.Path(), batch=10)
except OSError:
    print("full")
"""


def test_a_spool_on_a_full_disk_fails_once(tmp_path):
    ended = subprocess.run([sys.executable, "-Bc", FULL_SPOOL], cwd=tmp_path, capture_output=True)
    assert (ended.stdout, ended.stderr) == (b"full\n", b"")


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_lines_do_not_depend_on_where_a_block_ends(encoding, tmp_path, monkeypatch):
    lines, path = ["上下", "", "a\rb", "上" * 9, "end"], tmp_path / "text"
    path.write_bytes("\r\n".join(lines).encode(encoding))
    for size in range(1, 12):
        monkeypatch.setattr("jethro.corpus.lines._BLOCK_BYTES", size)
        assert read_lines(path, encoding) == lines
    path.write_bytes(b"line\n" * 9 + b"\xff")
    with pytest.raises(EncodingError, match="line 10"):
        read_lines(path)
