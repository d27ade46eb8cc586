"""Files that real tools wrote, and real corpora. They are not part of the repository."""

from pathlib import Path

import pytest

from jethro.corpus.reading import read_corpus

DATA = Path(__file__).parents[3] / "shared/data"

pytestmark = pytest.mark.skipif(not (DATA / "formats").is_dir(), reason="no sample files")


@pytest.mark.parametrize(
    ("name", "language", "count"),
    [
        ("tico19/all.en-zh.tmx", "zh", 3071),
        ("trados/Master English - German.tmx", "de", 111),
        ("trados/export.tmx", "cy", 118),
        ("okapi/ImportTest2A.tmx", "fr", 7),
        ("okapi/html_test.tmx", "fr", 11),
        ("okapi/SF-12-Test02.xlf", "es", 90),
        ("okapi/MQ-12-Test01.xlf", "fr", 0),  # Its one filled target is a code, with no text.
        ("okapi/okapi_intro_test15977.sdlxliff", "es", 0),
        ("okapi/test1.docx.sdlxliff", "fr", 6),  # The segments of four units.
        ("matecat/size-restriction.xliff", "zh-Hant", 87),
        ("matecat/uber-v2.xliff", "el", 0),
        ("bolt/messages.zh_CN.xlf", "zh", 415),
        ("po", "zh", 1284),
        ("tatoeba-cmn.txt", "zh", 200),
    ],
)
def test_pair_counts_in_both_directions(name, language, count):
    forward = read_corpus(DATA / "formats" / name, "en", language)
    backward = read_corpus(DATA / "formats" / name, language, "en")
    assert len(forward) == len(backward) == count
    for pair, reverse in zip(forward, backward, strict=True):
        assert pair.source.partition("<")[0] == reverse.target.partition("<")[0]


@pytest.mark.parametrize(
    ("prefix", "source", "target"),
    [("multi30k/train", "en", "de"), ("pydocs/train", "en", "zh"), ("es-gn/train", "es", "gn")],
)
def test_corpora_in_step_raise_no_alarm(caplog, prefix, source, target):
    assert read_corpus(DATA / prefix, source, target)
    assert "out of step" not in caplog.text
