import gzip
import os
import random
import re
from pathlib import Path

import numpy as np
import pytest
from mutations import mutants

from jethro.corpus.encoded import Sentences
from jethro.errors import InputError
from jethro.files import replacing_bytes
from jethro.smt.formats import reading
from jethro.smt.formats.arpa import LN_10, read_arpa, write_arpa
from jethro.smt.formats.escaping import escape_for_arpa
from jethro.smt.lm.estimation import LanguageModelSettings, estimate
from jethro.text.vocabulary import Vocabulary
from jethro.workers import Workers

# Pruned as SRILM may: `a b c` has no suffix `b c`, and the context `a b` has no backoff.
PRUNED = """Any text may come first.
\\data\\
ngram 1=6
ngram 2=4
ngram 3=2

\\1-grams:
-2\t<unk>
-99\t<s>\t-0.5
-1\t</s>
-0.7\ta\t-0.3
-0.8\tb\t0.1
-0.9\tc\t-0.2

\\2-grams:
-0.2\t<s> a\t-0.25
-0.4\ta b
-0.6\tc a\t-0.15
-0.35\tc </s>

\\3-grams:
-0.05\ta b c
-0.15\t<s> a b

\\end\\
"""
WORDS = [
    "a",
    "b",
    "c",
    "<s>",
    "</s>",
    "<unk>",
    "<UNK>",
    "&#x003C;s>",
    "|||",
    "\\end\\",
    "猫",
    "1e5",
]


def by_definition(arpa, sentence):
    """The log10 probability of each word, by the ARPA format's rule of backing off."""
    entries = [line.split("\t") for line in arpa.split("\n") if "\t" in line]
    logs = {tuple(entry[1].split()): float(entry[0]) for entry in entries}
    backoffs = {tuple(entry[1].split()): float(entry[2]) for entry in entries if len(entry) == 3}

    def score(ngram):
        return logs[ngram] if ngram in logs else backoffs.get(ngram[:-1], 0) + score(ngram[1:])

    known = [word if (word,) in logs else "<unk>" for word in map(escape_for_arpa, sentence)]
    words = ("<s>", *known, "</s>")
    return [score(words[:end]) for end in range(2, len(words) + 1)]


def random_text(words, count, seed=0):
    rng = random.Random(seed)
    return [rng.choices(words, k=rng.randint(0, 8)) for _ in range(count)]


def log10_probabilities(model, vocabulary, text):
    return model.log_probabilities(Sentences.of(map(vocabulary.encode, text))) / LN_10


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lm.arpa"


@pytest.fixture
def scores_of(path):
    def scores_of(arpa, text):
        path.write_bytes(arpa if isinstance(arpa, bytes) else arpa.encode())
        vocabulary = Vocabulary()
        return log10_probabilities(read_arpa(path, vocabulary, 1), vocabulary, text)

    return scores_of


def written(path, order, words=WORDS):
    text = random_text(words, 200)
    vocabulary = Vocabulary.by_frequency(text)
    model = estimate(
        Sentences.of(map(vocabulary.encode, text)), LanguageModelSettings(order), Workers()
    )
    with replacing_bytes(path) as stream:
        write_arpa(model, [escape_for_arpa(word) for word in vocabulary.words], stream)
    return model, vocabulary


@pytest.mark.parametrize("order", [1, 2, 4, 6])
def test_a_written_model_means_the_same_and_reads_back(order, path, scores_of):
    model, vocabulary = written(path, order)
    arpa, text = path.read_text(encoding="utf-8"), random_text([*WORDS, "new"], 20, seed=1)
    expected = log10_probabilities(model, vocabulary, text)
    defined = [score for sentence in text for score in by_definition(arpa, sentence)]
    assert defined == pytest.approx(expected, abs=1e-5)
    assert scores_of(arpa, text) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("order", [1, 4])
def test_kenlm_agrees(order, path):
    kenlm = pytest.importorskip("kenlm")
    model, vocabulary = written(path, order)
    text, theirs = random_text([*WORDS, "new"], 50, seed=1), kenlm.Model(str(path))
    lines = [" ".join(map(escape_for_arpa, sentence)) for sentence in text]
    found = [score for line in lines for score, _, _ in theirs.full_scores(line)]
    assert found == pytest.approx(log10_probabilities(model, vocabulary, text), abs=1e-5)


def test_irstlm_files_are_not_taken_for_arpa(scores_of):
    with pytest.raises(InputError, match=r"line 1: .*compile-lm"):
        scores_of(PRUNED.replace("Any text may come first.", "iARPA"), [["a"]])


def test_a_model_can_come_through_a_pipe():
    reader, writer = os.pipe()
    with os.fdopen(writer, "w") as stream:
        stream.write(PRUNED)
    with os.fdopen(reader):
        assert read_arpa(Path(f"/dev/fd/{reader}"), Vocabulary(), 1).order == 3


def test_a_pruned_model_backs_off_as_defined(scores_of):
    text = random_text(["a", "b", "c", "new"], 300)
    expected = [score for sentence in text for score in by_definition(PRUNED, sentence)]
    assert scores_of(PRUNED, text) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_a_randomly_pruned_model_backs_off_as_defined(seed, path, scores_of):
    written(path, 5, words="abc")
    rng, kept = random.Random(seed), {(): None}
    for line in path.read_text().split("\n"):
        ngram = tuple(line.split("\t")[1].split()) if "\t" in line else None
        if ngram and ngram[:-1] in kept and (len(ngram) == 1 or rng.random() < 0.7):
            kept[ngram] = line
    orders = [[line for ngram, line in kept.items() if len(ngram) == n] for n in range(1, 6)]
    parts = ["\\data\\", *(f"ngram {n}={len(lines)}" for n, lines in enumerate(orders, 1))]
    for n, lines in enumerate(orders, 1):
        parts += [f"\\{n}-grams:", *lines]
    arpa, text = "\n".join([*parts, "\\end\\"]), random_text("abc", 40, seed=1)
    expected = [score for sentence in text for score in by_definition(arpa, sentence)]
    assert scores_of(arpa, text) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    "saved",
    [
        PRUNED.replace("\n", "\r\n"),
        PRUNED.replace("\t", "  "),
        "\ufeff" + PRUNED.partition("\n")[2].rstrip(),
        PRUNED.replace("ngram 1=6", "ngram  1=   6").replace("<unk>", "<UNK>"),
        PRUNED.replace("-99", "-inf").replace("a b c", "a b c\t0"),
        gzip.compress(PRUNED.encode()),
    ],
)
def test_other_tools_ways_of_saving_read_the_same(saved, scores_of):
    text = random_text(["a", "b", "c", "new"], 20)
    assert np.array_equal(scores_of(saved, text), scores_of(PRUNED, text))


def test_blocks_may_end_anywhere(scores_of, monkeypatch):
    text = random_text("abc", 20)
    expected = scores_of(PRUNED, text)
    for size in range(30, 60):
        monkeypatch.setattr(reading, "BLOCK_BYTES", size)
        assert np.array_equal(scores_of(PRUNED, text), expected)
    with pytest.raises(InputError, match="line 22: 'x' is not a number"):
        scores_of(PRUNED.replace("-0.05", "x"), text)
    with pytest.raises(InputError, match="line 22: is over"):
        scores_of(PRUNED.replace("-0.05", "x" * 200), text)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "", "line 25: the file ends before \\data\\"),
        ("\\end\\\n", "", "line 23: the file ends before \\end\\"),
        ("\\end\\\n", "\\end\\\nmore", "line 26: text follows"),
        ("ngram 2=4", "ngram 2=5", "line 21: 4 2-grams end here, but the header has 5"),
        ("ngram 2=4", "ngram 3=4", "line 4: expected 'ngram 2='"),
        ("\\2-grams:", "\\3-grams:", "line 15: expected \\2-grams:"),
        ("-0.4\ta b", "-0.4\ta", "line 17: expected a log probability, a 2-gram"),
        ("-0.4\ta b", "-0,4\ta b", "line 17: '-0,4' is not a number"),
        ("-0.4\ta b", "nan\ta b", "line 17: 'nan' is not a number"),
        ("-0.4\ta b", "0.4\ta b", "line 17: a log probability cannot be above 0"),
        ("-0.4\ta b", "-0.4\ta d", "line 17: a word is not among the unigrams"),
        ("-0.4\ta b", "-0.4\tc a", "line 18: this n-gram is listed twice"),
        ("-0.4\ta b", "-0.4\tb b", "line 22: its first 2 words are not listed"),
        ("-2\t<unk>", "-2\tb", "line 12: this word is listed twice"),
        ("-1\t</s>", "-1\td", "line 15: the unigrams end here without </s>"),
        ("a b c", "a b c -1", "line 22: an n-gram of the highest order"),
        ("Any text", "mmap lm http", "is a binary KenLM model"),
    ],
)
def test_a_fault_is_reported_with_its_line(old, new, message, scores_of):
    with pytest.raises(InputError, match=re.escape(message)):
        scores_of(PRUNED.replace(old, new), [])


def test_any_damage_gives_a_model_or_a_line_number(scores_of):
    text, refusals = random_text("abc", 5), []
    for mutant in mutants(PRUNED.encode(), 1500):
        try:
            assert np.isfinite(scores_of(mutant, text)).all()
        except InputError as error:
            refusals.append(str(error))
    assert all(re.search(r"lm\.arpa, line \d+: ", message) for message in refusals)
    assert 500 < len(refusals) < 1450
