"""`jethro translate`."""

import json
import sys
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import jethro
from jethro.cli.options import (
    Cluster,
    Device,
    Encoding,
    ExactMatches,
    GlossaryFile,
    ModelFolder,
    System,
    Threads,
    read_glossary,
)
from jethro.cli.streaming import batches_of
from jethro.errors import SettingsError
from jethro.files import replacing
from jethro.smt.moses.nbest import nbest_line
from jethro.translation.documents import is_document
from jethro.workers import open_workers


def translate(
    folder: ModelFolder,
    file: Annotated[
        Path | None,
        Argument(
            help="Lines of text, or a PO, XLIFF, HTML or SRT file.", show_default="standard input"
        ),
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Where to write.", show_default="standard output"),
    ] = None,
    system: System = None,
    glossary: GlossaryFile = None,
    nbest: Annotated[
        int | None, Option(help="List up to this many translations of each line. Implies --jsonl.")
    ] = None,
    jsonl: Annotated[
        bool, Option("--jsonl", help="Print an object a line, with score and alignment.")
    ] = False,
    moses: Annotated[bool, Option("--moses", help="Print Moses' n-best format instead.")] = False,
    exact_matches: ExactMatches = True,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "cpu",
    cluster: Cluster = None,
) -> None:
    """Translate text, one line out for each line in, or fill in a document."""
    if moses and jsonl:
        raise SettingsError("Choose one of --moses and --jsonl.")
    show = _as_moses if moses else _as_json if jsonl or nbest else _as_text
    model = jethro.load(folder, device=device)
    terms = read_glossary(model, glossary, encoding)
    if output in (Path("-"), Path("/dev/stdout")):
        output = None
    if file and is_document(file):
        if show is not _as_text:
            raise SettingsError(
                f"{file} is a document, which --jsonl, --nbest and --moses cannot show."
            )
        if cluster is not None:
            raise SettingsError(f"{file} is a document. --cluster takes lines of text.")
        filled = model.translate_document(
            file,
            output,
            system=system,
            glossary=terms,
            encoding=encoding,
            exact_matches=exact_matches,
            threads=threads,
        )
        sys.stdout.buffer.write(b"" if output else filled)
        return
    translate_lines = partial(
        model.translate,
        system=system,
        nbest=nbest,
        exact_matches=exact_matches,
        glossary=terms,
        fuzzy_matches=show is _as_json,
        confidence=show is _as_json,
        threads=threads if cluster is None else 1,
    )
    # Any mistake in the options or the model shows now, not when the first line arrives.
    translate_lines([])
    numbers = count()
    with (
        open_workers(threads=1, address=cluster) as workers,
        replacing(output) if output else nullcontext(sys.stdout) as stream,
    ):
        workers.check_shared(folder)
        for results in workers.map(translate_lines, batches_of(file, encoding)):
            for result in results:
                print(show(next(numbers), result), file=stream)
            stream.flush()


def _as_text(_: int, result: jethro.Translation) -> str:
    return result.text


def _as_json(_: int, result: jethro.Translation) -> str:
    return json.dumps(asdict(result), ensure_ascii=False)


def _as_moses(number: int, result: jethro.Translation) -> str:
    listed = result.alternatives or [result]
    return "\n".join(nbest_line(number, each.text, each.score, each.features) for each in listed)
