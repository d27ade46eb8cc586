"""An explanation as a picture."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from jethro.errors import InputError
from jethro.plotting import BLUE, drawing
from jethro.translation.explaining.grids import Grid, grids
from jethro.translation.explaining.results import Explanation

# In inches.
_CELL, _BAR, _LABELS, _LETTER = 0.3, 0.9, 1.3, 0.09
_MAX_ROWS, _LONGEST_LABEL = 400, 30
_COLOURS = {"confidence": "#5b6676", "gate": "#c2571a", "network": BLUE, "advice": "#2b8a57"}


def save_picture(explanation: Explanation, path: Path) -> None:
    drawn = [(grid, each.source_words) for each in explanation.sentences for grid in grids(each)]
    if not 0 < (rows := sum(len(grid.labels) for grid, _ in drawn)) <= _MAX_ROWS:
        raise InputError(f"A picture has from 1 to {_MAX_ROWS} rows, and this would have {rows}.")
    heights = [_CELL * len(grid.labels) + _LABELS for grid, _ in drawn]
    width = max(
        _CELL * len(words) + _BAR * len(grid.bars) + _LETTER * max(map(len, _short(grid.labels)))
        for grid, words in drawn
    )
    text = "".join(label for grid, words in drawn for label in _short([*grid.labels, *words]))
    with drawing(path, (width + _LABELS, sum(heights)), text) as figure:
        panels = figure.subfigures(len(drawn), height_ratios=heights, squeeze=False)
        for panel, (grid, words) in zip(panels.flat, drawn, strict=True):
            _draw(panel, grid, words)


def _draw(panel: SubFigure, grid: Grid, words: list[str]) -> None:
    widths = [_CELL * len(words), *[_BAR] * len(grid.bars)]
    heat: Axes
    heat, *bars = panel.subplots(1, len(widths), sharey=True, width_ratios=widths, squeeze=False)[0]
    heat.imshow(grid.weights, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    heat.set_xticks(
        range(len(words)), _short(words), rotation=50, ha="left", rotation_mode="anchor"
    )
    heat.set_yticks(range(len(grid.labels)), _short(grid.labels))
    heat.xaxis.tick_top()
    heat.set_xlabel(grid.title)
    for axes, (name, values) in zip(bars, grid.bars.items(), strict=True):
        axes.barh(range(len(values)), values, height=0.6, color=_COLOURS[name])
        axes.set(xlim=(0, 1), xlabel=name, xticks=[0, 1])
        axes.spines[["top", "right"]].set_visible(False)
    for axes in heat, *bars:
        axes.tick_params(length=0)


def _short(labels: list[str]) -> list[str]:
    return [each if len(each) <= _LONGEST_LABEL else each[:_LONGEST_LABEL] + "…" for each in labels]
