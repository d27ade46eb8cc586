import pytest

from jethro.evaluation.adequacy import Band, Expected, count_adequacy


def count(output, *references, frequencies=None, masked=()):
    expected = Expected.of([line.split() for line in references], masked)
    return count_adequacy(
        [output.split()],
        [expected],
        stop_words={"the"},
        frequencies=frequencies,
        unknown_mark="<unk>",
    )


@pytest.mark.parametrize(
    ("output", "references", "dropped", "of"),
    [
        ("dog cat", ["the cat , the dog 。"], 0, 2),
        ("cat sees", ["cat sees cat"], 1, 3),
        ("cat cat cat", ["cat dog"], 1, 2),
        ("", ["猫 42"], 2, 2),
        ("<unk> sleeps", ["cat sleeps"], 1, 2),
        ("cat", ["big cat sleeps", "large cat sleeps"], 1, 2),
        ("cat", ["cat cat", "cat"], 0, 1),
        ("cat", ["cat sleeps", ""], 1, 2),
    ],
)
def test_a_content_word_is_owed_as_often_as_every_reference_has_it(output, references, dropped, of):
    found = count(output, *references)
    assert (found.dropped_words, found.content_words) == (dropped, of)
    assert found.dropped == 100 * dropped / of


@pytest.mark.parametrize(
    ("output", "references", "repeated", "among"),
    [
        ("cat cat cat dog", ["cat dog"], 2, 4),
        ("cat cat", ["cat cat"], 0, 2),
        ("fish", ["cat"], 0, 1),
        ("fish fish", ["cat"], 1, 2),
        ("the the cat ! !", ["the cat"], 0, 3),
        ("<unk> <unk>", ["cat dog"], 0, 2),
        ("cat cat cat", ["cat", "cat cat"], 1, 3),
    ],
)
def test_a_repeat_is_a_copy_that_no_reference_allows(output, references, repeated, among):
    found = count(output, *references)
    assert (found.repeated_words, found.output_words) == (repeated, among)
    assert found.repeats == 1000 * repeated / among


def test_words_fall_into_bands_by_their_frequency():
    frequencies = {"a": 1, "b": 2, "c": 4, "d": 5, "e": 19, "f": 20, "g": 99, "the": 100, ".": 500}
    reference = "new 42 a b c d e f g g the ."
    found = count("42 a a b d e g the .", reference, frequencies=frequencies, masked={"42"})
    assert found.rare_words == {
        "0": Band(0, 0, 1),
        "1": Band(100, 1, 1),
        "2-4": Band(50, 1, 2),
        "5-19": Band(100, 2, 2),
        "20-99": Band(100 / 3, 1, 3),
        "100+": Band(100, 1, 1),
    }


def test_a_word_in_another_line_is_neither_found_nor_repeated():
    expected = [Expected.of([["cat"]]), Expected.of([["dog", "fish", "bird"]])]
    outputs = [["cat", "dog"], ["cat", "fish", "bird"]]
    found = count_adequacy(outputs, expected, stop_words=(), frequencies=None)
    assert (found.dropped, found.repeats, found.rare_words) == (25, 0, None)


def test_a_rate_of_nothing_is_none():
    found = count("", "", frequencies={})
    assert (found.dropped, found.repeats) == (None, None)
    assert set(found.rare_words.values()) == {Band(None, 0, 0)}
