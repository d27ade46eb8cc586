"""Timing commands, and saving figures with what they were measured on."""

import json
import logging
import lzma
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import torch
from tables import RESULTS, update_docs

from jethro.hardware import thread_count

# Console scripts lie beside the interpreter, whether or not its environment is active.
SCRIPTS = Path(sys.executable).parent
JETHRO = SCRIPTS / "jethro"
# The source language of each tokenised corpus. The target is English.
CORPORA = {"multi30k": "de", "tvsub": "zh", "pydocs": "zh"}

_PACKAGES = {"jethro", "numpy", "torch", "sacrebleu", "eflomal", "kenlm", "joeynmt"}


class Usage(NamedTuple):
    cpu_seconds: float
    seconds: float
    gigabytes: float


def run(*command: object, stdin: Path | None = None, stdout: Path | None = None) -> Usage:
    """CPU time includes that of the command's own children."""
    with ExitStack() as files:
        errors, started = files.enter_context(TemporaryFile()), time.perf_counter()
        process = subprocess.Popen(
            [str(part) for part in command],
            stdin=files.enter_context(stdin.open("rb")) if stdin else subprocess.DEVNULL,
            stdout=files.enter_context(stdout.open("wb")) if stdout else subprocess.DEVNULL,
            stderr=errors,
        )
        _, process.returncode, used = os.wait4(process.pid, 0)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{command[0]} failed:\n{errors.read()[-3000:].decode(errors='replace')}")
    seconds = time.perf_counter() - started
    return Usage(used.ru_utime + used.ru_stime, seconds, used.ru_maxrss * 1024 / 1e9)


def show_progress() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("jethro").setLevel(logging.INFO)


def timed(work: Callable[..., object], *arguments: object, **options: object) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def unpacked(data: Path, corpus: str, language: str, work: Path) -> Path:
    """The plain text of one side of a training set."""
    path = work / f"{corpus}.{language}"
    if not path.exists():
        path.write_bytes(lzma.decompress((data / corpus / f"train.tok.{language}.xz").read_bytes()))
    return path


def save(name: str, figures: dict[str, object]) -> None:
    """In `results`, and in its table of docs/results.md."""
    installed = {each.name.lower(): each.version for each in distributions()}
    report = figures | {
        "processor": torch.cpu.get_capabilities()["cpu_name"],
        "memory GB": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30),
        "threads": thread_count(None),
        "versions": {package: installed[package] for package in sorted(_PACKAGES & {*installed})},
    }
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.json").write_text(f"{json.dumps(report, indent=2)}\n")
    update_docs()
