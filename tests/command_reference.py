"""Writes docs/reference.md from the commands' own help: `make reference`."""

import inspect

from doc_pages import ROOT
from typer.main import get_command

from jethro.cli.main import add_commands, app

add_commands()

PAGE = ROOT / "docs/reference.md"
_VALUES = {"int": "N", "float": "N", "Path": "FILE", "list[pathlib.Path]": "FILE"}
_HEAD = """\
# Command reference

<!-- `make reference` writes this page from the help in src/jethro/cli. -->

Every command takes `--help`. [Configuration](configuration.md) lists the settings of `--config`,
[Python API](python.md) the library, and [Errors](translating.md#errors) the exit statuses.
"""


def commands(command=None, name="jethro"):
    """Each command and group of commands, by the words that call it."""
    command = command or get_command(app)
    found = {name: command}
    for word, each in getattr(command, "commands", {}).items():
        found |= commands(each, f"{name} {word}")
    return found


def reference():
    sections = [_section(name, each) for name, each in commands().items() if each.params]
    return "\n".join([_HEAD, *sections])


def _section(name, command):
    rows = [
        f"| `{_usage(each)}` | {_default(each)} | {each.help or ''} |".replace("|  |", "| |")
        for each in command.params
    ]
    header = ["| Argument or option | Default | Meaning |", "| --- | --- | --- |"]
    summary = inspect.cleandoc(command.help)
    return "\n".join([f"## `{name}`", "", summary, "", *header, *rows, ""])


def _usage(parameter):
    if parameter.param_type_name == "argument":
        name = (parameter.metavar or parameter.name.upper()).removesuffix("...")
        return name + ("..." if parameter.nargs == -1 else "")
    names = ", ".join(parameter.opts + parameter.secondary_opts)
    if parameter.is_flag:
        return names
    value = parameter.metavar or _VALUES.get(parameter.bare_type(), "TEXT")
    return f"{names} {value}".replace("|", r"\|")


def _default(parameter):
    if parameter.required:
        return "required"
    if isinstance(parameter.show_default, str):
        return parameter.show_default
    if parameter.envvar:
        return f"`${parameter.envvar}`"
    if parameter.default is None or parameter.default is False:
        return ""
    return "on" if parameter.default is True else f"`{parameter.default}`"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
