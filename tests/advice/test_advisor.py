import numpy as np
from tiny_networks import WEIGHTS

from jethro.advice.advisor import AdvisorBuilder
from jethro.advice.settings import AdviceSettings
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.smt.alignment.links import Links
from jethro.smt.lm.estimation import LanguageModelSettings, estimate
from jethro.smt.rules.building import build_table
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.settings import RuleSettings
from jethro.workers import Workers

COMMON, SIZE = 3, 40


def test_training_advice_knows_nothing_that_only_its_own_sentence_taught():
    # Every sentence has a word of its own, and occurs twice.
    text = Sentences.of([[COMMON, word] for word in range(COMMON + 1, SIZE)] * 2)
    corpus, links = ParallelCorpus(text, text), Links.of([[(0, 0), (1, 1)]] * len(text))
    lexicon = Lexicon.count(corpus, links, SIZE, SIZE)
    advisor = AdvisorBuilder(
        corpus=corpus,
        links=links,
        table=build_table(corpus, links, lexicon, RuleSettings(), Workers()),
        lexicon=lexicon,
        full_model=estimate(text, LanguageModelSettings(), Workers()),
        weights=WEIGHTS,
        is_stop_word=np.zeros(SIZE, dtype=bool),
        vocabulary_size=SIZE,
        settings=AdviceSettings(folds=4),
        rule_settings=RuleSettings(),
        lm_settings=LanguageModelSettings(),
        workers=Workers(),
    ).build()

    def first_advice(recommender, source):
        covered, nothing = np.zeros((1, 2), dtype=bool), np.zeros((1, 0), np.int32)
        found = recommender.recommend(source[None], covered, nothing.astype("f"), nothing, 5)
        return set(found.words[found.positions >= 0])

    for source in text:
        held_out, sentence = advisor.for_training_on(source), Sentences.of([source])
        assert first_advice(advisor.recommender, source) == set(source)
        assert first_advice(held_out, source) == {COMMON}
        seen = advisor.recommender.language_model.perplexity(sentence)
        assert held_out.language_model.perplexity(sentence) > 1.2 * seen
