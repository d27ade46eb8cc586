"""A raw sentence pair, and how a model folder stores them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Pair:
    source: str
    target: str
    # Where a person would look for it, such as `train.tsv:12`.
    origin: str = ""


def write_pairs(pairs: Iterable[Pair], path: Path) -> None:
    # A file name in an origin need not be valid text.
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        for pair in pairs:
            record = {"source": pair.source, "target": pair.target, "origin": pair.origin}
            print(json.dumps(record, ensure_ascii=False), file=file)


def read_pairs(path: Path) -> list[Pair]:
    with path.open("rb") as file:
        return [Pair(**json.loads(line)) for line in file]
