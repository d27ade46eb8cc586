import pytest

from jethro import InputError
from jethro.corpus.termbases import read_termbase
from jethro.memory.glossary import Glossary, longest
from jethro.text.codec import Codec
from jethro.text.masking import Masker
from jethro.translation.glossaries import glossary_of

TERMS = {"Jethro": [], "列表": ["list", "lists"], "数据 库": ["data, base"]}
KNOWN = {"类型", "部分", "组成", "程序员", "罗马", "马上"}
OLD_TBX = """<?xml version="1.0"?><!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">
<martif type="TBX"><text><body>
<termEntry><langSet xml:lang="zh-CN"><tig><term>Jethro</term></tig></langSet>
  <langSet xml:lang="en"><tig><term/></tig></langSet></termEntry>
<termEntry><langSet xml:lang="zh-CN"><tig><term>列表</term></tig></langSet>
  <langSet xml:lang="en"><tig><term>list</term></tig>
    <ntig><termGrp><term>li<hi>sts</hi></term></termGrp></ntig>
    <tig><term>array</term>
      <termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
  </langSet></termEntry>
<termEntry><langSet xml:lang="zh-CN"><tig><term>没有</term></tig></langSet></termEntry>
<termEntry><langSet xml:lang="en"><tig><term>data, base</term></tig></langSet>
  <langSet xml:lang="zh-CN"><tig><term>数据 库</term></tig></langSet></termEntry>
</body></text></martif>"""
NEW_TBX = (
    OLD_TBX.replace('<martif type="TBX">', '<tbx xmlns="urn:iso:std:iso:30042:ed-2">')
    .replace("</martif>", "</tbx>")
    .replace("termEntry", "conceptEntry")
    .replace("langSet", "langSec")
    .replace("<tig>", "<termSec>")
    .replace("</tig>", "</termSec>")
)


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return Glossary.of(read_termbase(tmp_path / name, "zh", "en")).targets


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'Jethro,\n列表,list\n列表,lists\n数据 库,"data, base"\n'),
        (
            "a.csv",
            "\ufeffen;zh;note\r\n;Jethro;a name\r\nlist;列表;\r\n"
            "lists;列表;\r\ndata, base;数据  库;\r\n",
        ),
        (
            "a.csv",
            'Term,Translation\nJethro\n列表,list\n\n列表,lists\n列表,list\n数据 库,"data, base"',
        ),
        ("a.tsv", "Jethro\n列表\tlist\n列表\tlists\n数据 库\tdata, base\n"),
        ("a.tbx", OLD_TBX),
        ("a.tbx", NEW_TBX),
    ],
)
def test_every_format_gives_the_same_terms(tmp_path, name, text):
    assert read(tmp_path, name, text) == TERMS


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", "列表,list\n", "line 1: no tab"),
        ("a.csv", "列表,list\n元组=tuple\n", "line 2: no comma"),
        ("a.csv", "列表,list\n,tuple\n", "a.csv:2: 'tuple' has no source"),
        ("a.csv", "列表,list\n列表,\n", "a.csv:2: '列表' has a translation, and an empty one"),
        ("a.csv", f"列表,{'a' * 201}\n", "200 characters"),
        ("a.csv", "列表,list,lists\n", "more than two columns"),
        ("a.xlsx", "", "CSV, TSV or TBX"),
        ("a.tbx", "<tmx/>", "not <martif> or <tbx>"),
    ],
)
def test_a_doubtful_file_is_refused(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, text)


@pytest.mark.parametrize(
    ("language", "terms", "line", "expected"),
    [
        ("en", ["data", "data base", "base rate"], "Data, data  base rate", ["Data", "data  base"]),
        ("en", ["a part", "art", "rock'n"], "apart, rock’n", ["rock’n"]),
        ("en", ["US", "Table"], "us, Us, US, table, TABLE", ["US", "table", "TABLE"]),
        (
            "en",
            ["list", "%s files", "Python 3"],
            "``list`` %s files, Python 3, Python 3.1",
            ["Python 3"],
        ),
        ("en", ["C"], "C++, C# and C.", ["C"]),
        ("en", ["café"], "cafe\u0301 cafe", ["cafe\u0301"]),
        ("zh", ["数据", "机器学习", "学习"], "机器学习的数据库", ["机器学习", "数据"]),
        ("zh", ["类", "GIL 锁"], "这个类的类型有GIL锁", ["类", "GIL锁"]),
        ("zh", ["分组", "程序"], "程序员的部分组成", []),
        ("zh", ["杰斯罗"], "杰斯罗马上来", ["杰斯罗"]),
    ],
)
def test_what_a_term_matches(language, terms, line, expected):
    masker = Masker(language, "xx", "CJK" if language == "zh" else "LATIN")
    tokens = masker.mask(Codec(language, tokenized=False, is_target=False).encode(line))
    found = glossary_of(dict.fromkeys(terms, "x")).find(line, tokens, KNOWN.__contains__)
    assert [line[slice(*each.span)] for each in longest(found)] == expected


def test_a_name_is_not_the_common_word_and_the_exact_case_wins():
    line, glossary = (
        "windows Windows Apple apple",
        glossary_of({"Windows": "", "Apple": "A", "apple": "a"}),
    )
    found = glossary.find(line, Codec("en", False, False).encode(line))
    assert found == [((8, 15), []), ((16, 21), ["A"]), ((22, 27), ["a"])]


def test_a_later_row_is_no_header(tmp_path):
    assert [*read(tmp_path, "a.csv", "列表,list\n中文,English\n对象,object\n")] == [
        "列表",
        "中文",
        "对象",
    ]
