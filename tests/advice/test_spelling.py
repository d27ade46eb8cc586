import numpy as np
import pytest
import torch
from tiny_networks import CPU, WEIGHTS, tiny_transformer
from tiny_subwords import SOURCE, TARGET, sources_of, tiny_pieces

from jethro.advice.advisor import Advisor
from jethro.advice.network import AdvisedNetwork
from jethro.advice.recommender import Candidates, Recommendations, Recommender
from jethro.advice.settings import AdviceSettings
from jethro.advice.spelling import NO_PIECE, Speller
from jethro.arrays import offsets_of
from jethro.corpus.encoded import Sentences
from jethro.neural.batches import Batch
from jethro.neural.settings import Switches
from jethro.smt.lm.estimation import LanguageModelSettings, estimate
from jethro.text.vocabulary import EOS, FIRST_WORD
from jethro.workers import Workers

UNITS = tiny_pieces()
VOCABULARY = UNITS.numbering.target_vocabulary
SPELLER = Speller(UNITS.subwords, VOCABULARY)


def test_a_word_proposes_its_next_piece_only_if_it_starts_as_the_begun_one_does():
    words = np.array([VOCABULARY.encode(TARGET)], dtype=np.int32)
    recommended = Recommendations(words, np.zeros_like(words), None, None)
    spellings = [UNITS.subwords.pieces_of(word) for word in TARGET]
    for begun in {pieces[:depth] for pieces in spellings for depth in range(len(pieces))}:
        found = SPELLER.next_pieces(recommended, np.array([[*begun, NO_PIECE]]))
        proposed = np.where(found.positions >= 0, found.words, None)[0].tolist()
        assert proposed == [p[len(begun)] if p[: len(begun)] == begun else None for p in spellings]


def advised_network():
    rng = np.random.default_rng(0)
    counts = [0] * FIRST_WORD + [3] * len(SOURCE)
    words = np.concatenate([rng.permutation(VOCABULARY.encode(TARGET))[:n] for n in counts])
    scores = -rng.random((len(words), 4), dtype=np.float32)
    text = Sentences.of(rng.choice(VOCABULARY.encode(TARGET), (40, 4)))
    model = estimate(text, LanguageModelSettings(order=3), Workers())
    candidates = Candidates(words.astype(np.int32), offsets_of(counts), scores)
    torch.manual_seed(0)
    backbone = tiny_transformer(UNITS.subwords.ends_word, UNITS.subwords.target_size)
    advisor = Advisor(Recommender(candidates, model, WEIGHTS), model)
    return AdvisedNetwork(backbone, advisor, AdviceSettings(recommendations=6), SPELLER).eval()


@torch.inference_mode()
@pytest.mark.parametrize("seed", range(5))
def test_the_search_advises_each_piece_as_training_does(seed):
    rng, network, first = np.random.default_rng(seed), advised_network(), np.array([0])
    source, target = rng.choice(SOURCE, 4).tolist(), rng.choice([*TARGET, "see"], 7).tolist()
    pairs = UNITS.pairs([source], [target])
    forced = network.score(Batch.of(pairs, CPU)).reference

    def searched(switches):
        decoding = network.begin(UNITS.read(sources_of(UNITS, [" ".join(source)])), switches)
        scores = []
        for piece in [*pairs.units.target[0], EOS]:
            logs = decoding.predict()
            assert logs.exp().sum() == pytest.approx(1, abs=1e-4)
            scores.append(logs[0, piece])
            decoding.advance(first, first, np.array([piece], dtype=np.int32))
        return torch.stack(scores)

    torch.testing.assert_close(searched(Switches()), forced, atol=1e-4, rtol=0)
    assert not torch.allclose(searched(Switches(gate=0.0)), forced, atol=0.01)
    assert not torch.allclose(searched(Switches(pseudo_advice=True)), forced, atol=0.01)
