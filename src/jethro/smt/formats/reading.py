"""Reading millions of lines of words and numbers, a block of lines at a time."""

import codecs
import io
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import Flags, Ids, Offsets, offsets_of, ranges
from jethro.corpus.encoded import Sentences
from jethro.corpus.lines import check_only_line, decode_lines, open_bytes
from jethro.errors import InputError
from jethro.text.vocabulary import Vocabulary

# No line may be longer than a block.
BLOCK_BYTES = 1 << 24
_CHARACTERS_QUOTED = 60

# From some distinct spellings to their ids.
Encode = Callable[[list[str]], list[int]]


@dataclass(frozen=True, eq=False)
class Lines:
    """Some lines of a file, split at ASCII white space. A token is a row of `bounds`."""

    path: Path
    text: NDArray[np.uint8]
    bounds: Ids  # [tokens, 2], in `text`
    # For each line: its number in the file, its first token, and how many it has.
    numbers: Offsets
    starts: Offsets
    sizes: Offsets

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: slice | Flags) -> Self:
        return replace(
            self, numbers=self.numbers[rows], starts=self.starts[rows], sizes=self.sizes[rows]
        )

    def line(self, row: int) -> str:
        tokens = range(self.starts[row], self.starts[row] + self.sizes[row])
        return " ".join(map(self.spelling, tokens))

    def spelling(self, token: int) -> str:
        return self.text[slice(*self.bounds[token])].tobytes().decode()

    def tokens(self) -> Offsets:
        """Those of all lines, in order."""
        return ranges(self.starts, self.sizes)[0]

    def start_with(self, tokens: Offsets, character: str) -> Flags:
        found: Flags = self.text[self.bounds[tokens, 0]] == ord(character)
        return found

    def distinct(self, tokens: Offsets) -> tuple[list[str], Ids]:
        """The spellings of these tokens as they first occur, and which one each token has."""
        which, spellings = _native.find_distinct(self.text, self.bounds.take(tokens, axis=0))
        return spellings.tobytes().decode().split("\n")[:-1], which.reshape(tokens.shape)

    def words(self, tokens: Offsets, encode: Encode) -> Ids:
        spellings, which = self.distinct(tokens)
        ids: Ids = np.array(encode(spellings), dtype=np.int32)[which]
        return ids

    def floats(self, tokens: Offsets) -> NDArray[np.float64]:
        values = _native.parse_numbers(self.text, self.bounds.take(tokens, axis=0))
        self.refuse_tokens(tokens.ravel()[np.isnan(values)], "is not a number")
        return values.reshape(tokens.shape)

    def refuse(self, faulty: Flags, problem: str) -> None:
        """Raise for the first faulty line, if there is one."""
        if faulty.any():
            raise self.error(int(faulty.argmax()), problem)

    def refuse_tokens(self, faulty: Offsets, problem: str) -> None:
        if len(faulty):
            row = int(np.searchsorted(self.starts, faulty[0], side="right")) - 1
            raise self.error(row, f"{self.spelling(faulty[0])[:_CHARACTERS_QUOTED]!r} {problem}")

    def error(self, row: int, problem: str) -> InputError:
        return line_error(self.path, int(self.numbers[row]), problem)


def line_error(path: Path, number: int, problem: str) -> InputError:
    return InputError(f"{path}, line {number}: {problem}.")


def read_blocks(path: Path) -> Iterator[Lines]:
    """Every line of a UTF-8 file, which may be compressed."""
    first = 1
    with open_bytes(path) as stream:
        while block := stream.read(BLOCK_BYTES):
            block += (rest := stream.readline(BLOCK_BYTES))
            if len(rest) == BLOCK_BYTES:
                problem = f"is over {BLOCK_BYTES >> 20} MB long. Split it"
                raise line_error(path, first + block.count(b"\n", 0, -1), problem)
            _check_text(block, path, first)
            if first == 1 and block.find(b"\n", 0, -1) < 0:
                check_only_line(block.decode(), path)
            text = np.frombuffer(block.removeprefix(codecs.BOM_UTF8), np.uint8)
            bounds, offsets = _native.split_lines(text)
            numbers = np.arange(first, first + len(offsets) - 1)
            yield Lines(path, text, bounds.reshape(-1, 2), numbers, offsets[:-1], np.diff(offsets))
            first += len(numbers)


def read_sentences(path: Path, encode: Encode) -> Sentences:
    """A sentence for each line, empty ones too."""
    blocks = read_blocks(path)
    return Sentences.joined(
        [Sentences(each.words(each.tokens(), encode), offsets_of(each.sizes)) for each in blocks]
    )


def adding_to(vocabulary: Vocabulary) -> Encode:
    def encode(words: list[str]) -> list[int]:
        vocabulary.extend(words)
        return vocabulary.encode(words)

    return encode


def _check_text(block: bytes, path: Path, first: int) -> None:
    """Only a block that has a fault is read line by line, to report it."""
    try:
        if "\0" not in block.decode():
            return
    except UnicodeDecodeError:
        pass
    deque(decode_lines(io.BytesIO(block), str(path), first), maxlen=0)
