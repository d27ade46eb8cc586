import codecs
import gzip
import logging
import subprocess
import sys
from pathlib import Path

import pytest

from jethro.errors import InputError, SettingsError
from jethro.translation.documents import is_document, translate_document

SAMPLES = {
    "a.po": 'msgid ""\nmsgstr "Language: de\\n"\n\nmsgid "café\\nbar"\nmsgstr ""\n',
    "a.xlf": '<xliff version="1.2">\n<file>\n<trans-unit>\n<source>café\nbar</source>\n'
    "</trans-unit>\n</file>\n</xliff>\n",
    "a.html": "<p>\ncafé\nbar\n</p>\n",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\ncafé\nbar\n",
}


def test_documents_are_known_by_suffix():
    assert all(is_document(Path(name)) for name in ("a.PO", "a.docx.sdlxliff", "a.srt.gz"))
    assert not any(is_document(Path(name)) for name in ("a.txt", "po", "a.gz", "a.tmx"))


def test_importing_loads_no_format():
    code = "import sys, jethro.translation.documents; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"jethro.translation.documents.po", "babel", "regex", "numpy"}.isdisjoint(loaded)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_line_ends_stay(fill, name, newline):
    expected = fill(name, SAMPLES[name]).replace("\n", newline)
    assert fill(name, SAMPLES[name].replace("\n", newline)) == expected


@pytest.mark.parametrize("name", ["a.xlf", "a.html", "a.srt"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_byte_order_mark_names_the_encoding_and_stays(fill, name, encoding):
    expected = f"\ufeff{fill(name, SAMPLES[name])}".encode(encoding)
    assert fill(name, f"\ufeff{SAMPLES[name]}".encode(encoding), encoding="gbk") == expected


@pytest.mark.parametrize("name", SAMPLES)
def test_an_undeclared_encoding_is_named_not_guessed(fill, name):
    data = SAMPLES[name].encode("cp1252")
    assert b"CAF\xc9" in fill(name, data, encoding="cp1252")
    with pytest.raises(InputError, match=r"line [234]: byte 0xE9 is not utf-8.*--encoding"):
        fill(name, data)


def test_naming_utf8_with_a_mark_adds_none(fill):
    assert not fill("a.html", b"<p>a", encoding="utf-8-sig").startswith(codecs.BOM_UTF8)


def test_a_compressed_document_is_read(fill):
    assert fill("a.html.gz", gzip.compress(b"<p>hello")) == b"<p>HELLO"


def test_mistakes_are_named(fill, tmp_path):
    with pytest.raises(SettingsError, match="klingon"):
        fill("a.html", "", encoding="klingon")
    with pytest.raises(InputError, match="line 2: declares the unknown encoding 'klingon'"):
        fill("a.html", "\n<meta charset=klingon>")
    with pytest.raises(InputError, match="NUL bytes"):
        fill("a.srt", "1".encode("utf-16-le"))
    with pytest.raises(InputError, match=r"must end in \.po"):
        fill("a.txt", "")
    with pytest.raises(InputError, match="no such file"):
        translate_document(tmp_path / "absent.po", list, source="en", target="de")


def test_an_overlong_text_is_refused_by_its_line(fill):
    with pytest.raises(InputError, match=r"a\.html, line 2: this text has 100,001 characters"):
        fill("a.html", "<p>a\n<p>" + "a" * 100_001)


def test_counts_are_logged_and_repeats_translated_once(fill, caplog):
    caplog.set_level(logging.INFO, logger="jethro")
    fill("a.html", "<p>a<p>a<pre>b</pre>")
    assert fill.seen == ["a"]
    assert "a.html: 2 filled, 1 left unchanged" in caplog.text
