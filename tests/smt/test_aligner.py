import numpy as np
import pytest

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.errors import InputError
from jethro.smt.alignment.aligner import AlignmentSettings, align, train
from jethro.smt.alignment.bitext import Bitext
from jethro.smt.alignment.model import MAX_TOKENS
from jethro.text.vocabulary import Vocabulary


def encoded(pairs):
    sides = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    source, target = (Vocabulary.by_frequency(side) for side in sides)
    corpus = ParallelCorpus(
        Sentences.of(map(source.encode, sides[0])), Sentences.of(map(target.encode, sides[1]))
    )
    return corpus, source, target


def aligned(pairs):
    links = align(*encoded(pairs), AlignmentSettings(), threads=1)
    assert len(links.offsets) == len(pairs) + 1
    return [{tuple(link) for link in links[pair].tolist()} for pair in range(len(pairs))]


def made_up_pair(rng):
    """A Zipfian language whose translation swaps adjectives and nouns, and adds particles."""
    source, target, links = [], [], set()
    for _ in range(rng.integers(2, 7)):
        phrase = [f"{kind}{rng.zipf(1.4) % 500}" for kind in ["adj", "noun"][rng.integers(2) :]]
        if set(phrase) & set(source):
            continue  # Nothing could tell which copy of a repeated word is meant.
        for offset, word in reversed(list(enumerate(phrase))):
            links.add((len(source) + offset, len(target)))
            target.append(word.upper())
        source += phrase
        if rng.random() < 0.2:
            target.append("PARTICLE")
    return source, target, links


@pytest.fixture(scope="module")
def language():
    rng = np.random.default_rng(0)
    return [made_up_pair(rng) for _ in range(1500)]


def test_recovers_the_links_of_a_made_up_language(language):
    found, gold = aligned(language), [links for _, _, links in language]
    correct = sum(len(ours & theirs) for ours, theirs in zip(found, gold, strict=True))
    assert correct / sum(map(len, found)) > 0.95
    assert correct / sum(map(len, gold)) > 0.95


def test_a_rare_word_does_not_collect_untranslated_words(language):
    source = ["noun1", "noun2", "rare", "noun3"]
    target = ["NOUN1", "NOUN2", "RARE", "NOUN3", "ADJ4", "NOUN5", "ADJ6", "NOUN7"]
    links = aligned([*language, (source, target)])[-1]
    assert {j for i, j in links if i == 2} == {2}


def test_parameters_and_links_do_not_depend_on_the_thread_count(language):
    corpus, source, target = encoded(language)
    settings = AlignmentSettings()

    def results(threads):
        forward, backward = train(Bitext(corpus), len(source), len(target), settings, threads)
        links = align(corpus, source, target, settings, threads)
        return [*forward, *backward, links.pairs, links.offsets]

    np.testing.assert_equal(results(threads=5), results(threads=1))


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ([], []),
        ([("a", "A")], [{(0, 0)}]),
        ([("abc", "ABC")], [{(0, 0), (1, 1), (2, 2)}]),
        ([("", "A"), ("a", ""), ("", "")], [set(), set(), set()]),
        ([("a", "A"), ("", "A"), ("b", "B")], [{(0, 0)}, set(), {(0, 0)}]),
        ([("a", "A"), ("b", "B")] * 9 + [("ab", "BA")], [{(0, 0)}] * 18 + [{(0, 1), (1, 0)}]),
    ],
)
def test_tiny_corpora(pairs, expected):
    assert aligned(pairs) == expected


def test_the_longest_sentences_do_not_underflow():
    words = [str(word) for word in range(MAX_TOKENS)]
    dictionary = [([word], [word]) for word in words]
    links = aligned([*dictionary * 3, (words, words[::-1])])[-1]
    assert links <= {(i, MAX_TOKENS - 1 - i) for i in range(MAX_TOKENS)}
    assert len(links) > 0.95 * MAX_TOKENS


def test_a_longer_sentence_is_refused_by_number():
    with pytest.raises(InputError, match="Pair 2 has a sentence of 256 tokens"):
        aligned([("a", "A"), ("a", "A" * (MAX_TOKENS + 1))])
