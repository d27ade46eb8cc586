"""Estimation against `lmplz`, and queries against KenLM's probing table."""

import json
import re
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measuring import CORPORA, JETHRO, run, unpacked
from peers import Row, Setup, has, peer, speed

from jethro.arrays import Floats
from jethro.corpus.lines import read_lines
from jethro.smt.formats.arpa import LN_10, read_arpa
from jethro.smt.formats.reading import read_sentences
from jethro.text.vocabulary import Vocabulary


def estimation(setup: Setup) -> Iterator[Row]:
    for corpus in CORPORA:
        text, test = (
            unpacked(setup.data, corpus, "en", setup.work),
            setup.data / corpus / "test.tok.en",
        )
        arpa, other = setup.work / f"{corpus}.arpa", setup.work / "lmplz.arpa"
        ours = run(JETHRO, "lm", "train", text, "--order", 4, "--out", arpa, "--threads", 1)
        seconds = perplexity = None
        counts: Row = {"n-grams": _counts(arpa)}
        if setup.moses:
            seconds = lmplz(setup.moses, text, other)
            perplexity = _perplexity(other, test)
            counts["lmplz n-grams"] = _counts(other)
            difference = np.abs(_word_scores(arpa, test) - _word_scores(other, test)).max()
            counts["largest difference in a word's log probability"] = float(f"{difference:.0e}")
        yield {
            "corpus": corpus,
            **counts,
            "perplexity": _perplexity(arpa, test),
            **peer("lmplz perplexity", corpus, perplexity),
            **speed("lmplz seconds", corpus, seconds, ours.cpu_seconds),
        }


def queries(setup: Setup) -> Iterator[Row]:
    """From the file of the training text to the sum of its scores, with the model loaded."""
    for corpus in CORPORA:
        text, arpa = unpacked(setup.data, corpus, "en", setup.work), setup.work / f"{corpus}.arpa"
        run(JETHRO, "lm", "train", text, "--out", arpa)
        vocabulary = Vocabulary()
        model = read_arpa(arpa, vocabulary, threads=1)
        started = time.process_time()
        scores = model.log_probabilities(read_sentences(text, vocabulary.encode))
        ours = time.process_time() - started
        row: Row = {"corpus": corpus, "million words a second": round(len(scores) / ours / 1e6, 1)}
        if has("kenlm"):
            total, theirs = _kenlm(arpa, text)
            difference = abs(scores.sum(dtype=np.float64) / LN_10 / total - 1)
            row["times as fast as kenlm"] = round(theirs / ours, 1)
            row["relative difference in score"] = float(f"{difference:.0e}")
        else:
            row["times as fast as kenlm"] = "not installed"
        yield row


def lmplz(moses: Path, text: Path, arpa: Path) -> float:
    command = moses / "bin/lmplz", "-o", 4, "-S", "1G", "-T", arpa.parent
    return run(*command, stdin=text, stdout=arpa).cpu_seconds


def _counts(arpa: Path) -> list[int]:
    with arpa.open("rb") as file:
        return [int(count) for count in re.findall(rb"ngram \d=(\d+)", file.read(200))]


def _word_scores(arpa: Path, text: Path) -> Floats:
    vocabulary = Vocabulary()
    model = read_arpa(arpa, vocabulary, threads=1)
    return model.log_probabilities(read_sentences(text, vocabulary.encode))


def _kenlm(arpa: Path, text: Path) -> tuple[float, float]:
    import kenlm

    model, lines = kenlm.Model(str(arpa)), [line.encode() for line in read_lines(text)]
    started = time.process_time()
    return sum(map(model.score, lines)), time.process_time() - started


def _perplexity(arpa: Path, text: Path) -> float:
    report = arpa.with_suffix(".json")
    run(JETHRO, "lm", "score", arpa, text, "--json", stdout=report)
    return round(float(json.loads(report.read_bytes())["perplexity"]), 3)
