import tracemalloc

import numpy as np
import pytest

from jethro.corpus.encoded import Sentences
from jethro.errors import InputError
from jethro.smt.alignment import sharded
from jethro.smt.alignment.aligner import Aligner
from jethro.smt.alignment.bitext import Text
from jethro.smt.alignment.model import MAX_TOKENS
from jethro.smt.alignment.settings import AlignmentSettings
from jethro.smt.alignment.training import train_aligner
from jethro.text.vocabulary import Vocabulary
from jethro.workers import Workers


def bitext_of(pairs):
    return text_of([pair[0] for pair in pairs]), text_of([pair[1] for pair in pairs])


def text_of(sentences):
    vocabulary = Vocabulary.by_frequency(sentences)
    return Text.spelt(Sentences.of(map(vocabulary.encode, sentences)), vocabulary.words)


def trained(pairs, threads=1):
    return train_aligner(bitext_of(pairs), AlignmentSettings(), Workers(threads))


def as_sets(links):
    return [{tuple(link) for link in links[pair].tolist()} for pair in range(len(links))]


def aligned(pairs):
    return as_sets(trained(pairs)[1])


def spelt(word, letters):
    """A spelling that says nothing of the word's translation, or of its kin."""
    rng = np.random.default_rng(list(word.encode() + letters.encode()))
    return "".join(rng.choice(list(letters), 7))


def in_source(words):
    return [spelt(word, "abcdefghijklm") for word in words]


def in_target(words):
    return [spelt(word, "nopqrstuvwxyz") for word in words]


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
    return in_source(source), in_target(target), links


@pytest.fixture(scope="module")
def language():
    rng = np.random.default_rng(0)
    return [made_up_pair(rng) for _ in range(1500)]


def assert_close_to_gold(found, pairs):
    gold = [links for _, _, links in pairs]
    correct = sum(len(ours & theirs) for ours, theirs in zip(found, gold, strict=True))
    assert correct / sum(map(len, found)) > 0.9
    assert correct / sum(map(len, gold)) > 0.9


def test_recovers_the_links_of_a_made_up_language(language):
    assert_close_to_gold(aligned(language), language)


def test_a_saved_aligner_links_new_pairs_whatever_their_company(language, tmp_path):
    trained(language[100:])[0].save(tmp_path)
    aligner, new = Aligner.load(tmp_path), language[:100]
    together = as_sets(aligner.align(bitext_of(new), threads=1))
    assert_close_to_gold(together, new)
    assert together[:5] == [as_sets(aligner.align(bitext_of([pair]), 1))[0] for pair in new[:5]]


def test_a_rare_word_does_not_collect_untranslated_words(language):
    source = in_source(["noun1", "noun2", "rare", "noun3"])
    target = in_target(["NOUN1", "NOUN2", "RARE", "NOUN3", "ADJ4", "NOUN5", "ADJ6", "NOUN7"])
    links = aligned([*language, (source, target)])[-1]
    assert {j for i, j in links if i == 2} == {2}


NOUNS = ["noun1", "noun2", "noun3"]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (
            [word + "ish" for word in in_source(NOUNS)],
            [w + "ot" for w in in_target(map(str.upper, NOUNS))],
        ),
        (["1848", "zebra", "x"], ["1848", "zebra", "x"]),
        (["parliament", "telephone", "democracy"], ["парламент", "телефон", "демократия"]),
    ],
    ids=["stems", "same spelling", "like spelling"],
)
def test_new_words_in_an_unusual_order_are_linked_by(language, source, target):
    pair, expected = (source, target[::-1]), {(0, 2), (1, 1), (2, 0)}
    assert aligned([*language, pair])[-1] == expected
    assert as_sets(trained(language)[0].align(bitext_of([pair]), 1)) == [expected]


def test_counts_and_links_do_not_depend_on_the_thread_count(language, monkeypatch):
    monkeypatch.setattr(sharded, "CELLS_A_SHARD", 5_000)

    def results(threads):
        aligner, links = trained(language * 3, threads)
        return aligner.counts.digest(), links.digest()

    assert results(threads=5) == results(threads=1)


def test_bands_learn_what_one_does(language, monkeypatch):
    whole = trained(language)
    monkeypatch.setattr("jethro.smt.alignment.entries.ENTRIES_A_BAND", 50)
    aligner, links = trained(language)
    assert (aligner.counts.digest(), links.digest()) == (
        whole[0].counts.digest(),
        whole[1].digest(),
    )


def test_more_pairs_of_words_than_can_be_numbered_are_refused(monkeypatch):
    monkeypatch.setattr("jethro.smt.alignment.entries._MAX_ENTRIES", 5)
    with pytest.raises(InputError, match="this corpus has 6"):
        trained([(["a", "b"], ["x", "y", "z"])] * 2)


def test_memory_does_not_hold_the_pairs_of_words(monkeypatch):
    monkeypatch.setattr(sharded, "CELLS_A_SHARD", 20_000)
    monkeypatch.setattr("jethro.smt.alignment.entries.ENTRIES_A_BAND", 10_000)
    monkeypatch.setattr("jethro.spilling.BLOCK", 10_000)
    rng, words = np.random.default_rng(0), in_source([*map(str, range(2000))])
    pairs = [[[words[at] for at in side] for side in rng.choice(2000, (2, 50))] for _ in range(400)]
    together = {(source, target) for one, other in pairs for source in one for target in other}
    texts, settings = bitext_of(pairs), AlignmentSettings(ibm1_iterations=1, hmm_iterations=1)
    trained(pairs[:1])  # What is made once is not counted.
    tracemalloc.start()
    train_aligner(texts, settings, Workers(gigabytes=1e-4))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 6 * len(together)


def test_shards_learn_what_the_whole_corpus_does(language, monkeypatch):
    whole = trained(language)
    monkeypatch.setattr(sharded, "CELLS_A_SHARD", 2_000)
    aligner, links = trained(language)
    assert as_sets(links) == as_sets(whole[1])
    np.testing.assert_allclose(aligner.counts.links, whole[0].counts.links, rtol=1e-4)


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ([], []),
        ([("a", "A")], [{(0, 0)}]),
        ([("abc", "ABC")], [{(0, 0), (1, 1), (2, 2)}]),
        ([("", "A"), ("a", ""), ("", "")], [set(), set(), set()]),
        ([("a", "A"), ("", "A"), ("b", "B")], [{(0, 0)}, set(), {(0, 0)}]),
        ([("a", "A"), ("b", "B"), ("ab", "BA")] * 9, [{(0, 0)}, {(0, 0)}, {(0, 1), (1, 0)}] * 9),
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
