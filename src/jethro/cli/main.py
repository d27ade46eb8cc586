"""The `jethro` command: its subcommands, and how it reports progress and mistakes."""

import io
import logging
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from jethro.errors import JethroError, SettingsError
from jethro.files import NO_ROOM

# Each with the module that has it, in the order of the help.
_COMMANDS = {
    "demo": "demo",
    "train": "train",
    "translate": "translate",
    "evaluate": "evaluate",
    "learn": "learn",
    "forget": "learn",
    "glossary": "learn",
    "complete": "explain",
    "explain": "explain",
    "serve": "serve",
    "info": "info",
    "align": "align",
    "lm": "lm",
    "moses": "moses",
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def add_commands(wanted: str = "") -> None:
    """All of them, unless `wanted` is one: to load the others would delay it."""
    for name in [wanted] if wanted in _COMMANDS else _COMMANDS:
        command = getattr(import_module(f"jethro.cli.{_COMMANDS[name]}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command()(command)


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
    except (JethroError, OSError, MemoryError) as error:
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
    if isinstance(error, MemoryError):
        return "There is not enough memory. Free some, or lower --threads or train's --memory."
    if isinstance(error, OSError) and error.strerror:
        cause = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
        return cause + " Make room on the disk, and run this again." * (error.errno in NO_ROOM)
    return str(error)
