"""Training pairs from monolingual text (Sennrich et al. 2016), by a phrase system in reverse."""

import logging
from pathlib import Path

import numpy as np

from jethro.corpus.encoded import Sentences
from jethro.corpus.sources import Spelt
from jethro.smt.alignment.links import Links
from jethro.smt.decoder import MAX_SOURCE_WORDS, Decoder, Search, SearchSettings, Vector
from jethro.smt.features import PHRASE_WEIGHTS, tunable
from jethro.smt.lm.estimation import estimate
from jethro.smt.rules.building import build_table
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.tuning.candidates import Candidates
from jethro.smt.tuning.tuner import tune
from jethro.training.data import Data
from jethro.training.job import Job
from jethro.training.store import read_json, stage_name, write_json
from jethro.training.workspace import Workspace

log = logging.getLogger(__name__)

_PAIRS = "pairs.json"
# About as many as a network reads early in its training. They take a twentieth of the time.
_WORDS_A_MINUTE = 50_000
# A network learns as much from a rough source.
_NARROW = SearchSettings(table_limit=10, pop_limit=30, stack_size=30)


def back_translate(
    job: Job, data: Data, workspace: Workspace
) -> tuple[Spelt, Spelt, Sentences] | None:
    """Made-up sources, their real targets, and the source position of each target word."""
    if not job.back_translates:
        return None
    alignment = workspace.stage_of("phrase", "alignment")

    def build(folder: Path) -> None:
        targets = _sample(job, data)
        log.info("  Back-translating %d lines", len(targets))
        write_json(folder / _PAIRS, _translate(job, data, Links.load(alignment), targets, folder))

    inputs = data.stage, alignment.name, job.back_translation_inputs
    sampling = job.config.transformer, job.config.trainer, job.minutes, job.seed
    name = stage_name("back_translation", *inputs, *sampling)
    sources, targets, guide = read_json(workspace.stage(name, build) / _PAIRS)
    return (sources, targets, Sentences.of(guide)) if sources else None


def _sample(job: Job, data: Data) -> list[list[str]]:
    most = job.config.transformer.back_translations * len(data.corpus.train)
    longest = min(job.config.trainer.max_length, MAX_SOURCE_WORDS)
    lines, room = list(dict.fromkeys(job.mono)), _WORDS_A_MINUTE * job.minutes
    sample: list[list[str]] = []
    for row in np.random.default_rng(job.seed).permutation(len(lines)).tolist():
        if len(sample) >= most or room <= 0:
            break
        if 0 < len(words := data.corpus.target_words(lines[row])) <= longest:
            sample.append(words)
            room -= len(words)
    return sample


def _translate(
    job: Job, data: Data, links: Links, targets: Spelt, scratch: Path
) -> tuple[Spelt, Spelt, list[list[int]]]:
    decoder, weights = _reverse_system(job, data, links, scratch)
    found = decoder.decode(*_words_and_copy_ids(data, targets), weights, threads=job.threads)
    sources, guides = [], []
    for words, [best] in zip(targets, found, strict=True):
        sources.append(best.spelt(data.corpus.source_vocabulary, words))
        linked = dict(reversed(best.links))
        guides.append([linked.get(at, -1) for at in range(len(words))])
    return sources, targets, guides


def _words_and_copy_ids(data: Data, targets: Spelt) -> tuple[Sentences, Sentences]:
    """In reverse, a copy has an id of the source's vocabulary."""
    ids = data.corpus.encode(targets, targets)
    return ids.target, ids.source


def _reverse_system(job: Job, data: Data, links: Links, scratch: Path) -> tuple[Decoder, Vector]:
    corpus, config, threads = data.corpus, job.config, job.threads
    workers = job.workers.spilling_in(scratch)
    train, links = corpus.train.swapped(), links.swapped()
    lexicon = Lexicon.count(
        train, links, len(corpus.target_vocabulary), len(corpus.source_vocabulary)
    )
    decoder = Decoder(
        build_table(train, links, lexicon, config.rules, workers),
        estimate(train.target, config.language_model, workers),
        _NARROW,
    )
    words, copy_ids = _words_and_copy_ids(data, data.tuning_words[1])
    rows = np.flatnonzero((words.lengths > 0) & (words.lengths <= MAX_SOURCE_WORDS))
    initial = np.array([*PHRASE_WEIGHTS.values()])
    if not len(rows):
        return decoder, initial
    search = Search(decoder, words.select(rows), copy_ids.select(rows), threads)
    tuned = tune(
        lambda weights, k: Candidates.of_lists(search.k_best(weights, k)),
        data.tuning.source.select(rows),
        initial,
        tunable(PHRASE_WEIGHTS),
        config.tuning,
        job.seed,
        threads,
    )
    return decoder, tuned.weights
