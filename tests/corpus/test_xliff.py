import pytest

from jethro.corpus.reading import read_corpus
from jethro.errors import InputError


def file_1(body, languages='source-language="en-US" target-language="zh-CN"'):
    return f"<file {languages}><body>\n{body}</body></file>"


def version_1(*files):
    namespaces = 'xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:mq="MQXliff"'
    return f'<xliff version="1.2" {namespaces}>{"".join(files)}</xliff>'


def version_2(body):
    namespace = 'xmlns="urn:oasis:names:tc:xliff:document:2.0"'
    return f'<xliff {namespace} srcLang="en" trgLang="zh"><file>\n{body}</file></xliff>'


def sides(source, target):
    return f"<source>{source}</source><target>{target}</target>"


def unit(source, target, more=""):
    return f"<trans-unit>{sides(source, target)}{more}</trans-unit>\n"


def mark(mid, text):
    return f'<mrk mtype="seg" mid="{mid}">{text}</mrk>'


@pytest.fixture
def read(tmp_path):
    def read(text, source="en", target="zh"):
        (tmp_path / "a.xlf").write_text(text)
        return [(p.source, p.target) for p in read_corpus(tmp_path / "a.xlf", source, target)]

    return read


def test_each_file_has_its_own_languages(read, caplog):
    text = version_1(
        file_1(unit("a", "甲")),
        file_1(unit("乙", "b"), 'source-language="zh" target-language="en"'),
        file_1(unit("c", "C"), 'source-language="en" target-language="de"'),
        file_1(unit("d", "丁"), 'source-language="en"'),
    )
    assert read(text, "zh", "en") == [("甲", "a"), ("乙", "b"), ("丁", "d")]
    assert "1 for lacking one of the languages (a.xlf:6)" in caplog.text


def test_other_languages_are_named(read):
    with pytest.raises(InputError, match="en-US, zh-CN"):
        read(version_1(file_1(unit("a", "甲"))), "en", "zh-TW")


def test_what_is_no_translation_is_counted(read, caplog):
    body = (
        unit("a", "", f"<alt-trans>{sides('a', '甲')}</alt-trans>")
        + unit("b", "b").replace("<target>", '<target state="needs-translation">')
        + f'<group translate="no">{unit("c", "c")}</group>'
        + unit('<x id="1"/>', '<x id="1"/>')
        + "<trans-unit/>\n"
        + unit("OK", "OK")
    )
    assert read(version_1(file_1(body))) == [("OK", "OK")]
    assert "2 for being untranslated (a.xlf:2, a.xlf:3)" in caplog.text
    for report in '"no" (a.xlf:4)', "no text (a.xlf:5)", "no <source> (a.xlf:6)":
        assert report in caplog.text


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (mark(2, "乙") + mark(1, "甲"), [("A.", "甲"), ("B.", "乙")]),
        (mark(1, "甲") + mark(2, ""), [("A.", "甲")]),
        ("甲乙", [("A. B.", "甲乙")]),
        (mark(7, "甲") + mark(8, "乙"), [("A. B.", "甲乙")]),
    ],
)
def test_marked_segments(read, target, expected):
    marked = f'<seg-source><g id="1">{mark(1, "A.")} {mark(2, "B.")}</g></seg-source>'
    assert read(version_1(file_1(unit("A. B.", target, marked)))) == expected


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (
            '<g id="5">a</g><x id="2"/>',
            '<x id="2"/><g id="5">甲</g>',
            ("<g1>a</g1><x2/>", "<x2/><g1>甲</g1>"),
        ),
        (
            '<bx id="1" rid="r"/>a<ex id="2" rid="r"/><ex id="3"/>',
            '<ex id="3"/><bx id="1" rid="r"/>甲<ex id="2" rid="r"/>',
            ("<g1>a</g1><x2/>", "<x2/><g1>甲</g1>"),
        ),
        (
            '<bpt id="1">{}</bpt>a<ept id="1">{}</ept><ph id="2">br</ph>',
            '<ph id="1">br</ph><bpt id="2">{}</bpt>甲<ept id="2">{}</ept>',
            ("<g1>a</g1><x2/>", "<x2/><g1>甲</g1>"),
        ),
        (
            '<mrk mtype="term">a</mrk>',
            '<mrk mtype="x-sdl-deleted">乙</mrk><mrk mq:tctype="del">丙</mrk><mrk>甲</mrk>',
            ("a", "甲"),
        ),
    ],
)
def test_inline_codes_of_version_1(read, source, target, expected):
    assert read(version_1(file_1(unit(source, target)))) == [expected]


def test_version_2(read, caplog):
    source = '<sc id="a"/>a<ec startRef="a"/><sm id="m"/><ph id="b"/><cp hex="0007"/>'
    target = '<ph id="b"/><pc id="a">甲</pc>'
    bad = '<cp hex="D800"/>'
    body = (
        f"<unit><segment>{sides(source, target)}</segment>\n"
        f"<ignorable>{sides('-', '-')}</ignorable>\n"
        f'<segment state="initial">{sides("b", "b")}</segment>\n'
        f"<segment>{sides('c', bad)}</segment></unit>"
    )
    assert read(version_2(body)) == [("<g1>a</g1><x2/>\a", "<x2/><g1>甲</g1>")]
    assert "untranslated (a.xlf:4)" in caplog.text
    assert "no character (a.xlf:5)" in caplog.text
