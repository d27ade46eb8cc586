"""The `jethro` command: its subcommands, and how it reports progress and mistakes."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

from jethro.cli.align import align
from jethro.cli.demo import demo
from jethro.cli.evaluate import evaluate
from jethro.cli.explain import complete, explain
from jethro.cli.info import info
from jethro.cli.learn import forget, glossary, learn
from jethro.cli.lm import lm
from jethro.cli.moses import moses
from jethro.cli.serve import serve
from jethro.cli.train import train
from jethro.cli.translate import translate
from jethro.errors import JethroError, SettingsError
from jethro.files import NO_ROOM

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    demo,
    train,
    translate,
    evaluate,
    learn,
    forget,
    glossary,
    complete,
    explain,
    serve,
    info,
    align,
):
    app.command()(command)
app.add_typer(lm, name="lm")
app.add_typer(moses, name="moses")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version  # Slow to import.

        print(f"jethro {version('jethro')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Train a translator from your own parallel text, and translate with it."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    logger = logging.getLogger("jethro")
    logger.setLevel(logging.INFO)
    logger.addHandler(logging.StreamHandler(sys.stderr))
    try:
        _run()
    except (JethroError, OSError) as error:
        print(f"jethro: {_describe(error)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, SettingsError) else 1)


def _run() -> None:
    try:
        app(prog_name="jethro")
    finally:
        _flush_output()


def _flush_output() -> None:
    """Left to the interpreter's exit, a full disk would get a traceback."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # The reader has had enough, as `head` does.
            sys.exit(1)
        raise OSError(error.errno, error.strerror, "standard output") from None


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        cause = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
        return cause + " Make room on the disk, and run this again." * (error.errno in NO_ROOM)
    return str(error)
