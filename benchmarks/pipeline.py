"""`jethro train --system phrase` against Moses' pipeline: BLEU, CPU time and the time to start."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

from extraction import extraction
from measuring import CORPORA, JETHRO, run
from moses_pipeline import train_moses
from peers import Row, Setup, peer, speed, train_command

import jethro

_SEEDS = (1, 2, 3)
_STARTS = 5


def quality(setup: Setup) -> Iterator[Row]:
    """With the default settings."""
    for corpus in CORPORA:
        folder, test, scores = setup.work / f"{corpus}-phrase", setup.data / corpus / "test.tok", []
        for seed in _SEEDS:
            run(*train_command(setup, corpus, folder), "--system", "phrase", "--seed", seed)
            scores.append(jethro.load(folder).evaluate(test).systems["phrase"].bleu)
        yield {
            "corpus": corpus,
            "BLEU": round(mean(scores), 2),
            "BLEU by seed": [round(score, 2) for score in scores],
            **peer("Moses BLEU", corpus, None),
        }


def training(setup: Setup) -> Iterator[Row]:
    """With MERT, as in Moses."""
    as_moses = setup.work / "mert.toml"
    as_moses.write_text('tuning.optimizer = "mert"\n')
    for corpus, source in CORPORA.items():
        data, folder = setup.data / corpus, setup.work / f"{corpus}-phrase"
        shutil.rmtree(folder, ignore_errors=True)
        command = *train_command(setup, corpus, folder), "--system", "phrase", "--config", as_moses
        times, scores = [], []
        for seed in _SEEDS:  # Only the first run builds every stage.
            threads = () if times else ("--threads", 1)
            times.append(run(*command, "--seed", seed, *threads).cpu_seconds)
            scores.append(jethro.load(folder).evaluate(data / "test.tok").systems["phrase"].bleu)
        moses = train_moses(setup, corpus) if setup.moses else None
        seconds, _ = extraction(folder, "phrase", setup.work / "table")
        extraction_row = speed(
            "Moses extraction seconds", corpus, moses and moses.extraction, seconds
        )
        yield {
            "corpus": corpus,
            "BLEU": round(mean(scores), 2),
            "BLEU by seed": [round(score, 2) for score in scores],
            **peer("Moses BLEU", corpus, None),  # Tuned for up to 8 rounds.
            **({"Moses BLEU, 4 rounds": round(moses.bleu, 2)} if moses else {}),
            **speed("Moses pipeline seconds", corpus, moses and moses.total, times[0]),
            **{
                name if "Moses" in name else f"extraction: {name}": figure
                for name, figure in extraction_row.items()
            },
            "seconds to translate one line": _start(folder, data / f"test.tok.{source}"),
        }


def _start(folder: Path, text: Path) -> float:
    line = folder.with_suffix(".line")
    line.write_bytes(text.read_bytes().splitlines(keepends=True)[0])
    return round(
        median(run(JETHRO, "translate", folder, stdin=line).seconds for _ in range(_STARTS)), 2
    )
