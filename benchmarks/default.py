"""What `jethro train` gives with no `--system`: on four corpora, and by the size of one.

    python benchmarks/default.py DATA --work WORK [multi30k tvsub pydocs es-gn sizes]

Run it on a quiet machine. Each run is saved when it is done, and is not made again.
"""

import argparse
import json
import shutil
from pathlib import Path

from measuring import CORPORA, JETHRO, run, save, unpacked
from models import figures_of, read, training_of
from plots import plot_sizes
from tables import markdown

import jethro

SIZES = (1_000, 5_000, 29_000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", default=[*CORPORA, "es-gn", "sizes"])
    parser.add_argument("--work", type=Path, required=True, help="where the models go")
    options = parser.parse_intermixed_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for table in options.tables:
        if table == "sizes":
            figures = by_size(options.data, options.work)
        else:
            figures = whole_corpus(options.data, table, options.work)
        save(f"default-{table}", figures)
        print(markdown(figures["rows"]))


def whole_corpus(data: Path, corpus: str, work: Path) -> dict:
    """Spanish-Guarani is raw, tunes on held-out training pairs, and is scored on its dev set."""
    folder = data / corpus
    if corpus == "es-gn":
        return trained(
            work / corpus, folder / "dev", folder / "train", "--from", "es", "--to", "gn"
        )
    return trained(work / corpus, folder / "test.tok", folder / "train.tok", *_tokenised(folder))


def by_size(data: Path, work: Path) -> dict:
    folder, rows = data / "multi30k", []
    for size in SIZES:
        corpus = _first_pairs(folder, size, work)
        arguments = folder / "test.tok", corpus, *_tokenised(folder), "--threads", 1
        default = trained(work / f"default-{size}", *arguments)
        recurrent = trained(work / f"rnnsearch-{size}", *arguments, "--system", "rnnsearch")
        systems = {row["system"]: row for row in default["rows"] + recurrent["rows"]}
        chosen = systems[default["default"]]
        rows.append(
            {"pairs": f"{size:,}"}
            | {name: systems[name]["BLEU"] for name in ("phrase", "rnnsearch")}
            | {"default": chosen["BLEU"], "p against phrase": chosen["p"]}
            | {"its system": default["default"], "its minutes": default["minutes"]}
        )
    plot_sizes(SIZES, rows)
    return {"rows": rows}


def trained(model_folder: Path, test: Path, *arguments: object) -> dict:
    """The figures of one run of the command. P-values are against its first system."""
    record = model_folder.with_suffix(".json")
    if not record.exists():
        # A resumed run would have more than its time.
        shutil.rmtree(model_folder, ignore_errors=True)
        usage = run(JETHRO, "train", *arguments, "--out", model_folder)
        model = jethro.load(model_folder)
        evaluation = model.evaluate(test, exact_matches=False)
        rows = [
            {"system": name}
            | figures_of(score)
            | {"dev BLEU": round(model.manifest.systems[name].dev_bleu, 2)}
            | training_of(model, name)
            for name, score in evaluation.systems.items()
        ]
        figures = {
            "rows": rows,
            "default": model.default_system,
            "minutes": round(usage.seconds / 60, 1),
            "peak GB": round(usage.gigabytes, 1),
            "signature": evaluation.signature,
        }
        record.write_text(json.dumps(figures))
    return read(record)


def _tokenised(folder: Path) -> tuple[object, ...]:
    return "--dev", folder / "dev.tok", "--from", CORPORA[folder.name], "--to", "en", "--tokenized"


def _first_pairs(folder: Path, size: int, work: Path) -> Path:
    for language in (CORPORA[folder.name], "en"):
        lines = unpacked(folder.parent, folder.name, language, work).read_bytes().splitlines(True)
        (work / f"first-{size}.{language}").write_bytes(b"".join(lines[:size]))
    return work / f"first-{size}"


if __name__ == "__main__":
    main()
