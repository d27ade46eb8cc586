import random
import unicodedata

import pytest

from jethro.corpus.pairs import Pair
from jethro.memory.fuzzy import similarity, terms_of
from jethro.memory.store import Match, Memory
from jethro.workers import Workers


@pytest.fixture
def memory(tmp_path):
    pairs = [
        ("Open the café file", "first"),
        ("Save", "often"),
        ("Save", "often"),
        ("Save", "seldom"),
        ("Close", "old"),
        ("Close", "new"),
        ("Empty", " "),
        ("Wrapped", "two\nlines"),
        ("打开文件", "open"),
    ]
    Memory.of((Pair(*pair) for pair in pairs), Workers()).save(tmp_path)
    return Memory.load(tmp_path)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (unicodedata.normalize("NFD", " Open  the café file\t"), "first"),
        ("Save", "often"),
        ("Close", "new"),
        ("Wrapped", "two lines"),
        *[(source, None) for source in ["save", "Save.", "Empty", "", "𠮷"]],
    ],
)
def test_exact_matches(memory, source, target):
    assert getattr(memory.exact(source), "target", None) == target


def test_the_closest_match_and_its_percentage(memory):
    assert memory.closest("Open the red file") == Match("Open the café file", "first", 75)
    assert memory.closest("打开新文件").percent == 80
    assert [memory.closest(text).percent for text in ["Save", "SAVE"]] == [100, 99]
    assert memory.closest("unrelated") is memory.closest("") is None


def test_the_index_finds_what_a_full_scan_does():
    rng = random.Random(0)
    words = [f"w{number}" for number in range(300)]
    sources = [" ".join(rng.choices(words, k=8)) for _ in range(500)]
    memory = Memory.of((Pair(source, "x") for source in sources), Workers())
    for source in sources[:30]:
        text = " ".join(rng.choice(words) if rng.random() < 0.3 else w for w in source.split())
        best = max(similarity(terms_of(text), terms_of(each)) for each in sources)
        assert memory.closest(text).percent == round(100 * best)
