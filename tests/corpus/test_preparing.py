import pytest

from jethro.corpus.cleaning import CorpusSettings
from jethro.corpus.pairs import Pair
from jethro.corpus.prepared import PreparedCorpus
from jethro.corpus.preparing import prepare
from jethro.corpus.spool import SpooledPairs
from jethro.errors import InputError
from jethro.text.vocabulary import UNK
from jethro.workers import Workers


def pairs_of(sides):
    return [Pair(*pair, f"a:{line}") for line, pair in enumerate(sides, start=1)]


@pytest.fixture(params=[3, 10_000], ids=["in shards", "whole"])
def run(request, tmp_path_factory, monkeypatch):
    monkeypatch.setattr("jethro.corpus.spool.BATCH", request.param)

    def prepared(sides, dev=None, **settings):
        prepare(
            SpooledPairs(pairs_of(sides)),
            None if dev is None else pairs_of(dev),
            folder := tmp_path_factory.mktemp("corpus"),
            source="de",
            target="en",
            tokenized=False,
            settings=CorpusSettings(**settings),
            workers=Workers(2),
        )
        return PreparedCorpus.load(folder)

    return prepared


def numbered(count):
    return [(f"satz {n}.", f"line {n}.") for n in range(count)]


def test_every_dropped_pair_has_a_reason_and_an_origin(run):
    sides = [("a", "b"), ("a", "b"), (" ", "b"), ("a " * 101, "b " * 99), ("a " * 10, "b")]
    report = run(sides, dev=[("a " * 10, "b"), ("a", "")]).report
    assert (report.read, report.train, report.dev) == (7, 2, 1)
    assert report.dropped == {
        "an empty side": ["a:3"],
        "over 100 tokens": ["a:4"],
        "a length ratio over 9": ["a:5"],
        "an empty side in dev": ["a:2"],
    }
    assert "dropped 1 for over 100 tokens (a:4)" in report.summary()


@pytest.mark.parametrize(("count", "most", "dev"), [(2, 9, 1), (20, 9, 2), (200, 9, 9)])
def test_size_of_the_held_out_set(run, count, most, dev):
    corpus = run(numbered(count), dev_size=most)
    assert (len(corpus.train), len(corpus.dev)) == (count - dev, dev)


@pytest.mark.parametrize("candidates", [30, 1000], ids=["from a sample", "from all"])
def test_dev_shares_no_source_with_training_and_nothing_vanishes(run, candidates, monkeypatch):
    monkeypatch.setattr("jethro.corpus.preparing._CANDIDATES", candidates)
    sides = numbered(200) + [(f"SATZ  {n} .", "other") for n in range(200)]
    corpus = run(sides, dev_size=10)
    train, dev = (
        {pair.source.split()[1].rstrip(".") for pair in pairs}
        for pairs in (corpus.train_pairs(), corpus.dev_pairs)
    )
    assert len(dev) == 5
    assert train.isdisjoint(dev)
    assert {*corpus.train_pairs(), *corpus.dev_pairs} == set(pairs_of(sides))


def test_dev_loses_the_pairs_that_training_has(run):
    corpus = run([("a", "b"), ("c", "d")], dev=[("a", "b"), ("a", "e")])
    assert (len(corpus.train), [pair.target for pair in corpus.dev_pairs]) == (2, ["e"])
    assert corpus.report.dropped == {"repeating a training pair in dev": ["a:1"]}


def test_a_dev_set_that_is_all_training_pairs_gives_way_to_a_held_out_one(run):
    corpus = run(numbered(20), dev=numbered(20))
    assert corpus.dev_pairs == run(numbered(20)).dev_pairs
    assert len(corpus.train) == 18


def test_a_saved_corpus_decodes_to_its_text(run):
    corpus = run([("a", "Hi,\u2028you."), ("b", "Go (you).")], dev=[("c a", "Hi")])
    words = [list(map(corpus.target_vocabulary.word, ids)) for ids in corpus.train.target]
    assert [corpus.target_codec.decode(line).text for line in words] == ["Hi, you.", "Go (you)."]
    assert next(corpus.train_pairs()) == Pair("a", "Hi,\u2028you.", "a:1")
    assert corpus.dev.source[0].tolist() == [UNK, corpus.train.source[0][0]]


@pytest.mark.parametrize(
    ("sides", "dev", "message"),
    [
        ([], None, "No pair is left"),
        ([("a", "")], None, "dropped 1 for an empty side"),
        ([("a", "b"), ("A", "c")], None, "same source"),
        ([("a", "b")], [], "dev set has no usable pair"),
    ],
)
def test_too_little_to_train_on(run, sides, dev, message):
    with pytest.raises(InputError, match=message):
        run(sides, dev)
