"""`jethro translate`."""

import json
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, TextIO

from typer import Argument, Option

import jethro
from jethro.cli.options import Device, ModelFolder, Threads
from jethro.cli.streaming import arriving_lines
from jethro.corpus.lines import read_lines
from jethro.files import replacing
from jethro.translation.model import check_line

_LINES_PER_BATCH = 1000


def translate(
    folder: ModelFolder,
    file: Annotated[
        Path | None, Argument(help="Text, one segment a line.", show_default="standard input")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Where to write.", show_default="standard output"),
    ] = None,
    system: Annotated[
        str | None, Option(help="The system to use.", show_default="the best on dev")
    ] = None,
    nbest: Annotated[
        int | None, Option(help="List up to this many translations of each line. Implies --jsonl.")
    ] = None,
    jsonl: Annotated[
        bool, Option("--jsonl", help="Print an object a line, with score and alignment.")
    ] = False,
    threads: Threads = None,
    device: Device = "cpu",
) -> None:
    """Translate text, one line out for each line in."""
    model = jethro.load(folder, device=device)
    # Any mistake in the options or the model shows now, not when the first line arrives.
    model.translate([], system=system, nbest=nbest, threads=threads)
    with _open_output(output) as stream:
        for lines in _batches(file):
            for result in model.translate(lines, system=system, nbest=nbest, threads=threads):
                line = (
                    json.dumps(asdict(result), ensure_ascii=False)
                    if jsonl or nbest
                    else result.text
                )
                print(line, file=stream)
            stream.flush()


def _batches(file: Path | None) -> Iterator[list[str]]:
    if file is None or file == Path("-"):
        yield from arriving_lines(_LINES_PER_BATCH)
        return
    lines = read_lines(file)
    for number, line in enumerate(lines, start=1):
        check_line(line, number)
    for start in range(0, len(lines), _LINES_PER_BATCH):
        yield lines[start : start + _LINES_PER_BATCH]


def _open_output(path: Path | None) -> AbstractContextManager[TextIO]:
    if path is None or path in (Path("-"), Path("/dev/stdout")):
        return nullcontext(sys.stdout)
    # A device or a pipe is written to, never replaced.
    if path.exists() and not path.is_file():
        return path.open("w", encoding="utf-8")
    return replacing(path)
