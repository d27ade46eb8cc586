import math

import lxml.html
import pytest
from matplotlib.image import imread
from toy_language import SYSTEMS

from jethro.smt.rules.sides import Sides
from jethro.translation.explaining.page import as_html
from jethro.translation.explaining.picture import save_picture

LINE = "La kato granda vidas la kato ruga."
every_system = pytest.mark.parametrize("system", SYSTEMS)


def explain(model, system, line=LINE, **options):
    return model.explain(line, system=system, exact_matches=False, threads=1, **options)


@every_system
def test_it_explains_the_translation_that_translate_gives(model, system):
    line = f"{LINE} La <b>muso</b> amas %s."
    explanation = explain(model, system, line)
    [result] = model.translate([line], system=system, exact_matches=False, confidence=True)
    words = [word for sentence in explanation.sentences for word in sentence.words]
    assert explanation.text == result.text
    assert [(w.text, w.span) for w in words] == [(w.text, w.span) for w in result.words]
    assert [w.confidence for w in words] == pytest.approx(
        [w.confidence for w in result.words], abs=0.01
    )
    assert all(0 <= word.confidence <= 1 for word in words)
    score = sum(f.value * f.weight for each in explanation.sentences for f in each.features)
    assert score == pytest.approx(result.score if result.features else 0, abs=1e-3)


@pytest.mark.parametrize("system", ["rnnsearch+advice", "transformer+advice"])
def test_the_gate_mixes_the_two_probabilities_into_the_words_own(model, system):
    [sentence] = explain(model, system).sentences
    for word in sentence.words:
        gate, advice = word.advice.gate, word.advice
        mixed = (1 - gate) * advice.network_probability + gate * advice.advice_probability
        assert word.probability == pytest.approx(mixed, abs=1e-4)
        assert math.isclose(word.probability, word.confidence, abs_tol=0.02)
        assert not any(advice.covered[each.position] for each in advice.recommendations)
    big, cat = sentence.words[1:3]
    assert ("big", 2) in [(each.text, each.position) for each in big.advice.recommendations]
    assert (big.advice.covered[2], cat.advice.covered[2]) == (False, True)


@pytest.mark.parametrize("system", ["transformer", "mirror"])
def test_attention_is_in_the_order_of_the_source(model, system):
    [sentence] = explain(model, system).sentences
    [sees] = [word for word in sentence.words if word.text == "sees"]
    assert sentence.source_words[sees.attention.index(max(sees.attention))] == "vidas"


def test_icdms_context_is_what_disambiguate_gives(model):
    [sentence] = explain(model, "hiero+icdm", "La kato vidas.").sentences
    rule = next(rule for rule in sentence.rules if rule.context_weights and "X" not in rule.source)
    span = sentence.source_spans[rule.positions[0]][0], sentence.source_spans[rule.positions[-1]][1]
    ranked = model.disambiguate("La kato vidas.", span, system="hiero+icdm").candidates
    [same] = [each for each in ranked if each.text.replace(" ", "") == rule.target.replace(" ", "")]
    assert rule.context_weights == pytest.approx(same.context_weights)


@pytest.mark.parametrize("places", [[3], [-1, 4, -2], [2, -1, 6, 7, -2, 9], [-1, 2, -2, 7]])
def test_a_side_is_rebuilt_from_its_places(places):
    assert Sides.of_places(places).places()[0].tolist() == places


@pytest.mark.parametrize("system", ["phrase", "rnnsearch"])
def test_support_counts_the_pairs_that_have_both_phrases(copy, system):
    copy.learn("La zebro amas la muso.", "The zebra likes the mouse.")
    [sentence] = explain(copy, system, "La kato vidas la zebro.", examples=3).sentences
    for each in sentence.support:
        assert len(each.examples) == min(each.count, 3)
        for pair in each.examples:
            assert each.source.lower().replace(" .", ".") in pair.source.lower()
            assert each.target.replace(" .", ".") in pair.target.lower()
    [zebra] = [each for each in sentence.support if "zebra" in each.target]
    assert (zebra.count, zebra.examples[0].origin) == (1, "taught")


def test_each_rule_and_sentence_says_where_it_comes_from(copy):
    copy.learn("Zebro amas.", "Zebra likes.")
    first, second = copy.explain(
        "Zebro amas. Zebro xyz birdo", glossary={"birdo": "owl"}, system="phrase"
    ).sentences
    assert (first.origin, second.origin) == ("taught", "model")
    assert {rule.origin for rule in second.rules} == {"taught", "copied", "glossary"}


def test_the_page_and_the_picture_keep_text_as_text(copy, tmp_path):
    hostile = '</td><script>alert(1)</script><img src="//example.org/x">'
    copy.learn(f"La zebro vidas la kato. {hostile}", f"The zebra sees the cat. {hostile}")
    explanation = explain(copy, "combined", f"La zebro vidas $\\frac$ {hostile}")
    page = lxml.html.fromstring(as_html(explanation))
    assert not page.xpath("//script | //img | //*[@src or @href]")
    assert hostile in page.text_content()
    save_picture(explanation, tmp_path / "why.png")
    assert imread(tmp_path / "why.png").std() > 0.05
