"""`jethro train`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

import jethro
from jethro.cli.options import (
    Cluster,
    Config,
    Corpora,
    Device,
    Encoding,
    Source,
    Target,
    Threads,
    Tokenized,
)
from jethro.training.systems import CHOICES, DEFAULT_MINUTES, DEFAULT_SYSTEM
from jethro.workers import DEFAULT_GIGABYTES

log = logging.getLogger(__name__)


def train(
    corpus: Corpora,
    source: Source,
    target: Target,
    out: Annotated[Path, Option(metavar="MODEL", help="The model folder to make or add to.")],
    system: Annotated[
        list[str] | None,
        Option(help=f"{CHOICES}. Repeatable.", show_default=DEFAULT_SYSTEM),
    ] = None,
    dev: Annotated[
        Path | None, Option(metavar="CORPUS", help="Pairs to tune on.", show_default="held out")
    ] = None,
    mono: Annotated[
        list[Path] | None,
        Option(help="More target text, for the language model and to back-translate. Repeatable."),
    ] = None,
    alignments: Annotated[
        Path | None, Option(help="Your own word links: a line of i-j for each tokenised pair.")
    ] = None,
    stop_words: Annotated[
        Path | None, Option(help="Target words that SMT is never to recommend, one a line.")
    ] = None,
    encoding: Encoding = "utf-8",
    tokenized: Tokenized = False,
    replace: Annotated[
        bool, Option("--replace", help="Drop the folder's systems that were trained on other data.")
    ] = False,
    minutes: Annotated[float, Option(help="Time for the whole command.")] = DEFAULT_MINUTES,
    preset: Annotated[str | None, Option(help="`paper`, for the papers' settings.")] = None,
    config: Config = None,
    seed: Annotated[int, Option(help="The seed of every random choice.")] = 1,
    threads: Threads = None,
    memory: Annotated[
        float, Option(metavar="GB", help="For the shards that are in work. The rest is on disk.")
    ] = DEFAULT_GIGABYTES,
    device: Device = "cpu",
    cluster: Cluster = None,
) -> None:
    """Train a translator. If it is stopped, the same command resumes it."""
    model = jethro.train(
        corpus,
        source=source,
        target=target,
        out=out,
        systems=system or (),
        dev=dev,
        mono=mono or (),
        alignments=alignments,
        stop_words=stop_words,
        encoding=encoding,
        tokenized=tokenized,
        replace=replace,
        minutes=minutes,
        preset=preset,
        config=config,
        seed=seed,
        threads=threads,
        memory=memory,
        device=device,
        cluster=cluster,
    )
    log.info("%s is ready. It translates with %s, the best on dev.", out, model.default_system)
