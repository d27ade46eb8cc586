import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_language import SYSTEMS

LINE, TEXT = "La kato granda vidas la hundo.", "The big cat sees the dog."
every_system = pytest.mark.parametrize("system", SYSTEMS)


def complete(model, line, prefix, system="phrase", **options):
    options = {"exact_matches": False, "threads": 1} | options
    return model.complete(line, prefix, system=system, **options)


@every_system
def test_any_start_of_the_translation_is_finished_as_it(model, system):
    assert {
        complete(model, LINE, TEXT[:end], system)[0] for end in (0, 1, 3, 4, 6, 14, 24, 25)
    } == {TEXT}


@pytest.mark.parametrize("system", ["phrase", "hiero", "rnnsearch", "combined"])
@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        ("The huge cat s", "The huge cat sees the dog."),
        ("The big cat fol", "The big cat follows the dog."),
        ("the  BIG cat sees ", "the  BIG cat sees the dog."),
    ],
)
def test_it_goes_on_from_other_words_than_its_own(model, system, prefix, expected):
    assert complete(model, LINE, prefix, system) == [expected]


def test_a_line_of_several_sentences_goes_on_in_the_right_one(model):
    line = f"La muso amas la fiso. {LINE} La birdo trovas la muso."
    [text] = complete(model, line, "Mice love fish. The big c")
    assert text == f"Mice love fish. {TEXT} The bird finds the mouse."


@pytest.mark.parametrize("system", ["phrase", "transformer"])
def test_masks_tags_and_terms_are_written_once_whoever_types_them(model, system):
    line = "La <b>kato</b> vidas https://example.org/a."
    for prefix in "The", "The <b>", "The <b>lyn", "The <b>lynx</b> sees https://ex":
        [text] = complete(model, line, prefix, system, glossary={"kato": "lynx"})
        assert [text.count(x) for x in ("<b>", "</b>", "lynx", "https://example.org/a")] == [1] * 4


def test_a_taught_translation_comes_first_while_it_fits(copy):
    copy.learn(LINE, "The tomcat eyes a cur.")
    assert complete(copy, LINE, "The ", exact_matches=True, nbest=2) == [
        "The tomcat eyes a cur.",
        TEXT,
    ]
    assert complete(copy, LINE, "The b", exact_matches=True)[0].startswith("The big ")


pieces = st.sampled_from(
    ["The", "cat", "se", " ", ".", "%s", "<b>", "3", "\n", "ß", "猫", "￭", "(", "a a a a"]
)


@settings(max_examples=60)
@given(
    st.sampled_from([LINE, "", "%s", "La %s kato. La 3 <b>hundo</b>!"]),
    st.lists(pieces, max_size=6).map("".join),
    st.sampled_from(["phrase", "hiero", "rnnsearch+advice", "transformer+advice", "combined"]),
)
def test_completions_are_distinct_and_start_with_what_was_typed(model, line, prefix, system):
    texts = complete(model, line, prefix, system, nbest=3, glossary={"hundo": "wolf"})
    assert 1 <= len(texts) == len(set(texts)) <= 3
    assert all(text.startswith(prefix) for text in texts)


@pytest.mark.parametrize("system", ["phrase", "combined"])
@pytest.mark.parametrize(
    ("line", "prefix", "glossary", "rest"),
    [
        ("La kato vidas la hundo.", "I think that the", {"kato": "puss"}, " puss sees the dog."),
        ("La kato vidas la hundo.", "The cat sees the", {"kato": "puss"}, " dog."),
        ("La kato vidas la hundo.", "The cat sees the big old", {"hundo": "wolf"}, " wolf."),
        ("La kato vidas la hundo.", "The", {"hundo": "theme"}, " cat sees the theme."),
        ("La <b>kato</b> vidas la hundo.", "", {}, "The <b>cat</b> sees the dog."),
        ("La <b>kato</b> vidas la hundo.", "A <b>c", {}, "at</b> sees the dog."),
        ("La <b>kato</b> vidas la hundo.", "The <b>cat<", {}, "/b> sees the dog."),
        ("La kato vidas la %s.", "The cat sees the %", {}, "s."),
        ("La kato vidas la 255.", "The cat sees the 2", {}, "55."),
    ],
)
def test_what_follows(model, system, line, prefix, glossary, rest):
    assert complete(model, line, prefix, system, glossary=glossary) == [prefix + rest]


def test_a_taught_sentence_of_a_line_is_finished_as_taught(copy):
    copy.learn("Malfermu.", "Open the sandbox.")
    copy.learn("Bone.", "OK.")
    assert complete(copy, "Bone. Malfermu.", "OK. Open the s", exact_matches=True) == [
        "OK. Open the sandbox."
    ]
