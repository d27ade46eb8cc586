"""How soon `jethro translate` answers its first line, and what a second process costs.

    python benchmarks/starting.py LINES MODEL...

It reads /proc, and so needs Linux.
"""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measuring import JETHRO, run, save
from tables import markdown

_STARTS, _LINES = 15, 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    options = parser.parse_args()
    lines = options.lines.read_text(encoding="utf-8").splitlines(keepends=True)
    rows = [measure(folder, lines) for folder in options.models]
    save("starting", {"rows": rows})
    print(markdown(rows))


def measure(folder: Path, lines: list[str]) -> dict[str, object]:
    megabytes = private_megabytes(
        folder, lines[:_LINES]
    )  # It also brings the pages into the cache.
    starts = [
        (seconds_to_answer(folder, line), run(JETHRO, "--version").seconds)
        for line in lines[:_STARTS]
    ]
    answering, idle = (round(statistics.median(each), 2) for each in zip(*starts, strict=True))
    return {
        "model": folder.name,
        "seconds to the first line": answering,
        "seconds of `jethro --version`": idle,
        "MB that a second process adds": megabytes,
    }


@contextmanager
def translating(folder: Path, lines: list[str]) -> Iterator[subprocess.Popen]:
    """A command that has answered these lines, and waits for more."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([JETHRO, "translate", folder], **pipes) as process:
        print(*lines, sep="", end="", file=process.stdin, flush=True)
        if not all(process.stdout.readline() for _ in lines):
            sys.exit("jethro translate has failed.")
        yield process


def seconds_to_answer(folder: Path, line: str) -> float:
    started = time.perf_counter()
    with translating(folder, [line]):
        return time.perf_counter() - started


def private_megabytes(folder: Path, lines: list[str]) -> int:
    """Of the second of two processes that have translated the same lines."""
    with translating(folder, lines), translating(folder, lines) as second:
        sizes = Path(f"/proc/{second.pid}/smaps_rollup").read_text().splitlines()
    return round(sum(int(each.split()[1]) for each in sizes if each.startswith("Private_")) / 1000)


if __name__ == "__main__":
    main()
