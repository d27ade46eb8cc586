from dataclasses import replace

import numpy as np
import pytest
import torch
from tiny_networks import CPU, batch_of, random_corpus, tiny_network, tiny_transformer
from tiny_subwords import sources_of, tiny_pieces

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.neural.batches import Batch
from jethro.neural.dropout import Dropout, seed_dropout
from jethro.neural.guidance import guidance_penalty, guide_of
from jethro.neural.muon import orthogonalised
from jethro.neural.settings import BeamSettings
from jethro.neural.unadvised import UnadvisedNetwork
from jethro.neural.writer import Writer
from jethro.smt.alignment.links import Links


def writer_of(units):
    torch.manual_seed(0)
    backbone = tiny_transformer(units.subwords.ends_word, units.subwords.target_size)
    return Writer(UnadvisedNetwork(backbone).eval(), units, BeamSettings(3))


@pytest.mark.parametrize("kind", ["transformer", "rnnsearch"])
def test_padding_and_filler_change_neither_the_scores_nor_the_gradient(kind):
    network, corpus = tiny_network(kind), random_corpus(np.random.default_rng(0), 7)

    def measures(sources, targets):
        scores = network.score(batch_of(sources, targets))
        loss = (scores.reference + scores.mean).sum()
        parts = torch.autograd.grad(loss, [*network.parameters()], materialize_grads=True)
        return torch.cat([loss[None], *(part.flatten() for part in parts)])

    alone = sum(measures([a], [b]) for a, b in zip(corpus.source, corpus.target, strict=True))
    torch.testing.assert_close(measures(corpus.source, corpus.target), alone, atol=1e-3, rtol=1e-3)


def test_a_step_sees_the_order_of_the_source_and_only_earlier_words():
    def scores(source, target):
        return tiny_network("transformer").score(batch_of([source], [target])).reference

    base = scores([3, 4, 5], [6, 7, 8])
    torch.testing.assert_close(scores([3, 4, 5], [6, 7, 9])[:2], base[:2])
    assert not torch.isclose(scores([3, 5, 4], [6, 7, 8]), base).any()


def test_attention_is_over_source_words_and_their_end():
    units = tiny_pieces()
    pairs = units.pairs([["hundoj", "vidas", "katoj"], ["la"]], [["a"], ["a"]])
    attention = writer_of(units).network.backbone.force(Batch.of(pairs, CPU)).attention
    assert pairs.units.source.lengths[0] > 3
    assert (attention > 0).tolist() == [[True] * 4] * 2 + [[True, True, False, False]] * 2
    torch.testing.assert_close(attention.sum(dim=1), torch.ones(4))


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_scoring_many_translations_is_scoring_each(is_mirrored):
    units = tiny_pieces(is_mirrored=is_mirrored)
    writer, sources = writer_of(units), sources_of(units, ["la kato vidas", "hundo", "la 狗"]).spelt
    lists = [[["the", "cat"], ["cats", "see", "a"]], [["dog"]], [["狗"], ["猫", "dog"]]]
    alone = [
        writer.network.score(Batch.of(units.pairs([source], [words]), CPU)).reference.sum().item()
        for source, translations in zip(sources, lists, strict=True)
        for words in translations
    ]
    assert writer.log_probabilities(sources, lists) == pytest.approx(alone, abs=1e-3)


def test_the_guide_names_each_words_first_link_and_the_end_attends_to_the_end():
    corpus = ParallelCorpus(Sentences.of([[3, 4], [3]]), Sentences.of([[5, 6, 7], [5]]))
    guide = guide_of(corpus, Links.of([[(0, 2), (1, 0), (1, 2)], [(0, 0)]]))
    assert [each.tolist() for each in guide] == [[1, -1, 0], [0]]

    pairs = replace(batch_of(corpus.source, corpus.target).pairs, guide=guide)
    right = torch.eye(3)[[1, 2, 0, 2, 0, 1]]
    assert guidance_penalty(right, pairs) == pytest.approx(0, abs=1e-5)
    assert guidance_penalty(right / 2, pairs) == pytest.approx(0.1 * 5 * np.log(2), abs=1e-5)


@pytest.mark.parametrize("shape", [(2, 16, 48), (2, 48, 16)])
def test_orthogonalising_keeps_the_singular_vectors_and_levels_the_values(shape):
    matrices = torch.randn(shape, generator=torch.Generator().manual_seed(0)) * 1e-3
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    values = left.mT @ orthogonalised(matrices) @ right.mT
    torch.testing.assert_close(values, torch.eye(16).expand(2, -1, -1), atol=0.35, rtol=0)


def test_dropout_keeps_the_mean_and_follows_its_seed():
    ones, dropout = torch.ones(400, 250), Dropout(0.2)
    seed_dropout(1)
    first, second = dropout(ones), dropout(ones)
    assert first.unique().tolist() == [0, 1.25]
    assert first.mean() == pytest.approx(1, abs=0.01)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.04, abs=0.005)
    seed_dropout(1)
    assert dropout(ones).equal(first)
    assert dropout.eval()(ones).equal(ones)
    assert Dropout(0.2, whole_vectors=True)(ones).sum(dim=1).unique().tolist() == [0, 250]
