import random
import time
from itertools import count

import numpy as np
import pytest

from jethro.corpus.encoded import Sentences
from jethro.corpus.lines import EncodingError, read_lines
from jethro.errors import SettingsError
from jethro.spilling import writing_record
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
    for threads, total in (1, 5e9), (8, 5e9), (8, 3e12):
        assert threads * total / Workers(threads, 0.5).shard_count(total) <= 0.5e9
    assert Workers(8).shard_count(1e6) == 1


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


def test_a_large_array_is_on_the_disk_and_leaves_no_file(tmp_path):
    array = Workers(gigabytes=1e-6, scratch=tmp_path).zeros(1000, np.int32)
    assert isinstance(array.base, np.memmap)
    assert array.tolist() == [0] * 1000
    assert not [*tmp_path.iterdir()]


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
