"""Plain tables for the terminal."""

import sys
import unicodedata
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jethro.evaluation.scores import Evaluation

# A table takes only the width that it needs. Fitted to a narrow terminal, it would lose digits.
_MAX_WIDTH = 1000
_TEXT_WIDTH = 140


def print_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], *, compact: bool = False
) -> None:
    """The first column is names, and the others are figures."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    figures = (Column(title, justify="right") for title in header[1:])
    table = Table(header[0], *figures, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    if compact:
        table.padding = (0, 0, 0, 1)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False, width=_MAX_WIDTH).print(table)


def print_text_table(columns: Sequence[str], rows: Sequence[Mapping[str, str]]) -> None:
    """Its cells are anyone's text, and wrap."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    if not rows:
        return
    headers = (Column(name, overflow="fold") for name in columns)
    table = Table(*headers, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(printable(row.get(name, "")) for name in columns))
    width = None if sys.stdout.isatty() else _TEXT_WIDTH
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def printable(text: str) -> str:
    """With no control character that a terminal would obey."""
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def print_scores(evaluation: "Evaluation") -> None:
    rows = [
        [name, f"{s.bleu:.2f}", f"{s.chrf:.2f}", "" if s.p_value is None else f"{s.p_value:.3f}"]
        for name, s in evaluation.systems.items()
    ]
    print_table(["system", "BLEU", "chrF", "p-value"], rows)


def print_adequacy(evaluation: "Evaluation") -> None:
    systems = {name: s.adequacy for name, s in evaluation.systems.items() if s.adequacy}
    rows = [
        [name, _rate(each.dropped), _rate(each.repeats)]
        + [_rate(band.recall) for band in (each.rare_words or {}).values()]
        for name, each in systems.items()
    ]
    # The references ask the same of every system.
    first = next(iter(systems.values()))
    bands = first.rare_words or {}
    sizes = [f"{band.words:,}" for band in bands.values()]
    rows.append(["reference words", f"{first.content_words:,}", "", *sizes])
    print_table(["system", "dropped", "repeats", *bands], rows, compact=True)
    print("\nDropped: % of the references' content words. Repeats: per 1,000 words written.")
    if bands:
        print("The rest: % found of the reference words that training saw so many times.")
    else:
        print("Rare words are not counted, because the model has no training text.")


def _rate(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.1f}"
