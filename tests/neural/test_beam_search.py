from collections import Counter
from itertools import count, product

import numpy as np
import pytest
from tiny_networks import KINDS, KNOWN, batch_of, random_sentences, reading_of, tiny_network

from jethro.corpus.encoded import Sentences
from jethro.neural.beam_search import beam_search
from jethro.neural.settings import BeamSettings, Switches
from jethro.text.vocabulary import BOS, EOS, UNK

KEEPING = Switches(keep_unknown=True)


def forced_score(network, source, words):
    return network.score(batch_of([source], [words])).reference.sum().item()


@pytest.mark.parametrize("exponent", [0.0, 1.0])
@pytest.mark.parametrize("kind", KINDS)
def test_beam_scores_equal_teacher_forced_scores(kind, exponent):
    network, sources = tiny_network(kind), random_sentences(np.random.default_rng(1), 5)

    found = beam_search(network, reading_of(sources), BeamSettings(3, exponent), switches=KEEPING)

    for source, hypotheses in zip(sources, found, strict=True):
        assert len(hypotheses) >= 3
        assert [each.score for each in hypotheses] == sorted(each.score for each in hypotheses)[
            ::-1
        ]
        for each in hypotheses:
            expected = forced_score(network, source, each.words) / (len(each.words) + 1) ** exponent
            assert each.score == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("ratio", [0.01, 3.0])
@pytest.mark.parametrize("kind", KINDS)
def test_every_hypothesis_copies_each_mask_and_writes_no_other(kind, ratio):
    masks = np.array([4, 5, KNOWN + 1], dtype=np.int32)  # The network has never seen the last.
    sources = Sentences.of([*random_sentences(np.random.default_rng(2), 8), [4, 5] * 7])
    settings = BeamSettings(3, max_length_ratio=ratio)

    found = beam_search(
        tiny_network(kind), reading_of(sources), settings, masks=masks, switches=KEEPING
    )

    for source, hypotheses in zip(sources, found, strict=True):
        assert hypotheses
        for each in hypotheses:
            assert sorted(each.copies.values()) == np.flatnonzero(np.isin(source, masks)).tolist()
            assert sorted(each.copies) == np.flatnonzero(np.isin(each.words, masks)).tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_a_wide_beam_finds_every_short_translation_but_the_empty_one(kind):
    source = Sentences.of([[3, 7, 9]])
    words = [word for word in range(KNOWN) if word not in (BOS, EOS)]
    [found] = beam_search(
        tiny_network(kind), reading_of(source), BeamSettings(2000), switches=KEEPING
    )
    short = {each.words for each in found if len(each.words) <= 2}
    assert short == {*product(words), *product(words, words)}


@pytest.mark.parametrize("kind", KINDS)
def test_a_translation_does_not_depend_on_its_batch(kind):
    network, sources = tiny_network(kind), random_sentences(np.random.default_rng(2), 8)
    together = beam_search(network, reading_of(sources), BeamSettings(4))
    for source, [best, *_] in zip(sources, together, strict=True):
        one = Sentences.of([source])
        [[alone, *_]] = beam_search(network, reading_of(one), BeamSettings(4))
        assert (alone.words, alone.links, alone.copies) == (best.words, best.links, best.copies)


def test_unk_copies_the_source_word_that_has_the_most_attention():
    network, source, copy_ids = tiny_network("rnnsearch"), [5, UNK, 7], [40, 41, 42]
    network.backbone.output_bias.data[UNK] = 5
    arguments = (
        network,
        reading_of(Sentences.of([source]), Sentences.of([copy_ids])),
        BeamSettings(2),
    )
    [[kept, *_]] = beam_search(*arguments, switches=KEEPING)
    [[copied, *_]] = beam_search(*arguments)

    attended = (
        network.backbone.force(batch_of([source], [kept.words])).attention[:, :3].argmax(dim=1)
    )
    expected = {at: attended[at].item() for at, word in enumerate(kept.words) if word == UNK}
    assert expected
    assert not kept.copies
    assert copied.copies == expected
    assert [copied.words[at] for at in expected] == [copy_ids[j] for j in expected.values()]


def most_copies(words, period):
    """How often any phrase of that length stands in a row."""
    return max(
        next(n for n in count(1) if words[at : at + period * (n + 1)] != phrase * (n + 1))
        for at in range(len(words))
        if (phrase := words[at : at + period])
    )


@pytest.mark.parametrize(("source", "spare"), [([3, 4, 5, 6], 0), ([3, 4, 3, 4, 3, 4], 2)])
@pytest.mark.parametrize("favourites", [[5], [5, 6], [5, 6, 7], [UNK]])
@pytest.mark.parametrize("kind", KINDS)
def test_a_network_that_would_loop_repeats_little_more_than_its_source(
    kind, favourites, source, spare
):
    network = tiny_network(kind)
    network.backbone.output_bias.data[favourites] = 12
    reading = reading_of(Sentences.of([source]), Sentences.of([[40] * len(source)]))
    [found] = beam_search(network, reading, BeamSettings(3, max_length_ratio=6))
    if favourites == [5]:
        assert max(most_copies(each.words, 1) for each in found) == 3
    for each in found:
        assert most_copies(each.words, 1) <= 3
        assert all(most_copies(each.words, period) <= 2 + spare for period in range(2, 9))
        phrases = Counter(each.words[at : at + 4] for at in range(len(each.words)))
        assert max(phrases.values()) <= 2 + spare


def test_a_run_in_the_source_may_be_as_long_in_the_translation():
    network, source = tiny_network("rnnsearch"), Sentences.of([[3] + [4] * 9])
    network.backbone.output_bias.data[5] = 12
    [found] = beam_search(network, reading_of(source), BeamSettings(3))
    assert max(most_copies(each.words, 1) for each in found) == 11
