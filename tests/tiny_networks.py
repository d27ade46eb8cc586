"""Untrained networks and random advice, for checking identities that hold for any weights."""

from dataclasses import replace

import numpy as np
import torch

from jethro.advice.advisor import Advisor
from jethro.advice.network import AdvisedNetwork
from jethro.advice.recommender import Candidates, Recommender
from jethro.advice.settings import AdviceSettings
from jethro.arrays import offsets_of
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.neural.batches import Batch, Pairs, Reading
from jethro.neural.rnnsearch import RnnSearch
from jethro.neural.settings import Shape, TransformerShape
from jethro.neural.transformer import Transformer
from jethro.neural.unadvised import UnadvisedNetwork
from jethro.smt.lm.estimation import LanguageModelSettings, estimate
from jethro.text.vocabulary import FIRST_WORD
from jethro.workers import Workers

# Ids run up to WORDS, and the networks know those below KNOWN.
WORDS, KNOWN = 16, 12
SHAPE = Shape(KNOWN, KNOWN, 8, 6, 8, True, True, output_dropout=0.2, embedding_dropout=0.2)
WEIGHTS = np.array([0.2, 0.1, 0.3, 0.15, 0.4, 0.5], dtype=np.float32)
KINDS = ["groundhog", "rnnsearch", "advised", "advised as in the paper", "transformer"]
CPU = torch.device("cpu")


def random_sentences(rng, count, longest=6):
    lengths = rng.integers(1, longest + 1, count)
    return Sentences.of(rng.integers(FIRST_WORD, WORDS, length).tolist() for length in lengths)


def random_corpus(rng, count):
    return ParallelCorpus(random_sentences(rng, count), random_sentences(rng, count))


def reading_of(sources, copy_ids=None):
    return Reading(sources, sources, sources if copy_ids is None else copy_ids)


def batch_of(sources, targets, device=CPU):
    corpus = ParallelCorpus(Sentences.of(sources), Sentences.of(targets))
    return Batch.of(Pairs.of_words(corpus), device)


def tiny_transformer(ends_word, target_size):
    """Its silent layers are made to speak, or nothing would depend on the source."""
    transformer = Transformer(TransformerShape(target_size, 64, 1, 2, 0.1, 0.1), ends_word)
    for matrix in transformer.hidden_matrices():
        torch.nn.init.normal_(matrix, std=0.1)
    return transformer


def random_advisor(rng):
    counts = [0] * FIRST_WORD + rng.integers(0, 4, WORDS - FIRST_WORD).tolist()
    words = [rng.choice(range(FIRST_WORD, WORDS), count, replace=False) for count in counts]
    scores = -3 * rng.random((sum(counts), 4), dtype=np.float32)
    candidates = Candidates(np.concatenate(words).astype(np.int32), offsets_of(counts), scores)
    text, settings = random_sentences(rng, 80), LanguageModelSettings(order=3)
    with_unknowns = estimate(text.capped(KNOWN), settings, Workers())
    return Advisor(
        Recommender(candidates, with_unknowns, WEIGHTS, vocabulary_size=KNOWN),
        estimate(text, settings, Workers()),
    )


def tiny_network(kind, seed=0):
    torch.manual_seed(seed)
    if kind == "groundhog":
        shape = replace(SHAPE, feedback=False, tie_embeddings=False, maxout_size=5)
        return UnadvisedNetwork(RnnSearch(shape)).eval()
    if kind == "rnnsearch":
        return UnadvisedNetwork(RnnSearch(SHAPE)).eval()
    if kind == "transformer":
        return UnadvisedNetwork(tiny_transformer(np.ones(WORDS, dtype=bool), KNOWN)).eval()
    settings = AdviceSettings(
        recommendations=4, first_layer=8, second_layer=4, read_evidence=kind == "advised"
    )
    advisor = random_advisor(np.random.default_rng(seed))
    return AdvisedNetwork(RnnSearch(SHAPE), advisor, settings).eval()
