"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import jethro

ModelFolder = Annotated[Path, Argument(metavar="MODEL", help="A folder made by `jethro train`.")]
Threads = Annotated[int | None, Option(help="How many threads to use.", show_default="all cores")]
Device = Annotated[str, Option(metavar="cpu|cuda", help="Where networks run.")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler, whose workers share the work.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Corpora = Annotated[
    list[Path],
    Argument(
        help="A TMX, XLIFF, PO, MO, TSV or CSV file, a folder, "
        "or a prefix: train for train.zh and train.en."
    ),
]
Encoding = Annotated[str, Option(help="Of plain text and tables, such as utf-16 or gbk.")]
ExactMatches = Annotated[
    bool, Option(help="Give a source that was taught or trained on its stored translation.")
]
InputFile = Annotated[
    Path | None, Argument(help="Text, one segment a line.", show_default="standard input")
]
Source = Annotated[str, Option("--from", metavar="LANGUAGE", help="Such as zh.")]
Target = Annotated[str, Option("--to", metavar="LANGUAGE", help="Such as en.")]
Tokenized = Annotated[
    bool, Option("--tokenized", help="The text is split on spaces already: leave it as it is.")
]
Config = Annotated[Path | None, Option(help="A TOML file of settings.")]
System = Annotated[str | None, Option(help="The system to use.", show_default="the best on dev")]
GlossaryFile = Annotated[
    Path | None, Option(metavar="FILE", help="Terms that must be used: a CSV, TSV or TBX file.")
]


def read_glossary(model: jethro.Model, file: Path | None, encoding: str) -> jethro.Glossary | None:
    return None if file is None else model.read_glossary(file, encoding=encoding)
