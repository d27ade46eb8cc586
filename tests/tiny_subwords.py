"""A numbering of a few words, subwords that are learnt from them, and a network for those."""

from collections import Counter

import numpy as np
import torch
from tiny_networks import WEIGHTS, tiny_transformer

from jethro.advice.advisor import Advisor
from jethro.advice.network import AdvisedNetwork
from jethro.advice.recommender import Candidates, Recommender
from jethro.advice.settings import AdviceSettings
from jethro.advice.spelling import Speller
from jethro.arrays import offsets_of
from jethro.corpus.encoded import Sentences
from jethro.corpus.numbering import Numbering
from jethro.neural.subwords import Subwords
from jethro.neural.units import Pieces
from jethro.smt.lm.estimation import LanguageModelSettings, estimate
from jethro.text.codec import Codec
from jethro.text.vocabulary import FIRST_WORD, Vocabulary
from jethro.workers import Workers

SOURCE = ["la", "kato", "katoj", "hundo", "hundoj", "vidas", "猫"]
TARGET = ["the", "cat", "cats", "dog", "dogs", "sees", "seen", "a"]


def tiny_pieces(*, is_mirrored=False):
    codecs = (Codec(code, tokenized=True, is_target=code == "en") for code in ("eo", "en"))
    numbering = Numbering(*codecs, None, Vocabulary(SOURCE), Vocabulary(TARGET))
    subwords = Subwords.learn(Counter(SOURCE), Counter(TARGET + ["a"] * 9), [], merges=8)
    return Pieces(numbering, subwords, is_mirrored)


def sources_of(units, lines):
    return units.numbering.sources([*map(units.numbering.tokens, lines)])


def advised_network(units):
    vocabulary = units.numbering.target_vocabulary
    rng = np.random.default_rng(0)
    counts = [0] * FIRST_WORD + [3] * len(SOURCE)
    words = np.concatenate([rng.permutation(vocabulary.encode(TARGET))[:n] for n in counts])
    scores = -rng.random((len(words), 4), dtype=np.float32)
    text = Sentences.of(rng.choice(vocabulary.encode(TARGET), (40, 4)))
    model = estimate(text, LanguageModelSettings(order=3), Workers())
    candidates = Candidates(words.astype(np.int32), offsets_of(counts), scores)
    torch.manual_seed(0)
    backbone = tiny_transformer(units.subwords.ends_word, units.subwords.target_size)
    advisor = Advisor(Recommender(candidates, model, WEIGHTS), model)
    speller = Speller(units.subwords, vocabulary)
    return AdvisedNetwork(backbone, advisor, AdviceSettings(recommendations=6), speller).eval()
