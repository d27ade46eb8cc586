"""Compare `rnnsearch+advice` with `phrase`, and with `rnnsearch` trained for just as long.

    python benchmarks/advice.py DATA/multi30k --from de --to en --work /tmp/multi30k

DATA/multi30k holds the tokenised corpora train.tok, dev.tok and test.tok. Run it on a quiet
machine, since the clock decides how much the networks learn. A stopped run resumes.
"""

import argparse
import json
import logging
import time
from pathlib import Path

from measuring import save
from tables import markdown, update_docs

import jethro
from jethro.corpus.reading import read_corpus
from jethro.evaluation.scores import score_systems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--from", dest="source", required=True)
    parser.add_argument("--to", dest="target", required=True)
    parser.add_argument("--work", type=Path, required=True, help="where the models go")
    parser.add_argument("--minutes", type=float, default=30)
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("jethro").setLevel(logging.INFO)

    # The baseline has a folder of its own: the other's `rnnsearch` is only the pre-training.
    advised, advised_minutes = train("rnnsearch+advice", options)
    baseline, baseline_minutes = train("rnnsearch", options)
    minutes = {"rnnsearch": baseline_minutes, "rnnsearch+advice": advised_minutes}
    models = {"rnnsearch": baseline, "phrase": advised, "rnnsearch+advice": advised}

    test = read_corpus(options.data / "test.tok", options.source, options.target)
    outputs = {
        system: [each.text for each in model.translate([p.source for p in test], system=system)]
        for system, model in models.items()
    }
    references = [[pair.target for pair in test]]
    scores = score_systems(outputs, references, language=options.target, tokenized=True)
    rows = [
        {
            "system": system,
            "test BLEU": round(scores.systems[system].bleu, 2),
            "test chrF": round(scores.systems[system].chrf, 2),
            "p against rnnsearch": _rounded(scores.systems[system].p_value),
            "dev BLEU": _rounded(model.manifest.systems[system].dev_bleu, 2),
            "minutes": minutes.get(system, ""),
        }
        for system, model in models.items()
    ]
    training = {
        "rnnsearch": training_of(baseline, "rnnsearch"),
        "pre-training": training_of(advised, "rnnsearch"),
        "rnnsearch+advice": training_of(advised, "rnnsearch+advice"),
    }
    figures = {"rows": rows, "signature": scores.signature, "training": training}
    save(f"advice-{options.data.name}", figures | {"minutes allowed": options.minutes})
    update_docs()
    print(markdown(rows))


def train(system: str, options: argparse.Namespace) -> tuple[jethro.Model, float]:
    """The model, and the minutes that the run which finished it took."""
    started = time.monotonic()
    model = jethro.train(
        options.data / "train.tok",
        dev=options.data / "dev.tok",
        source=options.source,
        target=options.target,
        out=options.work / system,
        systems=system,
        tokenized=True,
        minutes=options.minutes,
    )
    record = options.work / f"{system}.minutes"
    if not record.exists():
        record.write_text(f"{(time.monotonic() - started) / 60:.1f}")
    return model, float(record.read_text())


def training_of(model: jethro.Model, system: str) -> dict[str, object]:
    published = model.manifest.systems[system]
    stage = model.store.open(published.stages["network"])
    training = json.loads((stage / "training.json").read_text())
    return {
        "updates": training["schedule"]["updates"],
        "target_words": training["schedule"]["words"],
        "seconds": round(training["schedule"]["elapsed"]),
        "length_exponent": published.search["length_exponent"],
        "recall": training.get("recall"),
    }


def _rounded(figure: float | None, digits: int = 3) -> float | str:
    return "" if figure is None else round(figure, digits)


if __name__ == "__main__":
    main()
