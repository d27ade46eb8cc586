import pytest
from toy_language import QUICK, write_corpus

import jethro
from jethro import InputError

# The links say that words swap, which no aligner would guess. The first pair is dropped.
PAIRS = [("a b", ""), *((f"a{n} b{n}", f"a{n} b{n}") for n in range(40))]
LINKS = ["", *["1-0 0-1 0-1"] * 40]


@pytest.fixture
def train(tmp_path):
    def train(links):
        (tmp_path / "links").write_text("".join(f"{line}\n" for line in links))
        return jethro.train(
            write_corpus(tmp_path / "train", PAIRS),
            dev=write_corpus(tmp_path / "dev", [("a1 b2", "b1 a2")]),
            alignments=tmp_path / "links",
            source="eo",
            target="en",
            out=tmp_path / "model",
            systems="phrase",
            tokenized=True,
            config=QUICK,
        )

    return train


def test_given_links_make_the_rules_and_changed_ones_make_them_again(train):
    assert [each.text for each in train([*LINKS, ""]).translate(["a0", "b39"])] == ["b0", "a39"]
    assert train([*LINKS[:-1], "0-0 1-1"]).translate(["b39"])[0].text == "b39"


@pytest.mark.parametrize(
    ("links", "message"),
    [
        (LINKS[1:], "links has 40 lines, and the corpus has 41 pairs"),
        ([*LINKS, "0-0"], "links has 42 lines"),
        ([*LINKS[:-1], "1-1 2-2"], "line 41: a link points outside the pair"),
        ([*LINKS[:-1], "0?1"], "line 41: '0.1' is not a link"),
    ],
)
def test_links_that_do_not_fit_are_refused(links, message, train):
    with pytest.raises(InputError, match=message):
        train(links)
