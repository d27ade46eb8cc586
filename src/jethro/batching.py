"""Dividing a long job into turns, between which other jobs can be done."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def in_turns(items: Iterable[T], size: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """Runs of items whose sizes add up to at most `limit`. A larger item is alone in its turn."""
    turn, total = list[T](), 0
    for item in items:
        if turn and total + size(item) > limit:
            yield turn
            turn, total = [], 0
        turn.append(item)
        total += size(item)
    if turn:
        yield turn
