"""Time, memory, disk and BLEU on `tvsub` and on `tvsub-full`, which is ten times as large.

    python benchmarks/scale.py DATA --work WORK phrase hiero limited crowded

The last two need Linux. `crowded` leaves the machine 1.5 GB: run it alone, and without swap.
"""

import argparse
import json
import lzma
import mmap
import re
import shutil
import statistics
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path

from measuring import JETHRO, Usage, run, save
from tables import markdown

import jethro
from jethro.smt.rules.table import RuleTable
from jethro.training.smt_files import TABLE

_RUNS = 3
_FREE_GB, _PRIVATE_GB, _COPIES = 1.5, 0.7, 5
_SPARING = "--memory", 0.1
_PEAK = "peak GB of memory, with mapped files"


def main() -> None:
    tables = {system: partial(both_sizes, system=system) for system in ("phrase", "hiero")}
    tables |= {"limited": limited, "crowded": crowded}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="+", choices=tables)
    parser.add_argument("--work", type=Path, required=True, help="where the models go")
    options = parser.parse_args()
    for table in options.tables:
        rows = tables[table](options.data, options.work)
        save(f"scale-{table}", {"rows": rows})
        print(markdown(rows))


def both_sizes(data: Path, work: Path, system: str) -> list[dict[str, object]]:
    """The sizes take turns, so that both meet the machine at its best and at its worst."""
    corpora = "tvsub", "tvsub-full"
    runs = [
        [
            measure(data, work / f"{corpus}-{system}", system, _tokenized(data, corpus))
            for corpus in corpora
        ]
        for _ in range(_RUNS)
    ]
    small, large = (
        {name: statistics.median_low(run[name] for run in own) for name in own[0]}
        for own in zip(*runs, strict=True)
    )
    ratios = {name: f"{large[name] / small[name]:.1f}×" for name in small if "seconds" in name}
    rows = zip([*corpora, "ratio"], [small, large, ratios], strict=True)
    return [{"corpus": corpus} | row for corpus, row in rows]


def crowded(data: Path, work: Path) -> list[dict[str, object]]:
    """This process takes the rest of the memory, so the system's cache must fit in what is left."""
    available = (
        int(re.findall(r"MemAvailable: +(\d+)", Path("/proc/meminfo").read_text())[0]) * 1024
    )
    with mmap.mmap(-1, available - int(_FREE_GB * 1e9), flags=mmap.MAP_PRIVATE | mmap.MAP_POPULATE):
        row = measure(data, work / "crowded", "phrase", _tokenized(data, "tvsub-full"), _SPARING)
    del row[_PEAK]  # The command inherits this one's.
    return [{"corpus": "tvsub-full", "GB of free memory": _FREE_GB} | row]


def limited(data: Path, work: Path) -> list[dict[str, object]]:
    """The limit is on private memory, which the system cannot take back."""
    prefix, rows = data / "tvsub-full/train.tok", []
    size = sum(len(lzma.decompress(file.read_bytes())) for file in prefix.parent.glob("*.xz")) / 1e9
    launcher = "prlimit", f"--data={_PRIVATE_GB * 1e9:.0f}"
    for name, copies, corpus in [
        ("as raw text, with no dev set", 1, [prefix]),
        (
            f"{_COPIES} times over",
            _COPIES,
            [prefix] * (_COPIES - 1) + _tokenized(data, "tvsub-full"),
        ),
    ]:
        row = measure(data, work / "limited", "phrase", corpus, _SPARING, launcher)
        rows.append(
            {"tvsub-full": name, "GB of text": round(copies * size, 2), "GB allowed": _PRIVATE_GB}
            | {key: row[key] for key in ("million rules", "most GB on disk")}
        )
    return rows


def _tokenized(data: Path, corpus: str) -> list[object]:
    return [data / corpus / "train.tok", "--dev", data / "tvsub/dev.tok", "--tokenized"]


def measure(
    data: Path,
    folder: Path,
    system: str,
    corpus: Sequence[object],
    options: Sequence[object] = (),
    launcher: Sequence[object] = (),
) -> dict[str, float]:
    shutil.rmtree(folder, ignore_errors=True)
    command = *launcher, JETHRO, "train", *corpus, "--from", "zh", "--to", "en", *options
    usage, most_on_disk = watching_disk(folder, *command, "--system", system, "--out", folder)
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
        _PEAK: round(usage.gigabytes, 1),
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
