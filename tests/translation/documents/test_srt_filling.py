import pytest
from hypothesis import given
from hypothesis import strategies as st

from jethro.errors import InputError

TIMES = "00:00:01,000 --> 00:00:02,500"


def cue(text):
    return f"7\n{TIMES} X1:10\n{text}\n\n"


@pytest.mark.parametrize(
    ("before", "texts", "after"),
    [
        ("we went\nto town", ["we went to town"], "WE WENT\nTO TOWN"),
        ("Stop.\nWho is it?", ["Stop.", "Who is it?"], "STOP.\nWHO IS IT?"),
        ("- yes\n-no", ["yes", "no"], "- YES\n-NO"),
        ("-5 degrees", ["-5 degrees"], "-5 DEGREES"),
        ("{\\an8}<i>- far away</i>", ["far away"], "{\\an8}<i>- FAR AWAY</i>"),
        ("<i>we went</i>\n<i>to town</i>", ["we went to town"], "<i>WE WENT\nTO TOWN</i>"),
        ("<i>- yes\n- no</i>", ["yes", "no"], "<i>- YES\n- NO</i>"),
        ('<font color="red">a</font> b', ["<g1>a</g1> b"], '<font color="red">A</font> B'),
        ("♪ la la ♪", ["la la"], "♪ LA LA ♪"),
        ("我们去了\n城里", ["我们去了城里"], "我们去了\n城里"),
        ("1984", [], "1984"),
    ],
)
def test_a_cue_keeps_its_shape(fill, before, texts, after):
    assert fill("a.srt", cue(before)) == cue(after)
    assert fill.seen == texts


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Ja", "Ja"),
        ("Nun gut, wir gehen in die Stadt", "Nun gut,\nwir gehen in die Stadt"),
        ("我们走吧，去城里看看", "我们走吧，\n去城里看看"),
        ("eins\n\nzwei", "eins\nzwei"),
        ("<b>eins</b>", "eins"),
        ("", "a\nb"),
    ],
)
def test_a_translation_is_broken_into_the_cues_lines(fill, answer, expected):
    assert fill("a.srt", cue("a\nb"), {"a b": answer}) == cue(expected)


def test_a_translation_never_starts_a_cue(fill):
    assert fill("a.srt", cue("a"), {"a": TIMES}).count("-->") == 1


def test_loose_layouts_stay(fill):
    text = f"\n1\n{TIMES}\n{{}}\n2 \n{TIMES}\n\n\n0:0:3.1-->0:0:4.2\n{{}}"
    assert fill("a.srt", text.format("a", "b")) == text.format("A", "B")


def test_what_the_encoding_cannot_hold_is_written_as_utf8(fill, caplog):
    data = fill("a.srt", cue("é").encode("cp1252"), {"é": "好"}, encoding="cp1252")
    assert data == cue("好").encode()
    assert "written as UTF-8" in caplog.text


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Dear reader", 1),
        (cue("a") + "8\n00:00:03 - 00:00:04\nb", 6),
        (cue("a\n\nb"), 5),
        (cue("a\n8\n00:00:03,000 --> later"), 5),
    ],
)
def test_a_fault_is_named_by_its_line(fill, text, line):
    with pytest.raises(InputError, match=rf"a\.srt, line {line}: a cue's times"):
        fill("a.srt", text)


def test_no_cue_gains_a_blank_line_or_loses_a_word(fill):
    parts = st.sampled_from(["<i>", "</i>", "<b>", "</b>", "{\\an8}", "-", " ", "w", "w.", "♪"])
    lines = st.lists(parts, min_size=1).map("".join).filter(str.strip)

    @given(st.lists(lines, min_size=1, max_size=3))
    def check(texts):
        before = cue("\n".join(texts))
        after = fill("a.srt", before)
        assert all(map(str.strip, after.splitlines()[:-1]))
        assert after.count("W") == before.count("w")
        assert after.count("{\\an8}") == before.count("{\\an8}")

    check()
