from itertools import product

import numpy as np
import pytest
import torch
from tiny_networks import CPU, KINDS, KNOWN, random_sentences, tiny_network

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.neural.batches import Batch
from jethro.neural.beam_search import beam_search
from jethro.neural.settings import BeamSettings
from jethro.text.vocabulary import BOS, EOS, UNK


def forced_score(network, source, words):
    batch = Batch.of(ParallelCorpus(Sentences.of([source]), Sentences.of([words])), CPU)
    return network.score(batch).reference.sum().item()


@pytest.mark.parametrize("exponent", [0.0, 1.0])
@pytest.mark.parametrize("kind", KINDS)
def test_beam_scores_equal_teacher_forced_scores(kind, exponent):
    network, sources = tiny_network(kind), random_sentences(np.random.default_rng(1), 5)

    found = beam_search(network, sources, sources, BeamSettings(3, exponent), keep_unknown=True)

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
        tiny_network(kind), sources, sources, settings, masks=masks, keep_unknown=True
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
    [found] = beam_search(tiny_network(kind), source, source, BeamSettings(2000), keep_unknown=True)
    short = {each.words for each in found if len(each.words) <= 2}
    assert short == {*product(words), *product(words, words)}


@pytest.mark.parametrize("kind", KINDS)
def test_a_translation_does_not_depend_on_its_batch(kind):
    network, sources = tiny_network(kind), random_sentences(np.random.default_rng(2), 8)
    together = beam_search(network, sources, sources, BeamSettings(4))
    for source, [best, *_] in zip(sources, together, strict=True):
        one = Sentences.of([source])
        [[alone, *_]] = beam_search(network, one, one, BeamSettings(4))
        assert (alone.words, alone.links, alone.copies) == (best.words, best.links, best.copies)


def test_unk_copies_the_source_word_that_has_the_most_attention():
    network, source, copy_ids = tiny_network("rnnsearch"), [5, UNK, 7], [40, 41, 42]
    network.backbone.output_bias.data[UNK] = 5
    arguments = network, Sentences.of([source]), Sentences.of([copy_ids]), BeamSettings(2)
    [[kept, *_]] = beam_search(*arguments, keep_unknown=True)
    [[copied, *_]] = beam_search(*arguments)

    pairs = ParallelCorpus(Sentences.of([source]), Sentences.of([kept.words]))
    attended = network.backbone.force(Batch.of(pairs, CPU)).attention[0, :, :3].argmax(dim=1)
    expected = {at: attended[at].item() for at, word in enumerate(kept.words) if word == UNK}
    assert expected
    assert not kept.copies
    assert copied.copies == expected
    assert [copied.words[at] for at in expected] == [copy_ids[j] for j in expected.values()]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("kind", KINDS)
def test_cuda_translates_as_the_cpu_does(kind):
    network, sources = tiny_network(kind), random_sentences(np.random.default_rng(3), 5)
    on_cpu = beam_search(network, sources, sources, BeamSettings(3))
    on_gpu = beam_search(network.cuda(), sources, sources, BeamSettings(3))
    assert [each[0].words for each in on_gpu] == [each[0].words for each in on_cpu]
