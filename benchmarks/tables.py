"""The tables of docs/results.md. Each stands between two comments that name its results file."""

import json
import re
from pathlib import Path

RESULTS = Path(__file__).parent / "results"
_PAGE = Path(__file__).parents[1] / "docs/results.md"
_MAX_COLUMNS = 8
_TABLE = re.compile(r"(<!-- ([\w-]+)\.json -->\n).*?(<!-- end -->)", re.DOTALL)


def markdown(rows: list[dict[str, object]]) -> str:
    """Each case is a column, unless there are many."""
    names = dict.fromkeys(name for row in rows for name in row)
    lines = [[name, *(_cell(row.get(name, "")) for row in rows)] for name in names]
    if len(rows) > _MAX_COLUMNS:
        lines = [[*line] for line in zip(*lines, strict=True)]
    if not isinstance(next(iter(rows[0].values())), str):
        lines.insert(0, [""] * len(lines[0]))
    lines.insert(1, ["---", *["---:"] * (len(lines[0]) - 1)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def update_docs() -> None:
    def table(match: re.Match[str]) -> str:
        path = RESULTS / f"{match[2]}.json"
        if not path.exists():
            return match[0]
        return f"{match[1]}{markdown(json.loads(path.read_bytes())['rows'])}\n{match[3]}"

    _PAGE.write_text(_TABLE.sub(table, _PAGE.read_text(encoding="utf-8")), encoding="utf-8")


def _cell(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
