import shutil
import subprocess

import polib
import pytest

from jethro.errors import InputError

TEMPLATE = r"""#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: PACKAGE VERSION\n"
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#, c-format
msgid "One file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""

msgid "\nUsage:\n\t\"run\"\n"
msgstr ""
"""


def header(language="de", charset="UTF-8", plurals="nplurals=2; plural=n != 1;"):
    return (
        f'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n'
        f'"Content-Type: text/plain; charset={charset}\\n"\n"Plural-Forms: {plurals}\\n"\n\n'
    )


def msgfmt(text, *options):
    if not shutil.which("msgfmt"):
        pytest.skip("msgfmt is absent")
    command = ["msgfmt", "--check", *options, "-o", "-", "-"]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=False)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('#: a.c:1\nmsgid "a"\nmsgstr ""', '#: a.c:1\n#, fuzzy\nmsgid "a"\nmsgstr "A"'),
        ('msgctxt "b"\nmsgid "a"\nmsgstr ""', '#, fuzzy\nmsgctxt "b"\nmsgid "a"\nmsgstr "A"'),
        ('#, c-format\nmsgid "a"\nmsgstr ""', '#, fuzzy, c-format\nmsgid "a"\nmsgstr "A"'),
        ('#, fuzzy\nmsgid "a"\nmsgstr ""\n""\n# end', '#, fuzzy\nmsgid "a"\nmsgstr "A"\n# end'),
        ('#| msgid "b"\nmsgid "a"\nmsgstr ""', '#, fuzzy\n#| msgid "b"\nmsgid "a"\nmsgstr "A"'),
        (
            '#, fuzzy\n#~ msgid "b"\n#~ msgstr ""\n\nmsgid "a"\nmsgstr ""',
            '#, fuzzy\n#~ msgid "b"\n#~ msgstr ""\n\n#, fuzzy\nmsgid "a"\nmsgstr "A"',
        ),
        ('msgid "\\303\\251"\nmsgstr ""', '#, fuzzy\nmsgid "\\303\\251"\nmsgstr "É"'),
        ('msgid "<g1>a"\nmsgstr ""', '#, fuzzy\nmsgid "<g1>a"\nmsgstr "<g1>A"'),
        (
            'msgid "a"\nmsgid_plural "as"\nmsgstr[0] "b"\nmsgstr[1] ""',
            '#, fuzzy\nmsgid "a"\nmsgid_plural "as"\nmsgstr[0] "b"\nmsgstr[1] "AS"',
        ),
    ],
)
def test_an_empty_entry_is_filled_and_flagged(fill, before, after):
    assert fill("a.po", header() + before) == header() + after


def test_a_file_with_nothing_to_fill_is_unchanged(fill):
    text = (
        'msgid   "a"\nmsgstr ""\n  "b"\n#, fuzzy\nmsgid "c"\nmsgstr "d"\n\n'
        'msgid " "\nmsgstr ""\n\nmsgid "translator-credits"\nmsgstr ""\n'
    )
    assert fill("a.po", text) == text


@pytest.mark.parametrize(
    ("target", "forms"),
    [
        ("de", ["ONE FILE", "%d FILES"]),
        ("zh-CN", ["%d FILES"]),
        ("ru", ["%d FILES"] * 3),
        ("ar", ["%d FILES", "ONE FILE", *["%d FILES"] * 4]),
        ("qqq", ["ONE FILE", "%d FILES"]),
    ],
)
def test_a_template_gets_its_languages_plurals(fill, target, forms):
    text = fill("a.pot", TEMPLATE, {'Usage:\n\t"run"': '用法：\n\t"跑" \\\n'}, target=target)
    catalogue = polib.pofile(text)
    assert list(catalogue[0].msgstr_plural.values()) == forms
    assert catalogue[1].msgstr == '\n用法：\n\t"跑" \\\n'
    assert catalogue.metadata["Language"] == target.replace("-", "_")
    assert catalogue.metadata["Content-Type"] == "text/plain; charset=UTF-8"
    assert msgfmt(text, "--use-fuzzy").returncode == 0


@pytest.mark.parametrize("start", ["", 'msgid ""\nmsgstr ""\n', 'msgid ""\nmsgstr "A: b"\n'])
def test_what_the_header_lacks_is_added(fill, start):
    text = fill("a.po", start + 'msgid "%d é"\nmsgid_plural "%d és"\nmsgstr[0] ""\n', target="pl")
    catalogue = polib.pofile(text)
    assert catalogue.metadata["Language"] == "pl"
    assert list(catalogue[0].msgstr_plural.values()) == ["%d É", "%d ÉS", "%d ÉS"]
    assert msgfmt(text, "--use-fuzzy").returncode == 0


def test_long_translations_wrap_unless_flagged(fill):
    entry = f'msgid "{"word " * 30}"\nmsgstr ""\n'
    assert fill("a.po", entry).endswith('msgstr ""\n' + f'"{"WORD " * 15}"\n' * 2)
    assert fill("a.po", "#, no-wrap\n" + entry).endswith(f'msgstr "{"WORD " * 30}"\n')


def test_the_declared_charset_is_read_and_written(fill):
    data = (header(charset="ISO-8859-1") + 'msgid "é"\nmsgstr ""\n').encode("latin-1")
    assert fill("a.po", data).endswith(b'msgstr "\xc9"\n')
    with pytest.raises(InputError, match=r"line 7: the translation has '好'.*msgconv"):
        fill("a.po", data, {"é": "好"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('msgid "a\nmsgstr ""', "line 1: .* is not PO syntax"),
        ('msgid "a"\n\nmsgid "b"\nmsgstr ""', "line 3: msgid stands where msgstr should"),
        ('msgid "a"\nmsgstr[0] ""', r"line 2: msgstr\[0\] stands where msgstr should"),
        ('msgid "a"\nmsgstr ""\nmsgid "b"', "line 3: the last entry has no msgstr"),
        ('msgid "a"\nmsgstr', "line 2: msgstr has no string"),
        ('msgid "C:\\dir"\nmsgstr ""', r"line 1: \\d is not a valid escape"),
        (header("fr_FR"), "line 2: the file translates into fr_FR, and the model into de"),
        (
            header(plurals="nplurals=2; plural=m;") + 'msgid "a"\nmsgid_plural "b"\nmsgstr[0] ""',
            "line 2: Plural-Forms is",
        ),
    ],
)
def test_a_fault_is_named_by_its_line(fill, text, message):
    with pytest.raises(InputError, match=rf"a\.po, {message}"):
        fill("a.po", text)


def test_a_real_catalogue_comes_back_filled(fill, real_files):
    catalogue = polib.pofile(str(real_files / "po" / "controlflow.po"))
    for entry in catalogue:
        entry.msgstr = ""
    text = fill("a.po", str(catalogue), lambda text: f"好 {text.strip()}", target="zh")
    assert [(entry.fuzzy, entry.msgstr.replace("好 ", "")) for entry in polib.pofile(text)] == [
        (True, entry.msgid) for entry in catalogue
    ]
    assert msgfmt(text, "--use-fuzzy").returncode == 0
