"""Table 1 of Wu et al.: `hiero`, and `hiero` with each of the three networks.

    python benchmarks/context.py DATA --work WORK

Each network is trained once, and each system is tuned three times. Give it a core of its own,
since the clock decides how much the networks learn. A stopped run resumes from WORK, so empty
that after changing the code.
"""

import argparse
import json
import time
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from measuring import CORPORA, save, show_progress
from peers import Row
from sacrebleu.metrics.bleu import BLEU
from tables import markdown

import jethro
from jethro.corpus.lines import read_lines
from jethro.training.config import load_config
from jethro.training.manifest import digest

Config = dict[str, dict[str, object]]

# Each column's system and settings. The first is the baseline.
_TABLE_1: dict[str, tuple[str, Config]] = {
    system: (system, {}) for system in ["hiero", "hiero+nnjm", "hiero+scdm", "hiero+icdm"]
}
_VARIANTS: dict[str, tuple[str, Config]] = {
    "hiero": ("hiero", {}),
    "hiero+icdm": ("hiero+icdm", {}),
    "exact context": ("hiero+icdm", {"context": {"exclusion": "exact"}}),
    "forced decoding": ("hiero+icdm", {"instances": {"forced_decoding": True}}),
}
_SEEDS = (1, 2, 3)
_RESAMPLES = 2000
_TIMED_SENTENCES = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the corpora")
    parser.add_argument(
        "--work", type=Path, required=True, help="where models and outputs are kept"
    )
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--minutes", type=float, default=8, help="for each network and its tuning")
    parser.add_argument("--threads", type=int, default=1, help="so a corpus can run on each core")
    parser.add_argument("--variants", action="store_true", help="compare ICDM's options, on dev")
    options = parser.parse_args()
    show_progress()
    for corpus in options.corpora:
        rows = table(corpus, options)
        name = f"{'icdm-variants' if options.variants else 'context'}-{corpus}"
        save(
            name,
            {"rows": rows, "minutes allowed": options.minutes, "threads used": options.threads},
        )
        print(f"{corpus}\n{markdown(rows)}\n", flush=True)


def table(corpus: str, options: argparse.Namespace) -> list[Row]:
    columns, part = _VARIANTS if options.variants else _TABLE_1, _part(options)
    # A folder keeps one tuning of `hiero`, so each seed's systems are made together.
    trials = [[trial(corpus, *each, seed, options) for each in columns.values()] for seed in _SEEDS]
    runs = list(zip(*trials, strict=True))
    references = read_lines(options.data / corpus / f"{part}.tok.en")
    # [columns, seeds, sentences, statistics]
    counts = np.array([[_statistics(each["outputs"], references) for each in run] for run in runs])
    scores, rows = _bleu(counts.sum(axis=2)), []
    for column, (name, run) in enumerate(zip(columns, runs, strict=True)):
        accuracy = run[0]["accuracy"]["network"] if column else runs[-1][0]["accuracy"]["table"]
        row: Row = {
            "system": name,
            f"{part} BLEU": round(scores[column].mean(), 2),
            "by tuning": scores[column].round(2).tolist(),
            "gain": f"{(scores[column] - scores[0]).mean():+.2f}" if column else "",
            "p against hiero": round(_p_value(counts[0], counts[column]), 4) if column else "",
            "BLEU on the untuned third of dev": round(mean(each["untuned"] for each in run), 2),
            "phrase choice on dev, %": round(100 * accuracy, 1),
            "minutes of training": round(run[0]["schedule"]["elapsed"] / 60, 1) if column else "",
            "sentences a second": round(run[0]["speed"]),
        }
        rows.append(row)
    return rows


def trial(
    corpus: str, system: str, config: Config, seed: int, options: argparse.Namespace
) -> dict[str, Any]:
    """One tuning of one system, and its translations."""
    # A folder keeps one network for each system, so each variant has its own.
    folder = options.work / (f"{corpus}-{digest(config)}" if config else corpus)
    config = config | {"tuning": {"seed": seed}}
    key = digest([load_config(None, config), options.minutes, options.threads, _part(options)])
    record = options.work / f"{corpus}-{system}-{key}.json"
    if not record.exists():
        data, source = options.data / corpus, CORPORA[corpus]
        model = jethro.train(
            data / "train.tok",
            dev=data / "dev.tok",
            source=source,
            target="en",
            out=folder,
            systems=system,
            tokenized=True,
            minutes=options.minutes,
            config=config,
            threads=options.threads,
        )
        published = model.manifest.systems[system]
        found: dict[str, Any] = {"untuned": published.dev_bleu}
        lines = read_lines(data / f"{_part(options)}.tok.{source}")
        results = model.translate(lines, system=system, threads=options.threads)
        found["outputs"] = [each.text for each in results]
        if seed == _SEEDS[0]:
            started = time.process_time()
            model.translate(lines[:_TIMED_SENTENCES], system=system, threads=1)
            found["speed"] = _TIMED_SENTENCES / (time.process_time() - started)
        for network in published.features:
            training = model.store.open(published.stages[network]) / "training.json"
            found |= {k: json.loads(training.read_bytes())[k] for k in ("accuracy", "schedule")}
        record.write_text(json.dumps(found))
    return json.loads(record.read_bytes())


def _part(options: argparse.Namespace) -> str:
    return "dev" if options.variants else "test"


def _statistics(outputs: list[str], references: list[str]) -> list[list[int]]:
    metric = BLEU(lowercase=True, tokenize="none", effective_order=True, force=True)
    scores = (metric.sentence_score(a, [b]) for a, b in zip(outputs, references, strict=True))
    return [[*each.counts, *each.totals, each.sys_len, each.ref_len] for each in scores]


def _bleu(totals: np.ndarray) -> np.ndarray:
    def score(row: np.ndarray) -> float:
        return BLEU.compute_bleu(row[:4].tolist(), row[4:8].tolist(), *row[8:].tolist()).score

    return np.apply_along_axis(score, -1, totals)


def _p_value(baseline: np.ndarray, other: np.ndarray) -> float:
    """A two-sided paired bootstrap of the mean gain. It draws sentences, and tunings too.

    Every tuning is scored on the same draw of sentences, since they share one test set.
    """
    random = np.random.default_rng(0)
    seeds, sentences, _ = baseline.shape
    draws = random.multinomial(sentences, np.full(sentences, 1 / sentences), _RESAMPLES)
    gains = _bleu(draws @ other) - _bleu(draws @ baseline)  # [seeds, resamples]
    drawn = np.take_along_axis(gains, random.integers(seeds, size=gains.shape), axis=0).mean(axis=0)
    gain = (_bleu(other.sum(axis=1)) - _bleu(baseline.sum(axis=1))).mean()
    return (np.count_nonzero(np.abs(drawn - gain) >= abs(gain)) + 1) / (_RESAMPLES + 1)


if __name__ == "__main__":
    main()
