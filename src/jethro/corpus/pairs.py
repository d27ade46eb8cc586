"""A raw sentence pair, and how a model folder stores them."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Pair:
    source: str
    target: str
    # Where a person would look for it, such as `train.tsv:12`.
    origin: str = ""


def write_pairs(pairs: Iterable[Pair], path: Path) -> None:
    quoted = json.JSONEncoder(ensure_ascii=False).encode  # Far quicker on a text than on a dict.
    # A file name in an origin need not be valid text.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        file.writelines(
            f'{{"source": {quoted(pair.source)}, "target": {quoted(pair.target)}, '
            f'"origin": {quoted(pair.origin)}}}\n'
            for pair in pairs
        )


def read_pairs(path: Path) -> Iterator[Pair]:
    with path.open("rb") as file:
        yield from (Pair(**json.loads(line)) for line in file)
