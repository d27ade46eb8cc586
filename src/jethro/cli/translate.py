"""`jethro translate`."""

import json
import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Annotated, TextIO

from typer import Option

import jethro
from jethro.cli.options import Device, InputFile, ModelFolder, Threads
from jethro.cli.streaming import batches_of
from jethro.errors import SettingsError
from jethro.files import replacing
from jethro.smt.moses.nbest import nbest_line


def translate(
    folder: ModelFolder,
    file: InputFile = None,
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
    moses: Annotated[bool, Option("--moses", help="Print Moses' n-best format instead.")] = False,
    threads: Threads = None,
    device: Device = "cpu",
) -> None:
    """Translate text, one line out for each line in."""
    if moses and jsonl:
        raise SettingsError("Choose one of --moses and --jsonl.")
    show = _as_moses if moses else _as_json if jsonl or nbest else _as_text
    model = jethro.load(folder, device=device)
    # Any mistake in the options or the model shows now, not when the first line arrives.
    model.translate([], system=system, nbest=nbest, threads=threads)
    numbers = count()
    with _open_output(output) as stream:
        for lines in batches_of(file):
            for result in model.translate(lines, system=system, nbest=nbest, threads=threads):
                print(show(next(numbers), result), file=stream)
            stream.flush()


def _as_text(_: int, result: jethro.Translation) -> str:
    return result.text


def _as_json(_: int, result: jethro.Translation) -> str:
    return json.dumps(asdict(result), ensure_ascii=False)


def _as_moses(number: int, result: jethro.Translation) -> str:
    listed = result.alternatives or [result]
    return "\n".join(nbest_line(number, each.text, each.score, each.features) for each in listed)


def _open_output(path: Path | None) -> AbstractContextManager[TextIO]:
    if path is None or path in (Path("-"), Path("/dev/stdout")):
        return nullcontext(sys.stdout)
    return replacing(path)
