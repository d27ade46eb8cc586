"""A start reads only what it needs of a model, so its time does not grow with the tables."""

import os
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from forging import stage_file

import jethro
from jethro import ModelError
from jethro.cli.info import info
from jethro.training import checksums
from jethro.training.store import StageStore

SIZE = 64 << 20
LINE, TRANSLATION = "La hundo amas la birdo.", "The dog likes the bird."


@pytest.fixture
def large(small_folder, tmp_path, monkeypatch):
    """A file of the rule table, grown by words that no rule has, and sealed as training does."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    path, stage = (
        stage_file(small_folder, "rules", name) for name in ("table/target_words.npy", "")
    )
    np.save(path, np.pad(np.load(path), (0, SIZE // 4)))
    (stage / "stage.json").unlink()
    StageStore(small_folder).add(stage.name, stage.rename(small_folder / "built"), 0)
    return path


@pytest.fixture
def read(monkeypatch):
    """The names of the files whose checksums have been computed."""
    names, checksum = [], checksums._checksum
    monkeypatch.setattr(
        checksums, "_checksum", lambda path: names.append(path.name) or checksum(path)
    )
    return names


def translate(folder):
    return jethro.load(folder).translate([LINE], system="phrase", exact_matches=False)[0].text


def flip_last_byte(path):
    with path.open("r+b") as file:
        file.seek(-1, os.SEEK_END)
        file.write(b"\1")


def test_a_large_file_is_read_in_full_only_once_after_a_copy(small_folder, large, read, tmp_path):
    assert translate(small_folder.rename(tmp_path / "moved")) == TRANSLATION
    assert (read.count(large.name), read.count("links.npy") > 0) == (0, True)
    copy = shutil.copytree(tmp_path / "moved", tmp_path / "copy")
    assert translate(copy) == translate(copy) == TRANSLATION
    assert read.count(large.name) == 1


def test_a_change_is_seen_even_if_the_date_is_put_back(small_folder, large):
    before = large.stat()
    while large.stat().st_ctime_ns == before.st_ctime_ns:
        flip_last_byte(large)
        os.utime(large, ns=(before.st_atime_ns, before.st_mtime_ns))
    for _ in range(2):
        with pytest.raises(ModelError, match=large.name):
            translate(small_folder)


def test_verify_finds_what_the_file_system_does_not_know_of(small_folder, large, monkeypatch):
    known, version = checksums._version(large), checksums._version
    monkeypatch.setattr(
        checksums, "_version", lambda path: known if path == large else version(path)
    )
    flip_last_byte(large)
    info(small_folder)
    with pytest.raises(ModelError, match=large.name):
        info(small_folder, verify=True)
    with pytest.raises(ModelError, match=large.name):
        translate(small_folder)


@pytest.mark.parametrize("notes", ["", "[1]", '{"a": []}'])
def test_damaged_notes_cost_only_time(notes, small_folder, large):
    (small_folder / ".checked.json").write_text(notes)
    assert translate(small_folder) == TRANSLATION


def test_notes_that_the_model_cannot_hold_go_to_the_users_cache(small_folder, large, read):
    (small_folder / ".checked.json").unlink()
    (small_folder / ".checked.json").mkdir()
    assert translate(small_folder) == translate(small_folder) == TRANSLATION
    assert read.count(large.name) == 1


def test_no_array_is_copied(small_folder, large):
    translate(small_folder)  # Its imports are not counted.
    tracemalloc.start()
    translate(small_folder)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < SIZE / 8


def mapping_of(process, path):
    """Its permissions, and its sizes in bytes."""
    maps = Path(f"/proc/{process.pid}/smaps").read_text()
    before, after = maps.split(f"{path.resolve()}\n")
    rows = map(str.split, after.partition("VmFlags")[0].splitlines())
    return before.splitlines()[-1].split()[1], {row[0]: int(row[1]) << 10 for row in rows}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_processes_share_the_pages_and_touch_few(small_folder, large):
    (small_folder / "taught.jsonl").unlink()  # Its overlay maps the table a second time.
    command = [sys.executable, "-m", "jethro", "translate", small_folder, "--system", "phrase"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as first, subprocess.Popen(command, **pipes) as second:
        for process in (first, second):
            print(LINE, "Xyzzy", file=process.stdin, flush=True)
            assert process.stdout.readline()
        for path in (large, stage_file(small_folder, "language_model", "table.npy")):
            permissions, sizes = mapping_of(first, path)
            assert (permissions, sizes["Anonymous:"]) == ("r--s", 0)
            assert 0 < sizes["Pss:"] < sizes["Rss:"] < SIZE / 4
