"""From a linked corpus to a saved table: the time of that step, and of Hiero's against Moses'."""

import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measuring import CORPORA, run
from moses_pipeline import extract_grammar
from peers import Row, Setup, speed, train_command

import jethro
from jethro.corpus.prepared import PreparedCorpus
from jethro.smt.alignment.links import Links
from jethro.smt.rules.building import build_table
from jethro.smt.rules.lexicon import Lexicon
from jethro.training.config import Config
from jethro.training.smt_stages import words_that_may_vanish
from jethro.workers import Workers


def grammars(setup: Setup) -> Iterator[Row]:
    for corpus in CORPORA:
        folder = setup.work / f"{corpus}-hiero"
        usage = run(*train_command(setup, corpus, folder), "--system", "hiero", "--threads", 1)
        seconds, rules = extraction(folder, "hiero", setup.work / "table")
        theirs = (
            extract_grammar(setup, corpus)
            if setup.moses and corpus in setup.moses_grammars
            else None
        )
        yield {
            "corpus": corpus,
            "million rules": round(rules / 1e6, 1),
            **speed("Moses Hiero extraction seconds", corpus, theirs, seconds),
            "peak GB of the whole training": round(usage.gigabytes, 1),
        }


def extraction(folder: Path, system: str, out: Path) -> tuple[float, int]:
    """Its CPU seconds and rules. It runs apart, so that no later process inherits its memory."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_extract, folder, system, out).result()


def _extract(folder: Path, system: str, out: Path) -> tuple[float, int]:
    model = jethro.load(folder)
    record = model.manifest.systems[system]
    corpus = PreparedCorpus.load(model.store.open(record.stages["corpus"]))
    links = Links.load(model.store.open(record.stages["alignment"]))
    settings, started = Config().extraction(record.kind), time.process_time()
    sizes = len(corpus.source_vocabulary), len(corpus.target_vocabulary)
    lexicon = Lexicon.count(corpus.train, links, *sizes)
    may_vanish = words_that_may_vanish(corpus, lexicon, settings)
    table = build_table(corpus.train, links, lexicon, settings, Workers(1), may_vanish, out)
    return time.process_time() - started, len(table)
