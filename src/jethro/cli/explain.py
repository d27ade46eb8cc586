"""`jethro explain` and `jethro complete`."""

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
    System,
    Threads,
    read_glossary,
)
from jethro.cli.tables import print_text_table, printable
from jethro.files import replacing

Sentence = Annotated[str, Argument(help="The text to translate.")]


def explain(
    folder: ModelFolder,
    sentence: Sentence,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write one HTML file.")] = None,
    png: Annotated[Path | None, Option(metavar="FILE", help="Draw a picture.")] = None,
    as_json: Json = False,
    examples: Annotated[int, Option(help="Training pairs to show for each phrase.")] = 2,
    system: System = None,
    glossary: GlossaryFile = None,
    exact_matches: ExactMatches = True,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "cpu",
) -> None:
    """Show why each word of a translation was chosen."""
    from jethro.translation.explaining.page import as_html
    from jethro.translation.explaining.tables import headline, tables

    model = jethro.load(folder, device=device)
    explanation = model.explain(
        sentence,
        system=system,
        glossary=read_glossary(model, glossary, encoding),
        exact_matches=exact_matches,
        examples=examples,
        threads=threads,
    )
    if html:
        with replacing(html) as file:
            file.write(as_html(explanation))
    if png:
        from jethro.translation.explaining.picture import save_picture  # imports matplotlib

        save_picture(explanation, png)
    if as_json:
        print(json.dumps(asdict(explanation), ensure_ascii=False))
        return
    print(f"{explanation.system}: {printable(explanation.text)}")
    for each in () if html or png else explanation.sentences:
        print("", *map(printable, headline(explanation, each)), sep="\n")
        for table in tables(explanation, each):
            print(f"\n{table.title}")
            print_text_table(table.columns, table.rows)


def complete(
    folder: ModelFolder,
    sentence: Sentence,
    prefix: Annotated[str, Argument(help="The start of its translation. It may end in mid-word.")],
    nbest: Annotated[int, Option(help="List up to this many completions.")] = 1,
    system: System = None,
    glossary: GlossaryFile = None,
    exact_matches: ExactMatches = True,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "cpu",
) -> None:
    """Finish a translation that you have begun."""
    model = jethro.load(folder, device=device)
    completions = model.complete(
        sentence,
        prefix,
        system=system,
        nbest=nbest,
        glossary=read_glossary(model, glossary, encoding),
        exact_matches=exact_matches,
        threads=threads,
    )
    print(*completions, sep="\n")
