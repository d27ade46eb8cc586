"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ModelFolder = Annotated[Path, Argument(metavar="MODEL", help="A folder made by `jethro train`.")]
Threads = Annotated[int | None, Option(help="How many threads to use.", show_default="all cores")]
Device = Annotated[str, Option(metavar="cpu|cuda", help="Where networks run.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
