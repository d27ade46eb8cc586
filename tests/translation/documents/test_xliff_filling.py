import re

import pytest
from lxml import etree

from jethro.errors import InputError

STATE = 'state="needs-review-translation" state-qualifier="leveraged-mt"'
STATE_2 = 'state="translated" subState="jethro:needs-review-translation"'
TRADOS = 'conf="Draft" origin="mt" origin-system="Jethro"'


def version1(body, languages='source-language="en-US" target-language="de"'):
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:q="MQXliff" '
        f'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0">\n<file {languages}><body>'
        f"{body}</body></file></xliff>"
    )


def unit(content, attributes=""):
    return version1(f'<trans-unit id="1"{attributes}>{content}</trans-unit>')


def version2(content, languages='srcLang="en" trgLang="de"'):
    return (
        f'<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" {languages}>'
        f'<file id="f"><unit id="u">{content}</unit></file></xliff>'
    )


def mark(mid, text):
    return f'<mrk mtype="seg" mid="{mid}">{text}</mrk>'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f"<target {STATE}>É</target>"),
        ("<target />", f"<target {STATE}>É</target>"),
        ("<target xml:lang='de'> </target >", f"<target xml:lang='de' {STATE}>É</target >"),
        ('<target state="new">é</target>', f"<target {STATE}>É</target>"),
        (
            "<alt-trans><target>b</target></alt-trans>",
            f"<target {STATE}>É</target><alt-trans><target>b</target></alt-trans>",
        ),
    ],
)
def test_a_target_is_filled(fill, before, after):
    source = "<!-- 好 --><source>é</source>"
    assert fill("a.xlf", unit(source + before)) == unit(source + after)


@pytest.mark.parametrize(
    "text",
    [
        unit("<source>a</source><target>a</target>"),
        unit('<source>a</source><target state="new">draft</target>'),
        unit("<source/>"),
        unit("<source>a</source>", ' translate="no"'),
        unit("<source>a</source>", ' q:locked="locked"'),
        version1('<group translate="no"><trans-unit><source>a</source></trans-unit></group>'),
        unit(f"<source>a</source><seg-source>{mark(1, 'a')}</seg-source><target>b</target>"),
        version2("<segment><source>a</source><target>a</target></segment>"),
        version2("<segment><source>a</source></segment>").replace('"f"', '"f" translate="no"'),
    ],
)
def test_what_is_translated_or_locked_stays(fill, text):
    assert fill("a.xlf", text) == text


def test_a_new_target_is_laid_out_like_its_source(fill):
    source = '\n\t\t<source xml:space="preserve">a</source>'
    target = f'\n\t\t<target xml:space="preserve" {STATE}>A</target>'
    assert fill("a.xlf", unit(f"{source}\n")) == unit(f"{source}{target}\n")


def test_a_prefixed_file_gets_a_prefixed_target(fill):
    text = re.sub("<(/?)", r"<\1x:", unit("<source>a</source>")).replace("xmlns=", "xmlns:x=")
    assert f"<x:target {STATE}>A</x:target>" in fill("a.xlf", text)


def test_text_stays_text(fill):
    text = fill("a.xlf", unit("<source><![CDATA[<b>&<x1/>]]></source>"), lambda t: t + "]]>\x01")
    assert ">&lt;b&gt;&amp;&lt;x1/&gt;]]&gt;</target>" in text


def test_inline_codes_are_copied_to_where_the_model_puts_them(fill):
    bold, end = '<bpt id="1">&lt;b&gt;</bpt>', '<ept id="1">&lt;/b&gt;</ept>'
    kept = '<mrk mtype="protected">Name</mrk>'
    source = f"<source>{bold}a{end} <g id='2'>b<x id=\"3\" /></g> {kept}</source>"
    answers = {"<g1>a</g1> <g2>b<x3/></g2> <x4/>": "<x4/> <g2>B</g2> <g1>A<x3/></g1>"}
    target = f"<target {STATE}>{kept} <g id='2'>B</g> {bold}A<x id=\"3\" />{end}</target>"
    assert fill("a.xlf", unit(source), answers) == unit(source + target)


def test_tags_that_differ_are_mended_with_a_warning(fill, caplog):
    text = fill("a.xlf", unit('<source>a<x id="1"/></source>'), {"a<x1/>": "<g1>A</g1>"})
    assert '>A<x id="1"/></target>' in text
    assert "a.xlf, line 2: the translation lacked" in caplog.text


def test_a_missing_target_follows_the_sources_segments(fill):
    source = f'<source/><seg-source><g id="1">{mark(1, "a")}</g> {mark(2, "b")}</seg-source>'
    target = f'<target {STATE}><g id="1">{mark(1, "A")}</g> {mark(2, "B")}</target>'
    assert fill("a.xlf", unit(source)) == unit(source + target)


def test_trados_segments_are_filled_one_by_one(fill):
    def document(second, status):
        return unit(
            f"<source/><seg-source>{mark(1, 'a')}{mark('2_x0020_a', 'b')}{mark(3, 'c')}"
            f"</seg-source><target>{mark(1, 'done')}{second}{mark(3, '')}</target><sdl:seg-defs>"
            f'<sdl:seg id="1" conf="Translated"/><sdl:seg id="2 a" {status}/>'
            '<sdl:seg id="3" locked="true"/></sdl:seg-defs>'
        )

    before = document('<mrk mtype="seg" mid="2_x0020_a" />', 'percent="0"')
    assert fill("a.sdlxliff", before) == document(mark("2_x0020_a", "B"), TRADOS)


def test_a_filled_unit_is_not_approved_and_has_memoqs_status(fill):
    before = unit("<source>a</source><target/>", ' q:status="NotStarted" approved="yes"')
    assert fill("a.mqxliff", before) == unit(
        f"<source>a</source><target {STATE}>A</target>",
        ' q:status="MachineTranslated" approved="no"',
    )


def test_version_2_marks_the_segment(fill):
    source = '<source><pc id="1">a</pc><sc id="2"/>b<ec startRef="2"/><ph id="3"/></source>'
    space = "<ignorable><source> </source></ignorable>"
    before = f'<segment state="final">{source}</segment>{space}'
    target = '<target><pc id="1">A</pc><sc id="2"/>B<ec startRef="2"/><ph id="3"/></target>'
    after = f"<segment {STATE_2}>{source}{target}</segment>{space}"
    assert fill("a.xlf", version2(before)) == version2(after)
    assert fill.seen == ["<g1>a</g1><g2>b</g2><x3/>"]


def test_version_2_protects_text_across_segments(fill):
    first = '<segment><source>a <sm id="m" translate="no"/>b</source></segment>'
    second = '<segment><source>c<em startRef="m"/> d</source></segment>'
    targets = re.findall("<target>(.*?)</target>", fill("a.xlf", version2(first + second)))
    assert targets == ['A <sm id="m" translate="no"/>b', 'c<em startRef="m"/> D']


def test_codes_that_cannot_be_reordered_are_not(fill):
    one, two = '<ph id="1" canReorder="firstNo"/>', '<ph id="2" canReorder="no"/>'
    text = version2(f"<segment><source>{one}a{two}</source></segment>")
    assert f"<target>{one}A{two}</target>" in fill("a.xlf", text, lambda _: "<x2/>A<x1/>")


def test_a_missing_target_language_is_added(fill):
    body = "<trans-unit><source>a</source></trans-unit>"
    text = fill("a.xlf", version1(body, 'source-language="en"'), target="pt_BR")
    assert '<file source-language="en" target-language="pt-BR">' in text
    text = fill("a.xlf", version2("<segment><source>a</source></segment>", 'srcLang="en"'))
    assert 'srcLang="en" trgLang="de">' in text


def test_only_the_parts_in_the_models_languages_are_filled(fill, caplog):
    body = "<trans-unit><source>a</source></trans-unit>"
    other = f'<file source-language="en" target-language="fr"><body>{body}</body></file></xliff>'
    text = fill("a.xlf", version1(body).replace("</xliff>", other))
    assert text.count(">A</target>") == 1
    assert text.endswith(other)
    assert "from en into fr" in caplog.text


def test_another_variant_of_the_target_is_warned_of(fill, caplog):
    fill("a.xlf", version1("", 'target-language="zh-TW"'), target="zh-Hans")
    assert "asks for zh-TW, and the model writes zh-Hans" in caplog.text


def test_the_declared_encoding_stays(fill):
    text = '<?xml version="1.0" encoding="ISO-8859-1"?>' + unit("<source>é</source>")
    assert b">\xe9&#22909;</target>" in fill("a.xlf", text.encode("latin-1"), {"é": "é好"})


def test_an_entity_is_expanded_only_if_it_is_plain_text(fill, tmp_path):
    text = unit("<source>&name;</source>")
    assert ">ACME</target>" in fill("a.xlf", f'<!DOCTYPE xliff [<!ENTITY name "Acme">]>{text}')
    outside = tmp_path / "outside.dtd"
    outside.write_text('<!ENTITY name "Outside">')
    for doctype in (
        f'[<!ENTITY name SYSTEM "{outside.as_uri()}">]',
        f'SYSTEM "{outside.as_uri()}"',
        '[<!ENTITY name "<x/>">]',
    ):
        with pytest.raises(InputError, match=r"line \d: the entity 'name' is not plain text"):
            fill("a.xlf", f"<!DOCTYPE xliff {doctype}>{text}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: not well-formed"),
        (unit("<source>a & b</source>"), "line 2: not well-formed"),
        ("<tmx/>", "line 1: its root is <tmx>"),
        (unit("<target/>"), "line 2: this <trans-unit> has no <source>"),
        (unit("<g>" * 300), "line 2: elements nest"),
        (
            version2("", 'srcLang="de" trgLang="en"'),
            "line 1: this file translates from de into en, and the model from en into de",
        ),
    ],
)
def test_a_fault_is_named_by_its_line(fill, text, message):
    with pytest.raises(InputError, match=rf"a\.xlf, {message}"):
        fill("a.xlf", text)


@pytest.mark.parametrize(
    ("name", "target", "marker", "count"),
    [
        ("okapi/MQ-12-Test01.xlf", "fr", "MachineTranslated", 118),
        ("okapi/SF-12-Test02.xlf", "es", "leveraged-mt", 8),
        ("okapi/okapi_intro_test15977.sdlxliff", "es", 'origin="mt"', 15),
        ("okapi/test1.docx.sdlxliff", "fr", 'origin="mt"', 0),
        ("matecat/uber-v2.xliff", "el", STATE_2, 10),
        ("matecat/size-restriction.xliff", "zh", STATE_2, 0),
        ("bolt/messages.zh_CN.xlf", "zh", STATE_2, 0),
    ],
)
def test_real_files(fill, real_files, name, target, marker, count):
    def sources(data):
        return [etree.tostring(e, with_tail=False) for e in etree.XML(data).iter("{*}source")]

    before = (real_files / name).read_bytes()
    after = fill("a.xlf", before, target=target)
    assert after.count(marker.encode()) == count
    assert (after == before) == (count == 0)
    assert sources(after) == sources(before)
    assert fill("a.xlf", after, target=target) == after
