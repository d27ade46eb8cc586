"""Time, memory, disk and BLEU on `tvsub` and on `tvsub-full`, which is ten times as large.

    python benchmarks/scale.py DATA --work WORK phrase hiero limited

`limited` trains with less memory than the text takes, and needs Linux.
"""

import argparse
import json
import lzma
import shutil
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from measuring import JETHRO, Usage, run, save
from tables import markdown

import jethro
from jethro.smt.rules.table import RuleTable
from jethro.training.smt_files import TABLE

_RUNS = 3
_LIMIT_GB, _MEMORY_GB, _COPIES = 0.6, 0.1, 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="+", choices=["phrase", "hiero", "limited"])
    parser.add_argument("--work", type=Path, required=True, help="where the models go")
    options = parser.parse_args()
    for table in options.tables:
        places = options.data, options.work
        rows = limited(*places) if table == "limited" else both_sizes(*places, table)
        save(f"scale-{table}", {"rows": rows})
        print(markdown(rows))


def both_sizes(data: Path, work: Path, system: str) -> list[dict[str, object]]:
    """The sizes take turns, so that both meet the machine at its best and at its worst."""
    corpora = "tvsub", "tvsub-full"
    runs = [
        [measure(data, work / f"{corpus}-{system}", system, [corpus]) for corpus in corpora]
        for _ in range(_RUNS)
    ]
    small, large = (
        {name: statistics.median_low(run[name] for run in own) for name in own[0]}
        for own in zip(*runs, strict=True)
    )
    ratios = {name: f"{large[name] / small[name]:.1f}×" for name in small if "seconds" in name}
    rows = zip([*corpora, "ratio"], [small, large, ratios], strict=True)
    return [{"corpus": corpus} | row for corpus, row in rows]


def limited(data: Path, work: Path) -> list[dict[str, object]]:
    files = (data / "tvsub-full").glob("train.tok.*.xz")
    text = sum(len(lzma.decompress(file.read_bytes())) for file in files) / 1e9
    limit, memory = ("prlimit", f"--data={_LIMIT_GB * 1e9:.0f}"), ("--memory", _MEMORY_GB)
    return [
        {"copies of tvsub-full": copies, "GB of text": round(copies * text, 2)}
        | measure(data, work / "limited", "phrase", ["tvsub-full"] * copies, limit, memory)
        for copies in (1, _COPIES)
    ]


def measure(
    data: Path,
    folder: Path,
    system: str,
    corpora: list[str],
    launcher: tuple[object, ...] = (),
    options: tuple[object, ...] = (),
) -> dict[str, float]:
    shutil.rmtree(folder, ignore_errors=True)
    command = *launcher, JETHRO, "train", *(data / each / "train.tok" for each in corpora)
    command += "--dev", data / "tvsub/dev.tok", "--from", "zh", "--to", "en", "--tokenized"
    usage, most_on_disk = watching_disk(
        folder, *command, "--system", system, "--out", folder, *options
    )
    # In a process of its own, or the next command would inherit this one's peak memory.
    scores = subprocess.check_output(
        [JETHRO, "evaluate", folder, data / "tvsub/test.tok", "--json"]
    )
    model = jethro.load(folder)
    stages = model.manifest.systems[system].stages
    seconds = {role: model.store.seconds(name) for role, name in stages.items()}
    rules = len(RuleTable.load(model.store.folder / stages["rules"] / TABLE))
    row = {
        "test BLEU": round(json.loads(scores)["systems"][system]["bleu"], 2),
        "million rules": round(rules / 1e6, 1),
        "seconds": round(usage.seconds),
        **{f"seconds: {role.replace('_', ' ')}": each for role, each in seconds.items()},
        "seconds: reading, sealing and scoring": round(usage.seconds - sum(seconds.values()), 1),
        "CPU seconds": round(usage.cpu_seconds),
        "peak GB of memory, with mapped files": round(usage.gigabytes, 1),
        "most GB on disk": round(most_on_disk, 1),
        "GB on disk at the end": round(gigabytes(folder), 1),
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
