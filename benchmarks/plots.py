"""The picture of docs/results.md."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

_PICTURE = Path(__file__).parents[1] / "docs/sizes.svg"


def plot_sizes(sizes: Sequence[int], rows: list[dict]) -> None:
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for system, marker in (("default", "o"), ("phrase", "s"), ("rnnsearch", "^")):
        axes.semilogx(sizes, [row[system] for row in rows], marker=marker, label=system)
    axes.set_xticks(sizes, [row["pairs"] for row in rows])
    axes.minorticks_off()
    axes.set(xlabel="training pairs of multi30k", ylabel="test BLEU")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(_PICTURE, metadata={"Date": None})
