"""Language models in the ARPA format, whose logs are to base 10."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from jethro.arrays import Flags, Offsets
from jethro.corpus.encoded import Sentences
from jethro.corpus.lines import open_bytes
from jethro.errors import InputError
from jethro.smt.formats.escaping import unescape
from jethro.smt.formats.reading import Lines, line_error, read_blocks
from jethro.smt.formats.writing import Column, in_chunks, lines_of
from jethro.smt.lm.listing import Listing, ListingError, index_listings, list_ngrams
from jethro.smt.lm.model import MAX_ORDER, LanguageModel
from jethro.text.vocabulary import BOS, EOS, UNK, Vocabulary

LN_10 = math.log(10)

_SYMBOLS = {"<unk>": UNK, "<UNK>": UNK, "<s>": BOS, "</s>": EOS}
_COUNT = re.compile(r"ngram (\d{1,9}) ?= ?(\d{1,18})", re.ASCII)
_KENLM_BINARY = b"mmap lm "
_IRSTLM_HEADERS = ("iARPA", "qARPA")
# What stands for the log of zero. Numbers are held within it, so that no sum can overflow.
_LOWEST = -100


def write_arpa(model: LanguageModel, spellings: Sequence[str], stream: BinaryIO) -> None:
    """`spellings` are those of the ids from `FIRST_WORD` on, already escaped."""
    words = Column.of_texts(["<unk>", "<s>", "</s>", *spellings])
    # KenLM loads nothing below order 2, so a unigram model lists no bigrams.
    sizes = [*model.ngram_counts, 0][: max(model.order, 2)]
    counts = "".join(f"ngram {n}={count}\n" for n, count in enumerate(sizes, start=1))
    stream.write(f"\\data\\\n{counts}".encode())
    for order in range(1, model.order + 1):
        stream.write(f"\n\\{order}-grams:\n".encode())
        for slots in in_chunks(model.slots_of(order)):
            ngrams, log_probabilities, backoffs = list_ngrams(model, order, slots)
            columns = [
                Column.of_numbers(np.minimum(log_probabilities, 0)[:, None] / LN_10),
                words.spell(Sentences(ngrams.ravel(), np.arange(len(slots) + 1) * order)),
            ]
            if order < model.order:
                columns.append(Column.of_numbers(backoffs[:, None] / LN_10 + 0.0))
            stream.write(lines_of(columns, "\t"))
    if model.order == 1:
        stream.write(b"\n\\2-grams:\n")
    stream.write(b"\n\\end\\\n")


def read_arpa(path: Path, vocabulary: Vocabulary, threads: int) -> LanguageModel:
    """The model's words are added to `vocabulary`."""
    if _is_kenlm_binary(path):
        raise InputError(f"{path} is a binary KenLM model. Name the ARPA file it was made from.")
    reader = _Reader(path, vocabulary)
    for block in read_blocks(path):
        reader.read(block[block.sizes > 0])
    return reader.finish(threads)


def _is_kenlm_binary(path: Path) -> bool:
    if not path.is_file():  # A pipe can be read only once.
        return False
    with open_bytes(path) as stream:
        return stream.read(len(_KENLM_BINARY)) == _KENLM_BINARY


class _Reader:
    """Follows the sections: anything, `\\data\\`, each order's n-grams, and `\\end\\`."""

    def __init__(self, path: Path, vocabulary: Vocabulary) -> None:
        self._path, self._vocabulary = path, vocabulary
        self._heading = ""
        self._last_line = 1
        self._counts: list[int] = []
        # For each order so far, the n-grams of each block, and their lines' numbers.
        self._parts: list[list[Listing]] = []
        self._line_numbers: list[list[Offsets]] = []

    def read(self, lines: Lines) -> None:
        for run, is_heading in _runs(lines, lines.start_with(lines.starts, "\\")):
            self._last_line = int(run.numbers[-1])
            if self._heading == "\\end\\":
                raise run.error(0, "text follows \\end\\")
            if is_heading:
                self._start_section(run)
            elif self._parts:
                self._read_ngrams(run)
            elif self._heading:
                self._read_counts(run)
            elif run.spelling(run.starts[0]) in _IRSTLM_HEADERS:
                raise run.error(0, "this is IRSTLM's format. Convert it with compile-lm --text yes")

    def finish(self, threads: int) -> LanguageModel:
        if self._heading != "\\end\\":
            raise line_error(self._path, self._last_line, f"the file ends before {self._due()}")
        listings = [Listing(*map(np.concatenate, zip(*each, strict=True))) for each in self._parts]
        try:
            return index_listings(listings, threads)
        except ListingError as fault:
            number = np.concatenate(self._line_numbers[fault.order - 1])[fault.row]
            raise line_error(self._path, int(number), fault.problem) from None

    def _due(self) -> str:
        """The next heading."""
        if not self._heading:
            return "\\data\\, with which an ARPA file begins"
        is_done = self._parts and len(self._parts) == len(self._counts)
        return "\\end\\" if is_done else f"\\{len(self._parts) + 1}-grams:"

    def _start_section(self, heading: Lines) -> None:
        text, order = heading.line(0), len(self._parts)
        if not self._heading:
            self._heading = text if text == "\\data\\" else ""
            return
        if not self._counts or not self._counts[0]:
            raise heading.error(0, "the header counts no unigram")
        if text != self._due():
            raise heading.error(0, f"expected {self._due()}")
        if order and (found := sum(map(len, self._line_numbers[-1]))) != self._counts[order - 1]:
            expected = self._counts[order - 1]
            raise heading.error(0, f"{found} {order}-grams end here, but the header has {expected}")
        if order == 1:
            self._require_boundaries(heading)
        self._heading = text
        if text != "\\end\\":
            self._parts.append([Listing.empty(order + 1)])
            self._line_numbers.append([])

    def _require_boundaries(self, heading: Lines) -> None:
        for symbol in ("<s>", "</s>"):
            if not any(_SYMBOLS[symbol] in part.ngrams for part in self._parts[0]):
                raise heading.error(0, f"the unigrams end here without {symbol}")

    def _read_counts(self, lines: Lines) -> None:
        for row in range(len(lines)):
            count, order = _COUNT.fullmatch(lines.line(row)), len(self._counts) + 1
            if not count or int(count[1]) != order:
                raise lines.error(row, f"expected 'ngram {order}=' and a count")
            if order > MAX_ORDER:
                raise lines.error(row, f"the highest order that can be read is {MAX_ORDER}")
            self._counts.append(int(count[2]))

    def _read_ngrams(self, lines: Lines) -> None:
        order = len(self._parts)
        has_backoff = lines.sizes == order + 2
        lines.refuse(
            ~has_backoff & (lines.sizes != order + 1),
            f"expected a log probability, a {order}-gram and perhaps a backoff",
        )
        log_probabilities = lines.floats(lines.starts)
        lines.refuse(log_probabilities > 0, "a log probability cannot be above 0")
        backoffs = np.zeros(len(lines))
        backoffs[has_backoff] = lines.floats(lines.starts[has_backoff] + order + 1)
        lines.refuse(backoffs > -_LOWEST, f"a backoff cannot be above {-_LOWEST}")
        if order == len(self._counts):
            lines.refuse(backoffs != 0, "an n-gram of the highest order cannot have a backoff")
        ngrams = lines.words(lines.starts[:, None] + np.arange(1, order + 1), self._encode)
        logs = (LN_10 * np.maximum(each, _LOWEST) for each in (log_probabilities, backoffs))
        self._parts[-1].append(Listing(ngrams, *(each.astype(np.float32) for each in logs)))
        self._line_numbers[-1].append(lines.numbers)

    def _encode(self, spellings: list[str]) -> list[int]:
        self._vocabulary.extend(unescape(word) for word in spellings if word not in _SYMBOLS)
        ids = self._vocabulary.encode(map(unescape, spellings))
        return [_SYMBOLS.get(word, word_id) for word, word_id in zip(spellings, ids, strict=True)]


def _runs(lines: Lines, is_heading: Flags) -> Iterator[tuple[Lines, bool]]:
    """Each heading, and each stretch of lines between two."""
    start = 0
    for heading in [*np.flatnonzero(is_heading).tolist(), len(lines)]:
        if start < heading:
            yield lines[start:heading], False
        if heading < len(lines):
            yield lines[heading : heading + 1], True
        start = heading + 1
