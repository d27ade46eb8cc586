"""`jethro learn`, `jethro forget` and `jethro glossary`."""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import jethro
from jethro.cli.options import Encoding, ModelFolder, Threads
from jethro.errors import InputError, SettingsError

log = logging.getLogger(__name__)


def learn(
    folder: ModelFolder,
    corpus: Annotated[
        list[Path] | None, Argument(help="Pairs, in any form that `train` takes.")
    ] = None,
    pair: Annotated[
        tuple[str, str] | None, Option(metavar="SOURCE TARGET", help="One pair to teach.")
    ] = None,
    show: Annotated[
        bool, Option("--list", help="Print what has been taught, oldest first, as JSON lines.")
    ] = False,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Teach a model new pairs, which it uses at once."""
    if not (corpus or pair or show):
        raise SettingsError("Name a corpus, or give --pair SOURCE TARGET, or --list.")
    model = jethro.load(folder)
    count = model.learn_corpus(corpus, encoding=encoding, threads=threads) if corpus else 0
    if pair:
        model.learn(*pair)
    if corpus or pair:
        log.info(
            "Pairs learnt: %s. %s now holds %s.",
            f"{count + bool(pair):,}",
            folder,
            f"{len(model.taught):,}",
        )
    for each in model.taught if show else ():
        print(json.dumps({"source": each.source, "target": each.target}, ensure_ascii=False))


def forget(
    folder: ModelFolder,
    sources: Annotated[list[str] | None, Argument(help="The sources of taught pairs.")] = None,
    everything: Annotated[bool, Option("--all", help="Remove every taught pair.")] = False,
) -> None:
    """Remove pairs that were taught."""
    if everything == bool(sources):
        raise SettingsError("Give the sources to forget, or else --all.")
    model = jethro.load(folder)
    count = model.forget(sources or [each.source for each in model.taught])
    if sources and count < len(set(sources)):
        raise InputError(
            f"Of these sources, {len(set(sources)) - count} had not been taught, and {count} are "
            "now forgotten. `jethro learn MODEL --list` shows the others."
        )
    log.info(
        "Pairs forgotten: %s. %s now holds %s.", f"{count:,}", folder, f"{len(model.taught):,}"
    )


def glossary(
    folder: ModelFolder,
    file: Annotated[
        Path | None, Argument(help="A CSV, TSV or TBX file, to take the place of the stored one.")
    ] = None,
    clear: Annotated[bool, Option("--clear", help="Remove the stored glossary.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Store a glossary in a model or, with no file, print the stored one as JSON lines."""
    if file and clear:
        raise SettingsError("Give a file or --clear, not both.")
    model = jethro.load(folder)
    if file or clear:
        terms = model.read_glossary(file or {}, encoding=encoding)
        if file and not terms:
            raise InputError(f"{file} has no terms. To remove the stored ones, pass --clear.")
        model.store_glossary(terms)
        log.info("Terms in %s: %s.", folder, f"{len(terms):,}")
        return
    for source, forms in model.glossary.targets.items():
        print(json.dumps({"source": source, "targets": forms}, ensure_ascii=False))
