from collections import Counter

import numpy as np
import pytest

from jethro.text.spacing import JOINER
from jethro.training.combining import load_pooler
from jethro.training.corpus_files import load_numbering


def shared(first, second, order):
    def grams(units):
        return Counter(tuple(units[at : at + order]) for at in range(len(units) - order + 1))

    return (grams(first) & grams(second)).total()


def agreements(candidates, voters, scores, order):
    chances = np.exp(scores) / np.exp(scores).sum()
    matches = [
        [sum(shared(one, voter, n + 1) for n in range(order)) for voter in voters]
        for one in candidates
    ]
    return np.array(matches) @ chances


def test_each_feature_of_a_pool_is_what_its_name_says(model):
    record = model.manifest.systems["combined"]
    numbering = load_numbering(model.store, record)
    pooler = load_pooler(model.store, record, numbering, "cpu")
    sources = numbering.sources([numbering.tokens("La kato vidas la hundo.")])
    [pool] = pooler.pool(sources, threads=1)
    found = dict(zip(pooler.feature_names, pool.features.T, strict=True))

    [kbest] = pooler.decoder.decode(
        sources.words, sources.copy_ids, np.array([*pooler.decoder_weights.values()]), 50, 1
    )
    listed = {
        each.spelt(pooler.vocabulary, sources.spelt_copies[0]): each.score
        for each in reversed(kbest)
    }
    neural = {
        name: network.log_probabilities(sources.spelt, [pool.spelt])
        for name, network in pooler.networks.items()
    }
    texts = ["".join(words).replace(JOINER, "") for words in pool.spelt]
    statistical = np.array([listed.get(words, -np.inf) for words in pool.spelt])
    expected = neural | {
        "words": [*map(len, pool.spelt)],
        "characters": [len(text) / 5 for text in texts],
        "statistical": statistical.clip(min=kbest[-1].score - 0.5),
        "statistical_agreement": agreements(
            pool.spelt, listed, 3 * np.array([*listed.values()]), 4
        ),
        "neural_agreement": agreements(pool.spelt, pool.spelt, 0.15 * sum(neural.values()), 4),
        "character_agreement": agreements(texts, texts, np.zeros(len(texts)), 6) / 6,
        "statistical_character_agreement": agreements(texts, texts, 3 * statistical, 6) / 6,
    }
    assert len(pool.spelt) > 5
    for name, values in expected.items():
        assert found[name] == pytest.approx(values, abs=1e-3), name
