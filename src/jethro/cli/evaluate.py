"""`jethro evaluate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import jethro
from jethro.cli.options import (
    Device,
    Encoding,
    ExactMatches,
    GlossaryFile,
    Json,
    ModelFolder,
    Threads,
    read_glossary,
)
from jethro.cli.tables import print_adequacy, print_scores


def evaluate(
    folder: ModelFolder,
    corpus: Annotated[Path, Argument(help="Source sentences and their references.")],
    system: Annotated[
        list[str] | None,
        Option(help="Repeatable. P-values are against the first.", show_default="all"),
    ] = None,
    ref: Annotated[
        list[Path] | None, Option(help="A file with another reference. Repeatable.")
    ] = None,
    keep_unk: Annotated[
        bool, Option("--keep-unk", help="Leave UNK in the networks' output, as the paper does.")
    ] = False,
    gate: Annotated[
        float | None, Option(help="Fix the share that advice gets, from 0 to below 1.")
    ] = None,
    pseudo_advice: Annotated[
        bool, Option("--pseudo-advice", help="Recommend random frequent words in place of SMT's.")
    ] = False,
    glossary: GlossaryFile = None,
    exact_matches: ExactMatches = True,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
    threads: Threads = None,
    device: Device = "cpu",
) -> None:
    """Score a model's systems with BLEU and chrF, and count dropped, repeated and rare words."""
    model = jethro.load(folder, device=device)
    evaluation = model.evaluate(
        corpus,
        systems=system or (),
        references=ref or (),
        glossary=read_glossary(model, glossary, encoding),
        encoding=encoding,
        exact_matches=exact_matches,
        keep_unknown=keep_unk,
        gate=gate,
        pseudo_advice=pseudo_advice,
        threads=threads,
    )
    if as_json:
        print(json.dumps(asdict(evaluation)))
    else:
        print_scores(evaluation)
        print()
        print_adequacy(evaluation)
        print(f"\nExact matches from the memory: {evaluation.exact_matches:,}")
        print(evaluation.signature)
