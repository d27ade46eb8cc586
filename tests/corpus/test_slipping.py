import re

import numpy as np
import pytest

from jethro.corpus import slipping
from jethro.corpus.reading import read_corpus
from jethro.errors import InputError


@pytest.fixture
def lines():
    random = np.random.default_rng(1)
    lengths = random.lognormal(4, 0.6, 2000)
    translated = lengths / 3 * random.lognormal(0, 0.15, 2000)
    return ["a" * int(n) for n in lengths], ["字" * int(n) for n in translated]


def find_slips(*sides):
    return slipping.find_slips(*([len(line) for line in side] for side in sides))


def read(folder, sources, targets):
    (folder / "a.en").write_text("\n".join(sources))
    (folder / "a.zh").write_text("\n".join(targets))
    return read_corpus(folder / "a", "en", "zh")


def test_lines_in_step_raise_no_alarm(lines):
    assert find_slips(*lines) == []
    assert find_slips([""] * 99, ["a"] * 99) == []
    assert find_slips(lines[0], lines[1][::-1]) == []


@pytest.mark.parametrize("lost", [1, 3, 8])
def test_a_slip_is_found_near_its_ends(lines, lost):
    sources, targets = lines
    del targets[500 : 500 + lost], sources[900 : 900 + lost]
    [slip] = find_slips(sources, targets)
    assert slip == pytest.approx((501 + lost, 900, -lost), abs=5)
    assert slip.shift == -lost
    assert find_slips(targets, sources)[0].shift == lost


def test_slips_do_not_depend_on_where_a_block_ends(lines, monkeypatch):
    sources, targets = lines
    del targets[500:502], sources[900:902], sources[1500]
    whole = find_slips(sources, targets)
    monkeypatch.setattr("jethro.spilling.BLOCK", 7)
    assert len(whole) == 2
    assert find_slips(sources, targets) == whole


def test_a_slip_is_warned_of_with_its_lines(tmp_path, caplog, lines):
    sources, targets = lines
    assert len(read(tmp_path, sources, ["标题", *targets[:-1]])) == 2000
    assert re.search(r"lines 1 to 199\d of a.en seem to go with lines 2 to ", caplog.text)


def test_files_of_different_lengths_are_told_where_they_part(tmp_path, lines):
    sources, targets = lines
    del targets[704]
    with pytest.raises(InputError, match=r"(?s)2,000 lines.*lines 70\d to 199\d of a\.en"):
        read(tmp_path, sources, targets)
