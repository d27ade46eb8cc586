"""What each format is asked, and what it answers."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

Translate = Callable[[list[str]], list[str]]


class Job(NamedTuple):
    path: Path
    translate: Translate
    source: str
    target: str
    encoding: str


class Filled(NamedTuple):
    """The new file, and how many of its units were filled and left."""

    data: bytes
    filled: int
    left: int
