"""Plain tables for the terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jethro.evaluation.scores import Evaluation


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """The first column is names, and the others are figures."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    figures = (Column(title, justify="right") for title in header[1:])
    table = Table(header[0], *figures, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(table)


def print_scores(evaluation: "Evaluation") -> None:
    rows = [
        [name, f"{s.bleu:.2f}", f"{s.chrf:.2f}", "" if s.p_value is None else f"{s.p_value:.3f}"]
        for name, s in evaluation.systems.items()
    ]
    print_table(["system", "BLEU", "chrF", "p-value"], rows)
