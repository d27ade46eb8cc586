"""A made-up language in which only a distant word says what `bank` means."""

import random

import numpy as np
import pytest
from toy_language import quick, write_corpus

import jethro
from jethro import InputError, SettingsError

MEANINGS = {"fish": "shore", "coin": "vault"}
# More than the reach of any rule, of the language model and of NNJM's window.
DISTANCE = 11


def pair_of(rng, clue):
    def fillers(count):
        return [f"w{rng.randrange(12)}" for _ in range(count)]

    words = [clue, *fillers(DISTANCE), "bank"]
    words = [
        *fillers(rng.randint(1, 3)),
        *words[:: rng.choice([1, -1])],
        *fillers(rng.randint(1, 3)),
    ]
    return " ".join(words), " ".join(MEANINGS[clue] if w == "bank" else w.upper() for w in words)


def pairs_of(seed, count):
    rng = random.Random(seed)
    return [pair_of(rng, rng.choice(list(MEANINGS))) for _ in range(count)]


TEST = pairs_of(1, 30)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bank")
    return jethro.train(
        write_corpus(folder / "train", pairs_of(0, 300)),
        source="eo",
        target="en",
        out=folder / "model",
        systems="hiero+icdm",
        tokenized=True,
        threads=1,
        config=quick(
            grammar={"max_length": 4},
            tuning={"max_rounds": 3},
            instances={"max_length": 1},
            context={"instances_per_word": 0.1, "dropout": 0.3},
            trainer={"learning_rate": 0.01, "max_epochs": 12, "patience": 12},
        ),
    )


def span_of(line, word):
    return line.index(word), line.index(word) + len(word)


def test_icdm_translates_what_hiero_can_only_guess(model):
    def right(system):
        results = model.translate([source for source, _ in TEST], system=system)
        return np.mean(
            [each.text == target for each, (_, target) in zip(results, TEST, strict=True)]
        )

    assert right("hiero") < 0.8
    assert right("hiero+icdm") > 0.9


def test_icdm_ranks_the_right_phrase_first_and_attends_to_the_clue(model):
    on_clue = []
    for source, _ in TEST:
        table = model.disambiguate(source, span_of(source, "bank"))
        [clue] = MEANINGS.keys() & table.words
        best, other = table.candidates
        assert best.text == MEANINGS[clue]
        assert best.log_confidence > other.log_confidence + 1
        assert best.log_probability == pytest.approx(np.log(0.5), abs=0.2)
        assert best.context_weights[table.words.index("bank")] == 0
        on_clue.append(table.words[np.argmax(best.context_weights)] == clue)
    assert np.mean(on_clue) > 0.5  # By chance, one in 17.


def test_any_span_of_one_sentence_can_be_asked_about(model):
    line = "w1 w2  unheard"
    rare = model.disambiguate(line, (1, 4))
    assert (rare.words, rare.spans) == (["w1", "w2", "unheard"], [(0, 2), (3, 5), (7, 14)])
    assert [(each.text, each.log_confidence) for each in rare.candidates] == [("W1 W2", None)]
    assert model.disambiguate(line, (7, 99)).candidates == []
    for span in [(5, 7), (4, 4), (4, 1), (20, 30)]:
        with pytest.raises(InputError, match="words of one sentence"):
            model.disambiguate(line, span)
    with pytest.raises(SettingsError, match="hiero has no ICDM or SCDM"):
        model.disambiguate(line, (0, 2), system="hiero")
