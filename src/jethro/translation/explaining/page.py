"""An explanation as one HTML file, with no script and nothing to fetch."""

from collections.abc import Iterable, Iterator
from html import escape

from jethro.translation.explaining.grids import Grid, grids
from jethro.translation.explaining.results import Explanation
from jethro.translation.explaining.tables import Table, headline, tables

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Why Jethro translated it so</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1rem; color: #5b6676; }
h2 { font-size: 1.35rem; font-weight: 500; margin-top: 2rem; }
h3 { font-size: 1rem; margin: 1.6rem 0 .3rem; }
h3::first-letter { text-transform: uppercase; }
div { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .6rem; text-align: start; vertical-align: top; border-bottom: 1px solid #e3e7ed; }
th { font-weight: 500; color: #5b6676; white-space: nowrap; }
.grid td { min-width: 1rem; border: 1px solid #eef1f5; }
</style>
"""  # noqa: E501


def as_html(explanation: Explanation) -> str:
    parts = [_HEAD, _tag("h1", f"Translated by {explanation.system}")]
    for sentence in explanation.sentences:
        source, target = (_tag("bdi", text) for text in headline(explanation, sentence))
        parts.append(f"<h2>{source}<br>{target}</h2>")
        for grid in grids(sentence) if sentence.origin == "model" else ():
            parts += [
                _tag("h3", grid.title),
                _table(_grid_rows(grid, sentence.source_words), "grid"),
            ]
        for table in tables(explanation, sentence):
            parts += [_tag("h3", table.title), _table(_text_rows(table), "text")]
    return "\n".join([*parts, "</html>\n"])


def _text_rows(table: Table) -> Iterator[list[str]]:
    yield [_tag("th", name) for name in table.columns]
    for row in table.rows:
        yield [_tag("td", row.get(name, "")) for name in table.columns]


def _grid_rows(grid: Grid, source_words: list[str]) -> Iterator[list[str]]:
    yield [_tag("th", word) for word in ["", *source_words]]
    for label, weights in zip(grid.labels, grid.weights, strict=True):
        cells = (
            f'<td title="{w:.2f}" style="background:rgb(31 95 191/{w:.2f})"></td>' for w in weights
        )
        yield [_tag("th", label), *cells]


def _table(rows: Iterable[list[str]], kind: str) -> str:
    body = "\n".join(f"<tr>{''.join(cells)}</tr>" for cells in rows)
    return f'<div><table class="{kind}">\n{body}\n</table></div>'


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"
