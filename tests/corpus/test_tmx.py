import gzip

import pytest

from jethro.corpus.formats.xml_units import stream_units
from jethro.corpus.reading import read_corpus
from jethro.errors import InputError


def unit(**segments):
    variants = (
        f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in segments.items()
    )
    return f"<tu>{''.join(variants)}</tu>\n"


def memory(*units, prolog=""):
    return f'{prolog}<tmx version="1.4"><header/><body>\n{"".join(units)}</body></tmx>'


@pytest.fixture
def read(tmp_path):
    def read(content, source="en", target="zh", name="a.tmx"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [(p.source, p.target) for p in read_corpus(tmp_path / name, source, target)]

    return read


def test_any_two_languages_of_a_unit_in_either_direction(read, caplog):
    text = memory(unit(EN_US="door", zh_CN="门", de="Tür"), unit(de="ja", en_us="yes"))
    assert read(text, "zh-Hans", "en") == [("门", "door")]
    assert "skipped 1 for lacking one of the languages (a.tmx:3)" in caplog.text
    assert read(text, "en", "de") == [("door", "Tür"), ("yes", "ja")]


@pytest.mark.parametrize("encoding", ["UTF-16", "GBK", "UTF-8"])
def test_version_1_1_compressed_in_its_declared_encoding(read, encoding):
    text = memory(unit(en="door", zh="门"), prolog=f'<?xml version="1.0" encoding="{encoding}"?>')
    packed = gzip.compress(text.replace("xml:lang", "lang").encode(encoding))
    assert read(packed, name="a.TMX.gz") == [("door", "门")]


def test_spellings_of_one_variety_are_merged_and_others_are_counted(read, caplog):
    text = memory(*(unit(en="door", **{code: code}) for code in ("zh", "zh-CN", "zh-TW")))
    assert read(text) == [("door", "zh"), ("door", "zh-CN")]
    assert "skipped 1 for being in en and zh-TW (a.tmx:4)" in caplog.text


def test_every_wording_of_a_unit_is_kept(read):
    text = memory(unit(en="hi", zh="你好", other="嗨")).replace("other", "zh")
    assert read(text) == [("hi", "你好"), ("hi", "嗨")]


def bold(i, text, attributes="", native="b"):
    return f'<bpt i="{i}" {attributes}>{native}</bpt>{text}<ept i="{i}">/{native}</ept>'


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (
            bold(1, "a", 'x="7"') + bold(2, "b", 'x="3"'),
            bold(1, "B", 'x="3"') + bold(2, "A", 'x="7"'),
            ("<g1>a</g1><g2>b</g2>", "<g2>B</g2><g1>A</g1>"),
        ),
        (
            bold(1, "a") + bold(2, "b", native="i"),
            bold(1, "B", native="i") + bold(2, "A"),
            ("<g1>a</g1><g2>b</g2>", "<g2>B</g2><g1>A</g1>"),
        ),
        (
            bold(1, "a") + bold(2, "b"),
            bold(2, "B") + bold(1, "A"),
            ("<g1>a</g1><g2>b</g2>", "<g2>B</g2><g1>A</g1>"),
        ),
        (
            "<hi>a<ph>br<sub>tip</sub></ph></hi><ut>x</ut>",
            "<ut>x</ut><hi>A<ph>BR</ph></hi>",
            ("<g1>a<x2/></g1><x3/>", "<x3/><g1>A<x2/></g1>"),
        ),
        ('<bpt i="1"/>a<it pos="end"/>', 'A<ph x="9"/>', ("<x1/>a<x2/>", "A<x3/>")),
        (" a<!-- note -->b &amp; ", "<![CDATA[<b>]]>", (" ab & ", "<b>")),
    ],
)
def test_inline_codes(read, source, target, expected):
    assert read(memory(unit(en=source, zh=target))) == [expected]


def test_codes_are_numbered_by_the_side_that_is_read_as_the_source(read):
    text = memory(unit(en='<ph x="1"/>a<ph x="2"/>', zh='<ph x="2"/>甲<ph x="1"/>'))
    assert read(text, "zh", "en") == [("<x1/>甲<x2/>", "<x2/>a<x1/>")]


def test_bad_units_are_counted_with_their_places(read, caplog):
    good = unit(en="a", zh="甲")
    bad = [
        unit(en="a", zh=" "),
        good.replace("<seg>a</seg>", ""),
        good.replace(' xml:lang="en"', ""),
    ]
    assert read(memory(*bad, good)) == [("a", "甲")]
    for report in "untranslated (a.tmx:2)", "one <seg> (a.tmx:3)", "no language (a.tmx:4)":
        assert report in caplog.text


def test_a_file_on_one_line_is_placed_by_unit(read, caplog):
    read(memory(unit(en="a", zh="甲"), unit(en="b", zh="")).replace("\n", ""))
    assert "(a.tmx:1#2)" in caplog.text


def test_line_numbers_pass_sixteen_bits(read, caplog):
    read(memory("\n" * 70_000, unit(en="b", zh="")))
    assert "(a.tmx:70002)" in caplog.text


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE tmx [<!ENTITY e SYSTEM "{folder}/private.txt">]>',
        '<!DOCTYPE tmx SYSTEM "{folder}/private.dtd">',
        '<!DOCTYPE tmx [<!ENTITY % p SYSTEM "{folder}/private.dtd">%p;]>',
        '<!DOCTYPE tmx [<!ENTITY e "private">]>',
    ],
)
def test_entities_are_never_expanded(read, tmp_path, caplog, doctype):
    # Neither is well-formed, so reading one would fail.
    (tmp_path / "private.txt").write_text("<private")
    (tmp_path / "private.dtd").write_text('<!ENTITY e "private"><')
    units = unit(en="a &e;", zh="甲"), unit(en="b", zh="乙")
    assert read(memory(*units, prolog=doctype.format(folder=tmp_path))) == [("b", "乙")]
    assert "an XML entity, which is never expanded (a.tmx:2)" in caplog.text


def test_units_that_were_read_are_let_go(tmp_path):
    (tmp_path / "a.tmx").write_text(memory(unit(en="a", zh="甲") * 3000))
    units = stream_units(tmp_path / "a.tmx", ["tmx"], {"tu"})
    held = [len(element.getparent()) for element in units]
    assert len(held) == 3000
    assert max(held) < 1000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (memory(unit(de="a", fr_FR="b")), "no pairs of 'en' and 'zh'.* de, fr_FR"),
        (memory(unit(en="a", zh_CN="b", zh_TW="c")), "zh_CN or zh_TW.* en, zh_CN, zh_TW"),
        (memory(unit(en="a", zh_CN="b"), unit(en="a", zh_TW="c")), "zh_CN or zh_TW"),
        (memory(unit(en="a", zh="b"), unit(en="R & D", zh="b")), "line 3: not well-formed"),
        (memory(unit(en="a&nbsp;", zh="b")), "line 2: .*nbsp"),
        (memory(unit(en="a&#x1F;", zh="b")), "line 2: not well-formed"),
        (memory(unit(en="a", zh="b"))[:-20], "line 2: not well-formed"),
        ("", "line 1: not well-formed"),
        ("<html/>", "<html>, not <tmx>"),
    ],
)
def test_mistakes_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
