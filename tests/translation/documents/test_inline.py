from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jethro.translation.documents.inline import Code, Tagged, render

MARKUP = ["<b>", "</b>", "<i>", "</i>", "<br/>"]
B, B_END, IT, IT_END = (
    Code(0, 0, opens="b"),
    Code(1, 1, closes="b"),
    Code(2, 2, opens="i"),
    Code(3, 3, closes="i"),
)
BREAK = Code(4, 4)


def restored(pieces, translation):
    result, sound = Tagged(pieces).restore(translation)
    return render(result, str, lambda code: MARKUP[code.start]), sound


def test_codes_are_numbered_in_one_sequence():
    tagged = Tagged([" a ", B, "b", BREAK, IT, "c", IT_END, B_END, "\n"])
    assert tagged.text == "a <g1>b<x2/><g3>c</g3></g1>"


def test_text_that_looks_like_a_code_stays_text():
    pieces = ["<g1>a</g", "1> ", B, "b", B_END]
    assert Tagged(pieces).text == "<x1/>a<x2/> <g3>b</g3>"
    assert restored(pieces, "<g3>B</g3> <x1/>A<x2/>") == ("<b>B</b> <g1>A</g1>", True)


def test_an_end_never_overtakes_its_start():
    pieces = [B, "a", IT, "b", B_END, "c", IT_END]
    assert Tagged(pieces).text == "<g1>a<x2/>b</g1>c<x3/>"
    assert restored(pieces, "<x3/>C<g1>A<x2/>B</g1>")[0] == "<b>C<i>A</b>B</i>"


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        ("A B", " A B<b></b><br/>\n"),
        ("A <g1>B</g1><x2/><x2/><g7>C</g7>", " A <b>B</b><br/>C\n"),
        ("A </g1>B<g1><x2/>", " A B<br/><b></b>\n"),
        ("<x2/>", " a <b>b</b><br/>\n"),
    ],
)
def test_wrong_tags_are_mended(translation, expected):
    assert restored([" a ", B, "b", B_END, BREAK, "\n"], translation) == (expected, False)


def test_a_lost_pair_that_led_the_source_wraps_the_translation():
    assert restored([B, "a", B_END], "A") == ("<b>A</b>", False)


@given(st.lists(st.sampled_from(["<g1>", "</g1>", "<g2>", "</g2>", "<x3/>", "<x1/>", "w "])))
def test_any_answer_gives_each_code_once_and_nested(tokens):
    markup, _ = restored([B, "a", IT, "b", IT_END, B_END, BREAK], "".join(tokens))
    tags = [element.tag for element in ElementTree.fromstring(f"<p>{markup}</p>").iter()]
    assert sorted(tags) == ["b", "br", "i", "p"]
