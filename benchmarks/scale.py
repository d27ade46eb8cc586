"""Time, memory, disk and BLEU on `tvsub` and on `tvsub-full`, which is ten times as large.

python benchmarks/scale.py DATA --work WORK --system phrase [--memory GB]
"""

import argparse
import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from measuring import JETHRO, Usage, run, save
from tables import markdown

import jethro
from jethro.smt.rules.table import RuleTable
from jethro.training.smt_files import TABLE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="where the models go")
    parser.add_argument("--system", choices=["phrase", "hiero"], default="phrase")
    parser.add_argument("--memory", help="for one more run on tvsub-full")
    options = parser.parse_args()
    runs = [("tvsub",), ("tvsub-full",)]
    runs += [("tvsub-full", "--memory", options.memory)] if options.memory else []
    rows = [measure(options.data, options.work, options.system, *each) for each in runs]
    ratios = {
        name: f"{value / rows[0][name]:.1f}×"
        for name, value in rows[1].items()
        if "seconds" in name and rows[0][name]
    }
    rows.insert(2, {"corpus": "ratio"} | ratios)
    save(f"scale-{options.system}", {"rows": rows})
    print(markdown(rows))


def measure(data: Path, work: Path, system: str, corpus: str, *options: str) -> dict[str, object]:
    shutil.rmtree(folder := work / f"{corpus}-{system}", ignore_errors=True)
    command = JETHRO, "train", data / corpus / "train.tok", "--dev", data / "tvsub/dev.tok"
    command += "--from", "zh", "--to", "en", "--tokenized", "--system", system, "--out", folder
    usage, most_on_disk = watching_disk(folder, *command, *options)
    model, test = jethro.load(folder), data / "tvsub/test.tok"
    stages = model.manifest.systems[system].stages
    seconds = {role: model.store.seconds(name) for role, name in stages.items()}
    row = {
        "corpus": " ".join([corpus, *options]),
        "test BLEU": round(model.evaluate(test).systems[system].bleu, 2),
        "million rules": round(
            len(RuleTable.load(model.store.folder / stages["rules"] / TABLE)) / 1e6, 1
        ),
        "seconds": round(usage.seconds),
        **{f"seconds: {role.replace('_', ' ')}": each for role, each in seconds.items()},
        "seconds: reading, sealing and scoring": round(usage.seconds - sum(seconds.values()), 1),
        "CPU seconds": round(usage.cpu_seconds),
        "peak GB of memory": round(usage.gigabytes, 1),
        "GB on disk: most, and at the end": [round(most_on_disk, 1), round(gigabytes(folder), 1)],
    }
    print(row, flush=True)
    return row


def watching_disk(folder: Path, *command: object) -> tuple[Usage, float]:
    with ThreadPoolExecutor(1) as pool:
        usage, most = pool.submit(run, *command), 0.0
        while not wait([usage], timeout=1).done:
            with suppress(FileNotFoundError):
                most = max(most, gigabytes(folder))
        return usage.result(), most


def gigabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*")) / 1e9


if __name__ == "__main__":
    main()
