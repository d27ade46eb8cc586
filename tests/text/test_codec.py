import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jethro.text.codec import Codec
from jethro.text.masking import Masker
from jethro.text.splitting import mask_of
from jethro.text.tokens import Case, Mask

ENGLISH = [
    "The cat saw the dog in Paris.",
    "Paris is where the cat lives, e.g. in a box.",
    "A dog saw a cat. It ran, and it hid.",
    "asyncio is a module.",
]
AWKWARD = [
    *"ab A1.,:`\"'()[]{}<>/%$@|￭▁｟\\中文。 \t\r\x1c\x85\u2028\u0301\u200d👩",
    "uffed",
    "<b>",
]
texts = st.text() | st.lists(st.sampled_from(AWKWARD)).map("".join)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)


def learn(lines=(), language="en", *, tokenized=False, is_target=True):
    return Codec.learn(lines, language, tokenized=tokenized, is_target=is_target)[0]


@seeded
@given(texts, st.sampled_from(["en", "zh", "gn"]), st.booleans())
def test_tokens_rebuild_their_line(text, language, tokenized):
    codec = learn(ENGLISH, language, tokenized=tokenized, is_target=False)
    tokens = codec.encode(text)
    assert all(text[token.start : token.end] == token.surface for token in tokens)
    assert "".join("".join(token.surface for token in tokens).split()) == "".join(text.split())
    assert [token.word for token in tokens] == codec.words(text)


@seeded
@given(texts)
def test_any_text_is_restored_up_to_white_space(text):
    codec = learn()
    restored = codec.decode(codec.words(text)).text
    assert (
        unicodedata.normalize("NFC", restored).split() == unicodedata.normalize("NFC", text).split()
    )


@seeded
@given(texts, st.sampled_from(["en", "zh"]))
def test_copying_every_token_gives_the_source_on_one_line(text, language):
    tokens = learn(ENGLISH, language, is_target=False).encode(text)
    rendered = learn(ENGLISH).decode(tokens, tokens)
    assert rendered.text.split() == text.split()
    assert [rendered.text[start:end] for start, end in rendered.spans] == [
        token.surface for token in tokens
    ]


@pytest.mark.parametrize(
    "line",
    [
        *ENGLISH,
        ":class:`.datetime` takes ``x=1`` (or *y*).",
        '"The cat," it said, "isn\'t here."',
        "os.path and max_size keep their case. iOS too.",
        "Use a ||| b, <unk>, foo@@, ▁x, ￭ and ￭￭y.",
    ],
)
def test_ordinary_text_is_restored_exactly(line):
    codec = learn(ENGLISH)
    assert codec.decode(codec.words(line)).text == line


def test_a_word_is_spelt_the_same_in_every_context():
    assert learn(ENGLISH).words('Cat (cat), "cat" **cat**/cat. Cat!').count("cat") == 6


@pytest.mark.parametrize(
    ("surface", "mask"),
    [
        *[
            (number, Mask.NUMBER)
            for number in [
                "7",
                "3.12.1",
                "2,000",
                "-5",
                "£2,000",
                "5€",
                "1.5%",
                "1e-6",
                "0.85.x",
                "v2.0",
                "3.13.0rc1",
                "2.0-beta.1",
                "3.x",
                "08:30",
                "2024-01-05",
                "100 nM",
                "3-5",
                "2^10",
                "1 000 000,5",
            ]
        ],
        ("%.1f%%", Mask.PLACEHOLDER),
        *[
            (p, Mask.PLACEHOLDER)
            for p in [
                "%s",
                "%1$d",
                "%(n)s",
                "%.1f",
                "{0}",
                "{{ a.b }}",
                "{名}",
                "$HOME",
                "${A_B}",
                "%url%",
                "%H:%M",
                "%ju",
                "%n",
                "%+-5d",
                "%<n>s",
                "%#@n@",
                "%%",
                "{a-b}",
                "{0,-10}",
                "$(FILE)",
                "%1",
                "%-5zu",
                "{{ a | b }}",
                "{% if a %}",
                "%{n}",
                "{a[0]!r:>4}",
                "{n, plural, one {# {a}} other {# b}}",
            ]
        ],
        *[
            (tag, Mask.TAG)
            for tag in [
                "</b>",
                "<br/>",
                '<a href="/a?x=1&amp;y=2">',
                '<a href = "/" data-open>',
                "<a\nhref=/a>",
                "<a %(b)s>",
                "<0>",
                "<!-- a b -->",
                "[/b]",
            ]
        ],
        *[
            (url, Mask.URL)
            for url in ["git://a.org/{id}/b", "https://a.org/?l[]=a*b", "file:///文件/a"]
        ],
        ("josé@example.org", Mask.EMAIL),
        ("https://example.org/A_(b)?q=1#Top", Mask.URL),
        ("Help.Desk@example.org", Mask.EMAIL),
        *[(word, None) for word in ["A7", "3rd", "क्या", "தமிழ்", "می‌روم"]],
        *[(emoji, Mask.EMOJI) for emoji in ["👩‍👩‍👧", "👍🏽", "🇵🇾", "❤️", "1️⃣"]],
        *[(role, Mask.ROLE) for role in [":func:`a.b`", ":py:mod:`!x`", ":ref:`事件 <a-b>`"]],
        *[
            (code, Mask.CODE)
            for code in [
                "``x[1:-1]``",
                "``a. B <b>``",
                "`ls -l`",
                "`a <b>`_",
                "&#124;",
                "os.cwd()",
                "[X,1]",
                "[]",
                "x[i]",
                "|||",
                "｟x｠",
                "°C",
                "--no-color",
                "os.path.join",
                "example.com/help",
                "/usr/share/a.txt",
                "C:\\Users\\a",
                "<code>import a</code>",
                "\\n",
                "(&O)",
            ]
        ],
    ],
)
@pytest.mark.parametrize(("language", "frame"), [("en", "see ({})."), ("zh", "参见{}。")])
def test_what_stays_whole(surface, mask, language, frame):
    tokens = learn(language=language).encode(frame.format(surface))
    assert (surface, mask) in [(token.surface, mask_of(token.surface)) for token in tokens]


@pytest.mark.parametrize("text", ["UTF-5", "3%-5", "3月-5月", "f(x)-5", "--5"])
def test_a_dash_after_a_word_or_a_quantity_is_no_minus(text):
    assert "5" in [token.surface for token in learn().encode(text)]


@pytest.mark.parametrize(
    "text",
    [
        "I don`t know what you`re doing",
        "[MUSIC] [Sí]",
        "♪Hello ●Open",
        "e.g. end.Next and/or",
        "a <b and c> d",
        "well--maybe",
    ],
)
def test_prose_is_no_mask(text):
    assert not [token for token in learn().encode(text) if mask_of(token.surface)]


@pytest.mark.parametrize(
    ("text", "surfaces"),
    [
        ("2024년", ["2024", "년"]),
        ("iPhone에서", ["iPhone", "에서"]),
        ("%1%2", ["%1", "%2"]),
        ("https://a.org/了解更多。", ["https://a.org/", "了解更多", "。"]),
    ],
)
def test_what_comes_apart(text, surfaces):
    assert [token.surface for token in learn().encode(text)] == surfaces


def test_a_source_word_is_itself_beside_a_mask():
    words = learn(ENGLISH, is_target=False).words("<x1/>cat😆 dog[1].")
    assert words == ["<x1/>￭", "cat", "￭😆", "dog", "￭[1]", "￭."]


def test_japanese_sentences_are_not_spaced():
    codec = learn(language="ja")
    assert (
        codec.decode(codec.words("猫です。") + codec.words("犬です。")).text == "猫です。犬です。"
    )


def test_a_known_word_between_copied_signs_keeps_touching_them():
    source = learn(language="zh", is_target=False).encode("和≤x≥")
    _, opening, _, closing = source
    assert learn().decode(["and", opening, "x", closing], source).text == "and ≤x≥"


def test_sentence_starts_are_truecased():
    codec = learn(ENGLISH)
    assert codec.words("The dog") == ["the", "dog"]
    assert codec.words("Paris saw") == ["Paris", "saw"]


def test_a_corpus_in_lower_case_gives_output_in_lower_case():
    assert learn([line.lower() for line in ENGLISH]).decode(["the", "cat"]).text == "the cat"


@pytest.mark.parametrize(
    "line", ["THE CAT IN PARIS", "The Cat In Paris", "The Cat in Paris", "the CAT in Paris"]
)
def test_a_source_in_capitals_falls_back_on_known_forms(line):
    assert learn(ENGLISH, is_target=False).words(line) == ["the", "cat", "in", "Paris"]


def test_copied_words_keep_their_surface_and_are_spaced():
    source = learn(language="zh", is_target=False).encode("size是%s猫")
    size, _, placeholder, _ = source
    assert learn(ENGLISH).decode([size, "is", placeholder, "cat"], source).text == "size is %s cat"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("The dog saw %s.", "The cat saw %s."),
        ("the dog saw %s.", "the cat saw %s."),
        ("THE DOG SAW %s.", "THE CAT SAW %s."),
        ("The Dog Saw %s.", "The Cat Saw %s."),
        ("The Dog saw %s.", "The Cat saw %s."),
        ("The DOG saw %s.", "The CAT saw %s."),
        ("asyncio dog saw %s.", "The cat saw %s."),
    ],
)
def test_a_translation_is_cased_like_its_source(source, expected):
    codec = learn(ENGLISH, is_target=False)
    tokens = Masker("en", "en", "LATIN").mask(codec.encode(source))
    casing = codec.casing(tokens, [(at, at) for at in range(5)], continues=False)
    assert (
        learn(ENGLISH).decode(["the", "cat", "saw", tokens[3], "￭."], tokens, casing).text
        == expected
    )


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("ja", "ファイルを開く", ["ファイル", "を", "開く"]),
        ("th", "เปิดไฟล์นี้ ไม่ได้", ["เปิด", "ไฟล์", "นี้", "ไม่", "ได้"]),
    ],
)
def test_japanese_and_thai_are_segmented_and_joined_again(language, text, words):
    assert learn(language=language, is_target=False).words(text) == words
    target = learn([text], language)
    assert target.decode(target.words(text)).text == text


@pytest.mark.parametrize(
    ("language", "text"), [("fr", "l'été"), ("ko", "한국어"), ("ja", "ガイド")]
)
def test_normal_forms_give_the_same_words(language, text):
    codec, decomposed = learn(language=language), unicodedata.normalize("NFD", text)
    assert codec.words(decomposed) == codec.words(text)
    assert "".join(token.surface for token in codec.encode(decomposed)) == decomposed


@pytest.mark.parametrize("code", ["zh", "zh-CN", "ZH_Hans"])
def test_chinese_is_segmented_and_its_spacing_ignored(code):
    codec = learn(language=code, is_target=False)
    assert codec.words("函数返回列表") == ["函数", "返回", "列表"]
    assert codec.words("调用``f``函数，返回3个") == codec.words("调用 ``f`` 函数， 返回 3 个")


@pytest.mark.parametrize("line", ["使用 Python 的 ``x`` 函数，好。", "使用Python的``x``函数，好。"])
def test_a_chinese_target_is_spaced_like_its_corpus(line):
    codec = learn([line], "zh")
    assert codec.decode(codec.words(line)).text == line


def test_no_space_strays_beside_chinese_punctuation():
    assert learn(language="zh").decode(["好", "，", "(￭", "a", "￭)", "。"]).text == "好，(a)。"


def test_tokenized_text_is_left_alone():
    codec = learn(ENGLISH, tokenized=True)
    assert codec.words("The  a.b ￭, 3") == ["The", "a.b", "￭,", "3"]
    assert codec.decode(["the", "￭,", "3"]).text == "the ￭, 3"
    assert [token.mask for token in codec.encode("3 %s")] == [None, None]


@pytest.mark.parametrize("is_target", [False, True])
def test_a_saved_codec_gives_the_words_that_were_learnt(tmp_path, is_target):
    codec, sentences = Codec.learn(ENGLISH, "en", tokenized=False, is_target=is_target)
    codec.save(tmp_path / "codec.json")
    loaded = Codec.load(tmp_path / "codec.json")
    assert loaded == codec
    assert [loaded.words(line) for line in ENGLISH] == sentences


def test_adopted_and_plain_words():
    codec = learn(ENGLISH)
    tokens = learn(language="zh", is_target=False).encode("调用f(Cat)")
    assert [codec.adopt(token) for token in tokens[1:]] == codec.words("f(Cat)")
    assert [codec.plain(word) for word in codec.words("f(Cat)")] == ["f", "(", "cat", ")"]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("gn", "Mba'e'ỹ 'he'i'", ["Mba'e'ỹ", "'", "he'i", "'"]),
        ("grn-PY", "mba'e", ["mba'e"]),
        ("uz", "o‘zbek ma'no", ["o‘zbek", "ma'no"]),
        ("quz", "t'anta", ["t'anta"]),
        ("uk", "м'ясо 5'e %s'i", ["м'ясо", "5", "'", "e", "%s", "'", "i"]),
        ("fr", "l'eau", ["l", "'", "eau"]),
    ],
)
def test_an_apostrophe_is_part_of_a_word_where_it_is_a_letter(language, text, expected):
    codec = learn(language=language)
    assert [token.surface for token in codec.encode(text)] == expected
    assert codec.decode(codec.words(text)).text == text


def test_a_word_with_an_apostrophe_is_truecased_as_any_other():
    codec = learn(["Ha'e oho.", "Che ha'e."], "gn", is_target=False)
    assert codec.words("Ha'e Ha'e HA'E") == ["ha'e"] * 3
    assert codec.encode("Ha'e")[0].case is Case.TITLE
    assert codec.decode(["ha'e"]).text == "Ha'e"


@pytest.mark.parametrize(("usual", "other"), ["'’", "’'"])
def test_an_apostrophe_that_is_a_letter_counts_as_its_usual_form(usual, other):
    codec = learn([f"ha{usual}e mba{usual}e ha{other}e"], "gn")
    assert codec.words(f"mba{other}e mba{usual}e") == [f"mba{usual}e"] * 2
    assert codec.encode(f"mba{other}e")[0].surface == f"mba{other}e"
