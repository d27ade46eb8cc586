import random
import re

import pytest

from jethro.text.projection import Cell, project
from jethro.text.tags import lift


def translated(line, order):
    """The line's words in another order. `None` is a word that translates nothing."""
    lifted = lift(line)
    spans = [match.span() for match in re.finditer(r"\S+", lifted.text)]
    text, cells = "", []
    for at in order:
        word, sources = ("+", []) if at is None else (lifted.text[slice(*spans[at])], [spans[at]])
        text += " " * bool(text) + word
        whole = spans[0][0], spans[-1][1]
        cells.append(Cell((len(text) - len(word), len(text)), sources, whole, word.isupper()))
    for place, tag in reversed(project(lifted, cells, len(text))):
        text = text[:place] + tag + text[place:]
    return text


@pytest.mark.parametrize(
    ("line", "order", "expected"),
    [
        ("a <b>b</b> c", [2, 0, 1], "c a <b>b</b>"),
        ("<a>a <i>b</i></a> c", [2, 1, None, 0], "c <a><i>b</i> + a</a>"),
        ("<b>a</b> <i>b</i>", [1, 0], "<i>b</i> <b>a</b>"),
        ("<b>a b</b>", [None, 1, 0, None], "<b>+ b a +</b>"),
        ("a <b>b</b>", [0, None, 1], "a + <b>b</b>"),
        ("<b>a b c</b> d e", [0, 3, 4, 1, 2], "a d e <b>b c</b>"),
        ("a <b>b</b> ccc d", [0, 3], "<b>a</b> d"),
        ("a <b></b>b", [0, 1], "a <b></b>b"),
        ("H<sub>2</sub>O<sub>2</sub> a", [1, 0], "a H<sub>2</sub>O<sub>2</sub>"),
        ("a <s> b </s> c", [0, 1, 2], "a <s> b </s> c"),
        ("<b></b>", [], "<b></b>"),
        ("[b]aa[/b] [bb cc](/x/y) <0>d</0>", [3, 2, 1, 0], "<0>d</0> [cc bb](/x/y) [b]aa[/b]"),
    ],
)
def test_tags_follow_their_words(line, order, expected):
    assert translated(line, order) == expected


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("<B>a</b>", "a"),
        ("<b>a<img>b</b>", "a<img>b"),
        ("<b><i>a</b></i>", "<i>a</i>"),
        ("</b>a<b>", "</b>a<b>"),
        ("``<b>`` a ``</b>``", "``<b>`` a ``</b>``"),
        ("<p><b>a</b></p>", "<p>a</p>"),
    ],
)
def test_only_inline_tags_that_pair_are_lifted(line, text):
    assert lift(line).text == text


@pytest.mark.parametrize(
    ("line", "parted"),
    [
        ("note<sup>1</sup>", "note 1"),
        ("<i>one</i><i>two</i>", "one two"),
        ("<b>Name</b>Enter", "Name Enter"),
        ("<b>F</b>ile", "File"),
    ],
)
def test_a_tag_may_part_two_words(line, parted):
    assert lift(line).parted == parted


def test_spans_map_back_to_the_line():
    line = "<b>ab</b> <i>c</i>d"
    assert [line[slice(*lift(line).raw(span))] for span in [(0, 2), (3, 5)]] == ["ab", "c</i>d"]


def test_very_deep_nesting_is_left_in_the_line():
    assert lift("<b>" * 5000 + "a" + "</b>" * 5000).text.count("<b>") == 5000 - 32


def test_any_order_keeps_each_pair_once_and_inside_its_parent():
    rng = random.Random(0)

    def parents(text):
        stack, found = ["root"], {}
        for slash, name in re.findall(r"<(/?)(\w+)>", text):
            if slash:
                assert stack.pop() == name
            else:
                found[name] = stack[-1]
                stack.append(name)
        assert stack == ["root"]
        return found

    def markup(name, depth):
        parts = [
            f"<{name}{at}>{markup(f'{name}{at}', depth - 1)}</{name}{at}>"
            if depth and rng.random() < 0.5
            else "w"
            for at in range(rng.randint(0, 3))
        ]
        return " ".join(parts)

    for _ in range(500):
        line = f"w {markup('g', 3)}"
        order = rng.choices([*range(len(lift(line).text.split())), None], k=rng.randint(1, 9))
        assert parents(translated(line, order)) == parents(line)
