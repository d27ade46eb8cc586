"""`jethro align`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

import jethro
from jethro.cli.options import Config, Corpora, Encoding, Threads, Tokenized
from jethro.errors import SettingsError
from jethro.hardware import thread_count


def align(
    corpus: Corpora,
    source: Annotated[str | None, Option("--from", metavar="LANGUAGE", help="Such as zh.")] = None,
    target: Annotated[str | None, Option("--to", metavar="LANGUAGE", help="Such as en.")] = None,
    encoding: Encoding = "utf-8",
    tokenized: Tokenized = False,
    folder: Annotated[
        Path | None,
        Option("--model", metavar="MODEL", help="Use this model's aligner, and train none."),
    ] = None,
    jsonl: Annotated[
        bool, Option("--jsonl", help="Print an object a line, with the tokens that are linked.")
    ] = False,
    config: Config = None,
    threads: Threads = None,
) -> None:
    """Link the words of each pair, and print a line of i-j links for it."""
    # Translating should not wait for these to load.
    from jethro.corpus.reading import read_corpus
    from jethro.smt.formats.links import spell_links
    from jethro.smt.formats.writing import lines_of
    from jethro.training.aligning import align_corpus, align_with_model
    from jethro.training.config import load_config
    from jethro.training.faults import reading_stages

    threads, settings = thread_count(threads), load_config(overrides=config).alignment
    model = jethro.load(folder) if folder else None
    if model:
        source, target = _languages_of(model, source, target, tokenized, config)
    if not source or not target:
        raise SettingsError("Name the languages with --from and --to, or a model with --model.")
    pairs = [pair for path in corpus for pair in read_corpus(path, source, target, encoding)]
    if model:
        with reading_stages(model.store, model.manifest):
            found = align_with_model(pairs, model.manifest, model.store, threads)
    else:
        found = align_corpus(
            pairs,
            source=source,
            target=target,
            tokenized=tokenized,
            settings=settings,
            threads=threads,
        )
    if not jsonl:
        sys.stdout.buffer.write(lines_of([spell_links(found.links)], ""))
        return
    for row, pair in enumerate(pairs):
        sides = zip(found.codecs, (pair.source, pair.target), strict=True)
        tokens = [[token.surface for token in codec.encode(text)] for codec, text in sides]
        record = {"source": tokens[0], "target": tokens[1], "links": found.links[row].tolist()}
        print(json.dumps(record, ensure_ascii=False))


def _languages_of(
    model: jethro.Model,
    source: str | None,
    target: str | None,
    tokenized: bool,
    config: Path | None,
) -> tuple[str, str]:
    """A model brings its own options, and others must not contradict them."""
    manifest = model.manifest
    languages = manifest.source, manifest.target
    same_languages = (source or manifest.source, target or manifest.target) == languages
    if not same_languages or config or tokenized > manifest.tokenized:
        text = "tokenised" if manifest.tokenized else "raw"
        raise SettingsError(
            f"{model.folder} aligns {text} text from {manifest.source} to {manifest.target}, with "
            "its own settings. Leave out --from, --to, --tokenized and --config."
        )
    return languages
