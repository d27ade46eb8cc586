import pytest
from toy_language import toy_pairs

from jethro.batching import batches_within
from jethro.translation.assembling import Assembler

SENTENCES = [source for source, _ in toy_pairs(9, seed=5)]
LINE = " {} <b>{}  {}\n{}</b> La zebro vidas 12. {} {} {} {} La zebro amas la kato. ".format(
    *SENTENCES
)


def test_a_turn_is_within_the_limit_or_has_one_item():
    turns = batches_within([9, 2, 3, 1, 9, 1, 4, 1], int, 5)
    assert [*turns] == [[9], [2, 3], [1], [9], [1, 4], [1]]
    assert not [*batches_within([], int, 5)]


@pytest.mark.parametrize("system", ["phrase", "combined"])
@pytest.mark.parametrize("nbest", [None, 3])
def test_a_line_in_turns_is_translated_as_it_is_at_once(model, system, nbest):
    options = {"system": system, "nbest": nbest, "glossary": {"hundo": "wolf"}, "threads": 1}
    *pauses, found = model.translate_in_turns(LINE, 50, **options)
    [whole] = model.translate([LINE], **options)
    assert len(pauses) > 2
    assert not any(pauses)
    assert (found.text, found.alignment) == (whole.text, whole.alignment)
    assert [each.text for each in found.alternatives] == [each.text for each in whole.alternatives]
    assert found.score == pytest.approx(whole.score, abs=1e-3)


def test_each_alternative_is_put_together_in_a_turn_of_its_own(model, monkeypatch):
    rendered, render = [], Assembler.render
    monkeypatch.setattr(Assembler, "render", lambda *given: rendered.append(1) or render(*given))
    counts = [len(rendered) for _ in model.translate_in_turns(LINE, 50, system="phrase", nbest=3)]
    assert {*counts} == {*range(7)}


def test_what_is_taught_between_turns_serves_others_and_leaves_the_line_alone(copy):
    options, short = {"system": "phrase", "threads": 1}, "La muso amas la zebro."
    copy.learn("La zebro vidas la kato.", "The zebra sees the cat.")
    [whole] = copy.translate([LINE], **options)
    turns = copy.translate_in_turns(LINE, 50, **options)
    while (found := next(turns)) is None:
        copy.learn("La zebro vidas la kato.", "The okapi sees the cat.")
        assert "okapi" in copy.translate([short], **options)[0].text
    assert "zebra" in whole.text
    assert found == whole
