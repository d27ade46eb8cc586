"""Ctrl-C reaches a caller of the library. Each of these native calls would run for a long time."""

import signal
import time
from dataclasses import replace

import numpy as np
import pytest

import jethro
from jethro import _native
from jethro.corpus.encoded import Sentences
from jethro.memory.taught_rules import TaughtRules
from jethro.smt.alignment.bitext import Bitext, Text
from jethro.smt.decoder import Search
from jethro.training.aligning import load_aligner
from jethro.training.decoders import load_decoder
from jethro.training.smt_files import load_weights

RNG = np.random.default_rng(0)


def decoding(model, threads, name="phrase"):
    system = model.manifest.systems[name]
    decoder = load_decoder(model.store, system, {}, "cpu")
    decoder = replace(decoder, settings=replace(decoder.settings, pop_limit=50_000))
    sentences = Sentences.of(RNG.integers(10, 25, (2000, 250)))
    search = Search(decoder, sentences, sentences, threads)
    weights = load_weights(model.store.open(system.stages["tuning"]))
    return lambda: search.k_best(weights, 1)


def parsing(model, threads):
    return decoding(model, threads, "hiero")


def aligning(model, threads):
    aligner = load_aligner(model.store, model.manifest.systems["phrase"].stages["alignment"])
    text = Text.spelt(Sentences.of(RNG.integers(3, 6, (300, 250))), ["a", "b", "c"])
    bitext = Bitext(text, text, threads)
    weights = aligner.evidence(bitext).model(bitext, aligner.counts.jumps, aligner.settings)
    return lambda: bitext.links(weights, aligner.settings)


def candidates(count=100_000):
    return RNG.random((2, count), np.float32), np.ones((count, 10), np.int32), np.array([0, count])


def climbing(_, threads):
    lists, samples, starts = candidates(), np.zeros((2, 1), np.int64), np.ones((2, 2))
    return lambda: _native.climb(*lists, samples, starts, RNG.random((2, 20_000, 2)), threads)


def mira(*_):
    lists = candidates()
    return lambda: _native.mira(*lists, np.zeros((1, 20_000), np.int64), np.ones(2), 0.01, 0.9)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("prepare", [decoding, parsing, aligning, climbing, mira])
def test_a_long_call_ends_with_keyboard_interrupt(prepare, threads, small_folder):
    model = jethro.load(small_folder)
    work = prepare(model, threads)
    # Both clocks count the processor's time, which other programs do not stretch.
    earlier = signal.signal(signal.SIGPROF, signal.default_int_handler)
    started = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, 0.2)
    try:
        with pytest.raises(KeyboardInterrupt):
            work()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, earlier)
    assert time.process_time() - started < 2


def test_a_model_that_was_interrupted_while_it_read_its_lessons_still_works(
    small_folder, monkeypatch
):
    def interrupt(*_):
        raise KeyboardInterrupt

    def translate(model):
        return model.translate(["La leono amas la hundo."], system="phrase")

    model = jethro.load(small_folder)
    monkeypatch.setattr(TaughtRules, "add", interrupt)
    with pytest.raises(KeyboardInterrupt):
        translate(model)
    monkeypatch.undo()
    assert translate(model) == translate(jethro.load(small_folder))
