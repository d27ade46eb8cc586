import shutil
import subprocess

import pytest

from jethro.corpus.reading import read_corpus
from jethro.errors import InputError

MESSAGES = r"""
#, c-format
msgctxt "menu"
msgid "Open"
msgstr "打开"

#, python-format, fuzzy
#| msgid "Shut"
msgid "Close"
msgstr "关"

msgid "Save"
msgstr ""

#, fuzzy
#~ msgid "Old"
#~ msgstr "旧"

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d 个文件"

msgid ""
"Say \"hi\"\n"
"\101\\n"
msgstr "说\t好"
# The end.
"""
PAIRS = [
    ("Open", "打开"),
    ("%d file", "%d 个文件"),
    ("%d files", "%d 个文件"),
    ('Say "hi"\nA\\n', "说\t好"),
]
DOOR = 'msgid "door"\nmsgstr "门"\n'

needs_msgfmt = pytest.mark.skipif(not shutil.which("msgfmt"), reason="gettext is not installed")


def header(language="zh_CN", charset="UTF-8", more=""):
    fields = f"Language: {language}\\nContent-Type: text/plain; charset={charset}\\n{more}"
    return f'msgid ""\nmsgstr "{fields}"\n'


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding, newline="")
    return path


def read(path, source="en", target="zh"):
    return [(pair.source, pair.target) for pair in read_corpus(path, source, target)]


def compiled(po, *options):
    subprocess.run(["msgfmt", *options, "-o", po.with_suffix(".mo"), po], check=True)
    return po.with_suffix(".mo")


@pytest.mark.parametrize(
    ("charset", "encoding", "newline"),
    [("UTF-8", "utf-8", "\n"), ("CHARSET", "utf-8-sig", "\r\n"), ("GBK", "gbk", "\n")],
)
def test_po(tmp_path, caplog, charset, encoding, newline):
    text = (header(charset=charset) + MESSAGES).replace("\n", newline)
    assert read(write(tmp_path / "a.po", text, encoding)) == PAIRS
    for report in "fuzzy (a.po:11)", "untranslated (a.po:14)", "obsolete (a.po:18)":
        assert f"1 for being {report}" in caplog.text
    assert read(tmp_path, "zh-Hans", "en-US") == [pair[::-1] for pair in PAIRS]


@needs_msgfmt
@pytest.mark.parametrize(("order", "charset"), [("little", "UTF-8"), ("big", "GBK")])
def test_mo_gives_the_same_pairs_and_is_not_read_twice(tmp_path, order, charset):
    po = write(tmp_path / "a.po", header(charset=charset) + MESSAGES, charset)
    mo = compiled(po, f"--endianness={order}")
    assert sorted(read(mo)) == sorted(PAIRS)
    assert read(tmp_path) == PAIRS
    mo.write_bytes(mo.read_bytes()[:-5])
    with pytest.raises(InputError, match="cut short"):
        read(mo)


@needs_msgfmt
def test_system_dependent_messages_are_counted(tmp_path, caplog):
    sized = '#, c-format\nmsgid "%<PRIu64> B"\nmsgstr "%<PRIu64> 字节"\n'
    assert read(compiled(write(tmp_path / "a.po", header() + DOOR + sized))) == [("door", "门")]
    assert "1 for depending on the system" in caplog.text


def test_the_singular_goes_with_the_form_for_one(tmp_path):
    rule = "Plural-Forms: nplurals=3; plural=n==0 ? 0 : n==1 ? 1 : 2;"
    forms = "".join(f'msgstr[{form}] "{form}"\n' for form in range(3))
    text = header("ar", more=rule) + f'msgid "day"\nmsgid_plural "days"\n{forms}'
    pairs = read(write(tmp_path / "a.po", text), "en", "ar")
    assert pairs == [("days", "0"), ("day", "1"), ("days", "2")]


def test_a_tree_of_locales(tmp_path):
    for code in "de", "en_GB", "zh_CN", "zh_TW":
        write(tmp_path / code / "LC_MESSAGES/app.po", DOOR.replace("门", code))
    assert read(tmp_path, "zh-Hant", "en") == [("zh_TW", "door")]
    with pytest.raises(InputError, match="zh_CN or zh_TW"):
        read(tmp_path)
    with pytest.raises(InputError, match="de, en, zh_CN, zh_TW"):
        read(tmp_path, "en", "fr")


def test_originals_in_another_language(tmp_path, caplog):
    path = write(tmp_path / "a.po", header(more="X-Source-Language: de") + DOOR)
    assert read(path, "de", "zh") == [("door", "门")]
    assert read(write(path, header("en") + 'msgid "门"\nmsgstr "door"')) == [("door", "门")]
    assert "reading its msgids as 'zh'" in caplog.text
    with pytest.raises(InputError, match=r"translates en into zh_CN.*X-Source-Language: de"):
        read(write(path, header() + DOOR), "de", "zh")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (header("de") + DOOR, "languages are: de, en"),
        (header(charset="klingon") + DOOR, "unknown encoding"),
        (header() + 'msgid "a"\nmsgstr "cut sho', "line 4: .*quotation mark"),
        (header() + 'msgid "a "b" c"\nmsgstr ""', "line 3: .*quotation mark"),
        (header() + 'msgid "a"\n' + DOOR, "line 4: msgid stands where msgstr should"),
        (header() + 'msgid "a"\nmsgstr', "line 4: msgstr has no string"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path / "a.po", text))
