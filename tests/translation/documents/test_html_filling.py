import pytest
from hypothesis import given
from hypothesis import strategies as st

from jethro.errors import InputError


@pytest.mark.parametrize(
    ("page", "texts"),
    [
        ("<title>a <b></title><h1>b</h1>c<div>d</div>", ["a <b>", "b", "c", "d"]),
        ("<p>\n  a\n  <b>b</b> <img src=x> c\n</p>", ["a <g1>b</g1> <x2/> c"]),
        ("<p>run <code>ls <b>-l</b></code> now", ["run <x1/> now"]),
        ('<p>a <span translate="no">b</span><!-- c --> d', ["a <x1/><x2/> d"]),
        ("<nav><a>Home</a> | <a><i></i> <b>About</b></a></nav>", ["Home", "About"]),
        ("<p><b>Very</b> <i>good</i>", ["<g1>Very</g1> <g2>good</g2>"]),
        ("<p>One<br>Two and<br>three", ["One", "Two and<x1/>three"]),
        ("<a href=x>a<div>b</div></a>", ["a", "b"]),
        ("<p>a <svg><title>b</title><path/></svg> c", ["a <x1/> c"]),
        ("<p>a &amp; b&nbsp;&lt;g1&gt;<p>c < d", ["a & b\xa0<x1/>", "c < d"]),
        ("<p translate=no>a<p>b<ul><li translate=no>c<ul><li>d</ul><li>e</ul>", ["b", "e"]),
        ("<table><tr translate=no><td>a<td>b<tr><td translate=no>c<td>d</table>", ["d"]),
        ("<select><option translate=no>a<option>b</select>", ["b"]),
        ("<head translate=no><title>a</title><p>b", ["b"]),
        ("<div class='x notranslate'>a<p translate=yes>b</div>c", ["b", "c"]),
        ("<p>a <i lang=fr>b</i>", ["a <x1/>"]),
    ],
)
def test_what_is_translated_together(fill, page, texts):
    assert fill("a.html", page, lambda text: text) == page
    assert fill.seen == texts


def test_code_and_comments_stay(fill):
    page = (
        "<!DOCTYPE html><!-- <p>a --><script>if (a<b) c('<p>d')</script><STYLE>p {}</style>"
        "<pre>\n a <b title=b>b</b></pre><textarea><p>a</textarea><?php echo $a->b ?><p>42"
    )
    assert fill("a.html", page) == page
    assert fill.seen == []


def test_inline_tags_move_with_their_translated_attributes(fill):
    page = "<P Class=x>\n a <A HREF='?a&b' title='b'>c <img alt=d></A>\n</P>"
    answers = {"a <g1>c <x2/></g1>": "<g1><x2/> C</g1> A", "b": "l'b", "d": 'a "d"'}
    assert fill("a.html", page, answers) == (
        "<P Class=x>\n <A HREF='?a&b' title='l&#39;b'><img alt=\"a &quot;d&quot;\"> C</A> A\n</P>"
    )


def test_only_attributes_that_people_read_are_translated(fill):
    page = (
        '<meta name="description" content="{}"><meta name="viewport" content="a">'
        '<input placeholder="{}" value="a"><input type="submit" value="{}">'
        '<input type="submit" name="do" value="a"><img alt="" src="a"><img alt="a" translate="no">'
        '<textarea placeholder="{}">a</textarea><link title="a">'
    )
    assert fill("a.html", page.format(*"bcde")) == page.format(*"BCDE")


def test_text_stays_text_and_entities_keep_their_spelling(fill):
    answers = {"© a\xa0b": "<script>© A\xa0B & C"}
    expected = "<p>&lt;script&gt;&copy; A&#160;B &amp; C"
    assert fill("a.html", "<p>&copy; a&#160;b", answers) == expected


def test_lang_follows_the_text(fill):
    page = '<html lang="{}"><p>{} <i lang="fr">b</i><pre lang="en">c</pre>'
    assert fill("a.html", page.format("en-US", "a")) == page.format("de", "A")
    assert fill("a.html", "<html lang=fr>a<p lang=en>b") == '<html lang=fr>a<p lang="de">B'


def test_the_declared_charset_is_read_as_browsers_do(fill):
    start = b'<!-- <meta charset=gbk> --><meta content="text/html; charset=iso-8859-1"><p>'
    assert fill("a.html", start + b"\x93a", {"“a": "“好"}) == start + b"\x93&#22909;"


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ('<p>\n<a href="x>a</a>', "line 2: this tag or comment never ends"),
        ("<p>\n<!-- a <p>", "line 2: this tag or comment never ends"),
        ("\n<script>a", "line 2: this <script> never ends"),
        ("\n<html lang=fr><p>a", "line 2: the page is in fr, and the model translates from en"),
    ],
)
def test_a_fault_is_named_by_its_line(fill, page, message):
    with pytest.raises(InputError, match=rf"a\.html, {message}"):
        fill("a.html", page)


def test_deep_nesting_is_no_trouble(fill):
    assert fill("a.html", "<font><p>a" * 3000) == "<font><p>A" * 3000


def test_tag_soup_keeps_every_tag(fill):
    tags = [f"<{slash}{name}>" for name in ("P", "B", "A", "I", "TD") for slash in ("", "/")]
    others = ["<BR>", "<LI>", "<!--X-->", "<HR/>", '<IMG ALT="w">', " ", "w", "w "]

    @given(st.lists(st.sampled_from(tags + others)))
    def check(tokens):
        page = "".join(tokens)
        assert fill("a.html", page).split() == page.upper().split()

    check()
