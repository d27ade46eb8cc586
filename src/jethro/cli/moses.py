"""`jethro moses`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import jethro
from jethro.cli.options import InputFile, ModelFolder, Source, Target, Threads
from jethro.cli.streaming import batches_of
from jethro.corpus.prepared import SOURCE_CODEC, TARGET_CODEC
from jethro.smt.formats.escaping import escape_for_moses, unescape
from jethro.text.codec import Codec
from jethro.training.faults import reading_stages

log = logging.getLogger(__name__)

moses = Typer(no_args_is_help=True, help="Exchange statistical models with Moses.")


@moses.command("import")
def import_(
    ini: Annotated[Path, Argument(metavar="moses.ini", help="The system's configuration.")],
    source: Source,
    target: Target,
    out: Annotated[Path, Option(metavar="MODEL", help="The model folder to make.")],
    replace: Annotated[bool, Option("--replace", help="Drop the model that is there.")] = False,
    threads: Threads = None,
) -> None:
    """Make a model of a Moses system with text tables. It translates tokenised text."""
    jethro.import_moses(
        ini, source=source, target=target, out=out, replace=replace, threads=threads
    )


@moses.command()
def export(
    folder: ModelFolder,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for moses.ini and its tables.")],
    system: Annotated[
        str | None,
        Option(
            metavar="phrase|hiero",
            help="The system to write.",
            show_default="the first of them that it has",
        ),
    ] = None,
) -> None:
    """Write a model's statistical system so that Moses can run it."""
    model = jethro.load(folder)
    log.info("Wrote %s", model.export_moses(out, system=system))
    if not model.manifest.tokenized:
        log.info(
            "Pass its input through `jethro moses tokenize`, and its output through detokenize."
        )


@moses.command()
def tokenize(folder: ModelFolder, file: InputFile = None) -> None:
    """Turn source text into the words that an exported model reads."""
    codec = _codec(folder, SOURCE_CODEC)
    for lines in batches_of(file):
        for line in lines:
            print(*map(escape_for_moses, codec.words(line)), flush=True)


@moses.command()
def detokenize(folder: ModelFolder, file: InputFile = None) -> None:
    """Turn the words that an exported model writes into text."""
    codec = _codec(folder, TARGET_CODEC)
    for lines in batches_of(file):
        for line in lines:
            print(
                codec.decode([unescape(word) for word in line.split(" ") if word]).text, flush=True
            )


def _codec(folder: Path, name: str) -> Codec:
    model = jethro.load(folder)
    corpus = model.manifest.systems[model.default_system].stages["corpus"]
    with reading_stages(model.store, model.manifest):
        return Codec.load(model.store.open(corpus, name) / name)
