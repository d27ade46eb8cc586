import logging

import pytest

from jethro.errors import InputError
from jethro.evaluation.scores import bleu, score_systems


def test_bleu_equals_a_count_by_hand():
    expected = 100 * (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25
    score = bleu(["A b c d x"], [["a b c d e"]], language="en", tokenized=True)
    assert score == pytest.approx(expected)


@pytest.mark.parametrize(
    ("output", "references", "language", "tokenized", "perfect"),
    [
        ("a b c d.", ["a b c d ."], "en", False, True),
        ("a b c d.", ["a b c d ."], "en", True, False),
        ("A b c d", ["a b c d"], "en", False, False),
        ("你好 世界", ["你好世界"], "ZH_Hans", False, True),
        ("a b c d", ["w x y z", "a b c d"], "en", True, True),
    ],
)
def test_what_counts_as_a_match(output, references, language, tokenized, perfect):
    score = bleu([output], [[line] for line in references], language=language, tokenized=tokenized)
    assert (score == pytest.approx(100)) == perfect


def test_significance_is_against_the_first_system(caplog):
    caplog.set_level(logging.INFO)
    reference = [f"this is line {n} of the text ." for n in range(100)]
    poor = [line.replace("the", "a") for line in reference]
    outputs = {"poor": poor, "same": poor, "close": reference[:1] + poor[1:], "good": reference}
    evaluation = score_systems(outputs, [reference], language="en", tokenized=True)
    scores = evaluation.systems
    assert scores["poor"].p_value is None
    assert scores["same"].p_value == 1
    assert scores["good"].p_value < 0.01 < 0.05 < scores["close"].p_value
    assert (scores["good"].bleu, scores["good"].chrf) == pytest.approx((100, 100))
    assert "case:lc|eff:no|tok:none" in evaluation.signature
    assert not caplog.records


@pytest.mark.parametrize(("outputs", "reference"), [(["a"], ["a", "b"]), ([], [])])
def test_unusable_references(outputs, reference):
    with pytest.raises(InputError):
        score_systems({"a": outputs}, [reference], language="en", tokenized=False)
