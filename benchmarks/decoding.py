"""The search on Moses' own models: its scores against Moses', and its speed against Moses2."""

import gc
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from measuring import run
from peers import Row, Setup, speed

import jethro
from jethro.corpus.lines import read_lines

_REPEATS = 5
_TOLERANCE = 0.001


def search(setup: Setup) -> Iterator[Row]:
    return (_search(setup, system) for system in ("phrase", "hiero"))


def _search(setup: Setup, system: str) -> Row:
    folder = setup.data / "reference" / system
    model = jethro.import_moses(
        folder / "moses.ini", source="de", target="en", out=setup.work / "reference", replace=True
    )
    lines = read_lines(folder / "input.de")
    gains, disagreements = [], 0
    for ours, line in zip(
        model.translate(lines), read_lines(folder / "moses-1best.txt"), strict=True
    ):
        _, text, _, score = map(str.strip, line.split("|||"))
        gains.append(ours.score - float(score))
        disagreements += ours.text == text and abs(gains[-1]) > _TOLERANCE

    def timed(threads: int) -> tuple[float, float]:
        cpu, clock = time.process_time(), time.perf_counter()
        model.translate(lines, threads=threads)
        return time.process_time() - cpu, time.perf_counter() - clock

    gc.freeze()  # As the command does. A full collection would walk all that this script imports.
    # In turns, so that a slow spell of the machine falls on both alike.
    turns = [(*timed(1), timed(2)[1]) for _ in range(_REPEATS)]
    cpu_seconds, on_one, on_two = map(median, zip(*turns, strict=True))
    theirs = _moses2(setup.moses, folder) if setup.moses else None
    return {
        "model": system,
        "same text, other score": disagreements,
        "higher score": sum(gain > _TOLERANCE for gain in gains),
        "lower score": sum(gain < -_TOLERANCE for gain in gains),
        **speed("Moses2 seconds", system, theirs, cpu_seconds),
        "speed-up on two threads": round(on_one / on_two, 2),
    }


def _moses2(moses: Path, folder: Path) -> float:
    """A run without input measures the loading, which is left out."""
    command = "env", "-C", folder, moses / "bin/moses2", "-f", "moses.ini", "-threads", 1
    return median(
        run(*command, stdin=folder / "input.de").cpu_seconds - run(*command).cpu_seconds
        for _ in range(_REPEATS)
    )
