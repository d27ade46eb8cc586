"""Reading input so that one line is answered at once, and a flood of them in batches."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from queue import Queue
from threading import Thread

from jethro.corpus.lines import check_encoding, decode_lines, read_lines
from jethro.errors import SettingsError
from jethro.translation.model import check_line

_STANDARD_INPUT = 0
_LINES_PER_BATCH = 1000


def batches_of(file: Path | None, encoding: str = "utf-8") -> Iterator[list[str]]:
    """The lines of a file, or else of standard input."""
    if file is None or file == Path("-"):
        check_encoding(encoding)
        if codecs.lookup(encoding).name != "utf-8":
            raise SettingsError(f"Standard input must be UTF-8. Name a file, to read {encoding}.")
        yield from _arriving_lines(_LINES_PER_BATCH)
        return
    lines = read_lines(file, encoding)
    for number, line in enumerate(lines, start=1):
        check_line(line, number)
    for start in range(0, len(lines), _LINES_PER_BATCH):
        yield lines[start : start + _LINES_PER_BATCH]


def _arriving_lines(most: int) -> Iterator[list[str]]:
    """Each batch is the lines that have come so far. A bad line raises after those before it."""
    queue: Queue[str | Exception | None] = Queue(maxsize=most)
    Thread(target=_read, args=(queue,), daemon=True).start()
    batch: list[str] = []
    while isinstance(item := queue.get(), str):
        batch.append(item)
        if queue.empty() or len(batch) == most:
            yield batch
            batch = []
    yield batch
    if item is not None:
        raise item


def _read(queue: Queue[str | Exception | None]) -> None:
    try:
        # Not `sys.stdin`: Python aborts at exit if a thread is still blocked on that.
        with open(_STANDARD_INPUT, "rb", closefd=False) as stream:
            for number, line in enumerate(decode_lines(stream, "standard input"), start=1):
                check_line(line, number)
                queue.put(line)
    except Exception as error:
        queue.put(error)
    else:
        queue.put(None)
