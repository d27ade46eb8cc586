"""What teaching gains, beside retraining: a model of `tvsub` learns 5,000 pairs of `pydocs`.

    python benchmarks/learning.py DATA --work WORK [--split dev] [--system phrase] [--trained MODEL]

Stored translations are turned off, so only the rules and the language model count. A MODEL of
`tvsub` is only taught the corpus, and nothing is trained.
"""

import argparse
import shutil
import statistics
from pathlib import Path

from measuring import save, timed
from tables import markdown

import jethro
from jethro.corpus.pairs import Pair
from jethro.corpus.reading import read_corpus

TAUGHT = 5_000
_TIMED = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="where the models go")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--system", default="phrase")
    parser.add_argument("--trained", type=Path, metavar="MODEL")
    options = parser.parse_args()
    data, work, system = options.data, options.work, options.system
    everything = read_corpus(data / "pydocs/train.tok", "zh", "en")
    pairs = everything[:: len(everything) // TAUGHT][:TAUGHT]
    lessons = written(pairs, work / "lessons")

    def train(name: str, *more: Path) -> jethro.Model:
        corpora, dev = [data / "tvsub/train.tok", *more], data / "tvsub/dev.tok"
        languages = {"source": "zh", "target": "en", "tokenized": True}
        return jethro.train(corpora, dev=dev, out=work / name, systems=system, **languages)

    def row(name: str, model: jethro.Model, seconds: float | None = None) -> dict[str, object]:
        scores = {
            f"{corpus} BLEU": model.evaluate(
                data / corpus / f"{options.split}.tok", systems=system, exact_matches=False
            ).systems[system]
            for corpus in ("pydocs", "tvsub")
        }
        cost = "" if seconds is None else round(1000 * seconds / TAUGHT, 1)
        return (
            {"model": name} | {k: round(s.bleu, 2) for k, s in scores.items()} | {"ms a pair": cost}
        )

    before = jethro.load(options.trained) if options.trained else train("tvsub")
    at_once = copy_of(before, work / "at-once")
    rows = [
        row("before", before),
        row("taught as a corpus", at_once, timed(at_once.learn_corpus, lessons)),
    ]
    if not options.trained:
        one_by_one = copy_of(before, work / "one-by-one")
        seconds = sum(timed(one_by_one.learn, pair.source, pair.target) for pair in pairs)
        more = everything[1 :: len(everything) // TAUGHT][:_TIMED]
        rows.append(
            row("taught pair by pair", one_by_one, seconds) | waits(one_by_one, system, more)
        )
        rows.append(row("retrained", train("both", lessons)))
        first, last = rows[0]["pydocs BLEU"], rows[-1]["pydocs BLEU"]
        for each in rows[1:]:
            share = (each["pydocs BLEU"] - first) / (last - first)
            each["share of retraining's gain"] = f"{share:.0%}"
    if options.split == "test":
        save(f"learning-{system}", {"rows": rows})
    print(markdown(rows))


def waits(model: jethro.Model, system: str, pairs: list[Pair]) -> dict[str, object]:
    """The next translation pays for taking a pair in."""
    seconds = [
        timed(model.learn, pair.source, pair.target)
        + timed(model.translate, [pair.source], system=system)
        for pair in pairs
    ]
    figures = [round(1000 * each) for each in (statistics.median(seconds), max(seconds))]
    return {"ms for one more pair and its use: median, most": figures}


def written(pairs: list[Pair], prefix: Path) -> Path:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    prefix.with_suffix(".zh").write_text("".join(f"{pair.source}\n" for pair in pairs), "utf-8")
    prefix.with_suffix(".en").write_text("".join(f"{pair.target}\n" for pair in pairs), "utf-8")
    return prefix


def copy_of(model: jethro.Model, folder: Path) -> jethro.Model:
    shutil.rmtree(folder, ignore_errors=True)
    return jethro.load(shutil.copytree(model.folder, folder))


if __name__ == "__main__":
    main()
