import ast
import re

import pytest
from doc_pages import ROOT

PAGE = ROOT / "docs/equations.md"
TEXT = PAGE.read_text(encoding="utf-8")
CITED = r"\[`([\w.:]+)`\]\((\.\./[^)]+)\)"


def python_names(node, prefix=""):
    for child in node.body:
        if isinstance(child, ast.ClassDef | ast.FunctionDef):
            yield prefix + child.name
            yield from python_names(child, f"{prefix}{child.name}.")


def is_defined_in_cpp(name, code):
    """As a type, or as a function whose line starts with what it returns."""
    owner, _, member = name.rpartition("::")
    if re.search(rf"^(struct|class) {name} |^\w[\w:<>]* {name}\(", code, re.M):
        return True
    body = re.search(rf"^(?:struct|class) {owner} .*?^}};", code, re.M | re.S)
    return bool(body and re.search(rf"^  \w[\w:<>]* {member}\(", body[0], re.M))


@pytest.mark.parametrize(("authors", "count"), [("Wang", 14), ("Wu", 10)])
def test_each_numbered_equation_cites_code(authors, count):
    section = TEXT.split(f"\n## {authors} ")[1].split("\n## ")[0]
    numbers = re.findall(rf"^\| (\d+) \|.*{CITED}", section, re.M)
    assert [int(number) for number, *_ in numbers] == list(range(1, count + 1))


def test_every_cited_name_is_defined_in_the_file_that_it_links():
    def is_defined(name, path):
        code = (PAGE.parent / path).read_text(encoding="utf-8")
        if path.endswith(".py"):
            return name in python_names(ast.parse(code))
        return is_defined_in_cpp(name, code)

    cited = re.findall(CITED, TEXT)
    assert len(cited) == TEXT.count("](../")
    assert [each for each in cited if not is_defined(*each)] == []
