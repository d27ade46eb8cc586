import inspect
import re
from dataclasses import asdict

import pytest
from command_reference import PAGE, commands, reference
from doc_pages import PAGES, ROOT, fences, spans

import jethro
from jethro.training.config import Config


def test_the_command_reference_is_the_commands_help():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run `make reference`."


def test_every_argument_and_option_has_help():
    parameters = [(name, each) for name, command in commands().items() for each in command.params]
    assert [(name, each.name) for name, each in parameters if not each.help] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_gives_commands_only_options_that_they_have(page):
    """This covers the examples that are not run, and commands within sentences."""
    code = [each.content for each in fences(page) if each.info.startswith(("sh", "console"))]
    code += [span.content for span in spans(page) if span.type == "code_inline"]
    known, wrong = commands(), []
    for call in re.findall(r"(?<![\w/.-])jethro [^|#;\n]*", "\n".join(code).replace("\\\n", " ")):
        name = max((name for name in known if f"{call} ".startswith(f"{name} ")), key=len)
        options = {"--help"}.union(*(p.opts + p.secondary_opts for p in known[name].params))
        words = call.removeprefix(name).split()
        if hasattr(known[name], "commands"):  # What follows a group is no argument.
            wrong += [(name, word) for word in words[:1] if word not in options]
        wrong += [(name, word) for word in words if word[:2] == "--" and word not in options]
    assert wrong == []


def test_the_configuration_page_lists_every_setting_and_no_other():
    text = (ROOT / "docs/configuration.md").read_text(encoding="utf-8")
    cells = " ".join(re.findall(r"^\| (`.*?) \|", text, re.M))
    listed = set()
    for name in re.findall("`(.*?)`", cells):
        listed |= {name} if "." in name else {f"context.{name}", f"nnjm.{name}"}
    assert listed == {f"{table}.{key}" for table, keys in asdict(Config()).items() for key in keys}


def test_the_python_page_names_every_export_and_every_argument_of_train():
    text = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    code = set(re.findall(r"\w+", " ".join(re.findall("`(.*?)`", text))))
    names = [*jethro.__all__, *inspect.signature(jethro.train).parameters]
    assert [name for name in names if name not in code] == []
