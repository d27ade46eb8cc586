import bz2
import gzip
import lzma

import pytest

from jethro.corpus.lines import read_lines
from jethro.corpus.reading import read_corpus
from jethro.errors import InputError

PAIRS = [("你好", '"Hello'), ("再见", 'Bye"')]
ROWS = '你好\t"Hello\n再见\tBye"\n'
REVERSED = '"Hello\t你好\nBye"\t再见\n'


def read(folder, files, name, source="zh"):
    for file, content in files.items():
        (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
    return [(pair.source, pair.target) for pair in read_corpus(folder / name, source, "en")]


def test_only_lf_and_crlf_end_a_line(tmp_path):
    (tmp_path / "a").write_bytes("\ufeffa\r\nb\rc\u2028d\x85\f\n\ne".encode())
    assert read_lines(tmp_path / "a") == ["a", "b\rc\u2028d\x85\f", "", "e"]


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_archives(tmp_path, suffix, module):
    packed = module.compress("你好\n再见\n".encode())
    files = {f"v1.0.zh_CN.{suffix}": packed, "v1.0.en": '"Hello\nBye"', "v1.0.tok.en": "x"}
    assert read(tmp_path, files, "v1.0") == PAIRS
    for damaged in packed[:-9], packed[:12] + bytes(b ^ 85 for b in packed[12:]), b"plain":
        with pytest.raises(InputError, match="damaged"):
            read(tmp_path, {f"v1.0.zh_CN.{suffix}": damaged}, "v1.0")


def test_blank_lines_at_the_end_of_one_file_are_ignored(tmp_path):
    assert read(tmp_path, {"a.zh": "一\n\n \n", "a.en": "one"}, "a") == [("一", "one")]


def test_a_table_with_every_cell_quoted_is_read_as_it_stands_with_a_warning(tmp_path, caplog):
    assert read(tmp_path, {"a.tsv": '"一"\t"one"'}, "a.tsv") == [('"一"', '"one"')]
    assert "quotation marks" in caplog.text


@pytest.mark.parametrize(
    ("cell", "warns"), [('"say ""one"""', True), ('"one"', False), ('"a" or "b"', False)]
)
def test_one_cell_quoted_by_a_spreadsheet_is_warned_of(tmp_path, caplog, cell, warns):
    assert read(tmp_path, {"a.tsv": f"{ROWS}一\t{cell}"}, "a.tsv") == [*PAIRS, ("一", cell)]
    assert ("line 3" in caplog.text) == warns


def test_a_folder_is_read_in_order_of_name(tmp_path):
    files = {"b.tsv.gz": gzip.compress(ROWS.encode()), "a.zh": "一", "a.en": "one", "README": "x"}
    assert read(tmp_path, files, "") == [("一", "one"), *PAIRS]
    origins = [pair.origin for pair in read_corpus(tmp_path, "zh", "en")]
    assert origins == ["a.zh:1", "b.tsv.gz:1", "b.tsv.gz:2"]


@pytest.mark.parametrize(
    "table",
    [
        ROWS,
        "\ufeff" + ROWS.replace("\n", "\r\n"),
        ROWS.replace("\n", "\t\t\n\n\t\t\n"),
        "zh\ten\n" + ROWS,
        "Source\tTarget\n" + ROWS,
        "EN-US\tzh_CN\n" + REVERSED,
        "English\tChinese (Simplified)\n" + REVERSED,
        "英语\t中文\n" + REVERSED,
        "My memory\nMay\t\n\nzh\ten\n" + ROWS,
        'id\ten\tzh\tnote\n1\t"Hello\t你好\tok\n2\tBye"\t再见\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, table):
    assert read(tmp_path, {"a.tsv": table}, "a.tsv") == PAIRS


@pytest.mark.parametrize(
    ("files", "name", "message"),
    [
        ({}, "no/a", r"a\.zh: no such file"),
        ({}, "a.tsv", r"a\.tsv: no such file"),
        ({}, "", "holds no corpus"),
        ({"a.zh": "x"}, "a", r"a\.en: no such file \(found a\.zh\)"),
        ({"a.zh": "x"}, "", r"a\.en: no such file"),
        ({"a.zh": "x", "a.en": "x"}, "a.zh", "Give its prefix"),
        ({"a.zh": "x\ny", "a.en": "x"}, "a", r"a\.zh has 2 lines but .*a\.en has 1"),
        ({"a.zh-CN": "x", "a.zh-TW": "x", "a.en": "x"}, "a", "zh-CN and .*zh-TW"),
        ({"a.zh": "x\n你".encode("gbk"), "a.en": "x\ny"}, "a", r"a\.zh, line 2: .* not UTF-8"),
        ({"a.tsv": ROWS.encode("utf-16")}, "a.tsv", "line 1: .*UTF-16"),
        ({"a.tmx": "<tmx/>"}, "a.tmx", "TMX is not supported"),
        ({"a.tsv": REVERSED}, "a.tsv", "first column is read as 'zh'"),
        ({"a.tsv": "source\ttarget\n" + REVERSED}, "a.tsv", "source column is read as 'zh'"),
        ({"a.tsv": "Title\n" + ROWS}, "a.tsv", "line 1: no tab"),
        ({"a.tsv": ROWS + "a\tb\tc"}, "a.tsv", "line 3: text in more than two columns"),
        ({"a.tsv": "zh\ten\na\tb\tc"}, "a.tsv", "line 2: more columns than the header"),
        ({"a.tsv": "de\ten\n" + ROWS}, "a.tsv", "line 1: the header names de, en"),
        ({"a.tsv": "German\tEnglish\n" + ROWS}, "a.tsv", "line 1: the header names german"),
        ({"a.tsv": "zh-CN\tzh-TW\ten\n"}, "a.tsv", "the header names zh-cn, zh-tw, en"),
        ({"a.tsv": ROWS.replace("\n", "\r")}, "a.tsv", "CR alone"),
    ],
)
def test_mistakes_are_named(tmp_path, files, name, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, files, name)
