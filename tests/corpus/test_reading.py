import bz2
import gzip
import lzma
import tracemalloc

import pytest

from jethro.corpus.lines import read_lines
from jethro.corpus.reading import read_corpus, stream_corpus
from jethro.errors import InputError, SettingsError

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
        "Exported\t2024-05-01\nzh\ten\n" + ROWS,
        "Source (en-US)\tTarget (zh-CN)\n" + REVERSED,
        "English\tSimplified Chinese\n" + REVERSED,
        "My memory\t\n\t\n" + ROWS,
        "eng\tcmn\n" + REVERSED,
        "zh\ten\n" + ROWS.replace("\n", "\nzh\ten\n"),
        ROWS.replace("\t", " \t "),
        '1\t你好\t77\t"Hello\n2\t再见\t78\tBye"\n',
        ROWS.replace("\n", "\tCC-BY 2.0 (France) Attribution: someone\n"),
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
        ({"a.xlsx": "x"}, "a.xlsx", "Save the sheet as CSV"),
        ({"a.tar.gz": "x"}, "a.tar.gz", "Unpack it"),
        ({"a.doc": "x"}, "a.doc", "unknown format"),
        ({"a.txt": ROWS}, "", "must be named itself"),
        ({"a.tsv": ROWS.encode("gbk")}, "a.tsv", "line 1: .*--encoding"),
        ({"a.csv": 'zh,en\n一,one\n二,"two\n三,three'}, "a.csv", "line 3: .*not valid CSV"),
        ({"a.csv": '一,"one\n二,"two"'}, "a.csv", "line 1: .*not valid CSV"),
        ({"a.csv": "zh,en\n一,one, two"}, "a.csv", "line 2: more columns.*comma"),
        ({"a.csv": "一;one, two"}, "a.csv", "commas and semicolons"),
        ({"a.csv": "一;one\n二"}, "a.csv", "line 2: no semicolon"),
        ({"a.tsv": ROWS + "a\tb\t3"}, "a.tsv", "line 3: text in more than two columns"),
        ({"a.tsv": "Source (de)\tTarget (en)\n" + ROWS}, "a.tsv", "the header names source"),
        ({"a.tsv": "zh-CN\ten\n" + ROWS, "b.zh-TW": "x", "b.en": "x"}, "", "zh-cn or zh-TW"),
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


@pytest.mark.parametrize("header", ["", "source\ttarget\n"])
def test_scripts_show_which_way_a_table_runs(tmp_path, caplog, header):
    assert read(tmp_path, {"a.txt": header + REVERSED}, "a.txt") == PAIRS
    assert "column 2 is read as 'zh'" in caplog.text
    assert read(tmp_path, {"a.tsv": header + "Yes\tДа"}, "a.tsv", "ru") == [("Да", "Yes")]


def test_labels_choose_among_varieties_and_lookalikes(tmp_path):
    table = "Chinese (Simplified)\tChinese (Traditional)\tEnglish\n门\t門\tdoor"
    assert read(tmp_path, {"a.tsv": table}, "a.tsv", "zh-TW") == [("門", "door")]
    table = "id\tsource\ttarget\n1\tpintu\tdoor"
    assert read(tmp_path, {"a.tsv": table}, "a.tsv", "id") == [("pintu", "door")]


@pytest.mark.parametrize(
    "table",
    [
        '是,"Yes, ""sir"""\n不,"No;\nnever"\n',
        '是, "Yes, ""sir"""\n不, "No;\nnever"\n',
        '是;"Yes, ""sir"""\n不;"No;\nnever"\n',
        '是\t"Yes, ""sir"""\n不\t"No;\nnever"\n',
        'sep=|\n是|Yes, "sir"\n不|"No;\nnever"\n',
        '\ufeffTerms, May;;\r\n;;\r\nNo.;EN;ZH\r\n1;Yes, "sir";是\r\n;;\r\n2;"No;\r\nnever";不\r\n',
    ],
)
def test_csv_as_spreadsheets_save_it(tmp_path, table):
    assert read(tmp_path, {"a.csv": table}, "a.csv") == [("是", 'Yes, "sir"'), ("不", "No;\nnever")]


def test_a_csv_row_is_placed_by_its_first_line(tmp_path):
    (tmp_path / "a.csv").write_text('zh,en\n一,"o\nne"\n\n二,two\n')
    assert [pair.origin for pair in read_corpus(tmp_path, "zh", "en")] == ["a.csv:2", "a.csv:5"]


@pytest.mark.parametrize("encoding", ["utf-16", "UTF-16BE", "gbk", "utf-8-sig"])
def test_a_named_encoding(tmp_path, encoding):
    # In UTF-16, 上 holds the byte of a line feed.
    files = {"a.zh": "上\r\n", "a.en": "up\r\n", "b.csv": "上,up\n", "c.tsv": "上\tup"}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding, newline="")
    pairs = read_corpus(tmp_path, "zh", "en", encoding)
    assert [(pair.source, pair.target) for pair in pairs] == [("上", "up")] * 3


def test_a_bad_byte_is_placed_in_any_encoding(tmp_path):
    (tmp_path / "a").write_bytes("上\n上\n".encode("utf-16") + b"\x00\xdc")
    with pytest.raises(InputError, match=r"line 3: .* not UTF-16"):
        read_lines(tmp_path / "a", "utf-16")


@pytest.mark.parametrize("encoding", ["klingon", "hex", "rot13", "idna", ""])
def test_an_unknown_encoding_is_a_mistake_in_the_settings(tmp_path, encoding):
    with pytest.raises(SettingsError, match="not a text encoding"):
        read_corpus(tmp_path, "zh", "en", encoding)


def test_nested_folders(tmp_path, caplog):
    for folder in "b/c", ".git":
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "b/circle").symlink_to(tmp_path)
    files = {"b/c/a.csv": "一,one", ".git/a.tsv": ROWS, "b/de.tsv": "de\ten\nja\tyes"}
    files |= {"b/news.de": "ja", "b/news.en": "yes", "LICENSE.txt": "Free."}
    assert read(tmp_path, files, "") == [("一", "one")]
    assert "2 for being a file that lacks one of the languages (b/de.tsv, b/news)" in caplog.text
    assert "2 for being a file of another kind (LICENSE.txt, b/news.de)" in caplog.text
    assert read_corpus(tmp_path, "zh", "en")[0].origin == "b/c/a.csv:1"


def test_a_prefix_may_end_like_a_file(tmp_path):
    assert read(tmp_path, {"a.txt.zh": "一", "a.txt.en": "one"}, "a.txt") == [("一", "one")]


def test_a_corpus_without_pairs_is_warned_of(tmp_path, caplog):
    assert read(tmp_path, {"a.csv": "zh,en\n"}, "a.csv") == []
    assert "a.csv: found 0 pairs" in caplog.text


@pytest.mark.parametrize(("suffix", "separator"), [("tsv", "\t"), ("csv", ",")])
@pytest.mark.parametrize("header", [["id", "de", "en"], ["A title", "", ""]])
def test_a_table_is_not_held_in_memory(suffix, separator, header, tmp_path, monkeypatch):
    monkeypatch.setattr("jethro.corpus.spool.BATCH", 100)
    monkeypatch.setattr("jethro.corpus.spool._BYTES_IN_MEMORY", 1000)
    monkeypatch.setattr("jethro.corpus.lines._BLOCK_BYTES", 1000)
    monkeypatch.setattr("jethro.corpus.formats.table._SAMPLE_ROWS", 10)
    rows = [header, *([str(n), f"Satz {n} " * 40, f"line {n}"] for n in range(5000))]
    (path := tmp_path / f"a.{suffix}").write_text("\n".join(map(separator.join, rows)))
    expected = read_corpus(path, "de", "en")
    tracemalloc.start()
    assert all(a == b for a, b in zip(stream_corpus(path, "de", "en"), expected, strict=True))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [pair.target for pair in expected] == [row[2] for row in rows[1:]]
    assert peak < path.stat().st_size / 2
