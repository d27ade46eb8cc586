"""Finding the stored sentences that are most like a new one."""

import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from jethro.arrays import (
    ArrayRecord,
    Ids,
    Offsets,
    gather_rows,
    pair_keys,
    rows_of_values,
    split_keys,
)
from jethro.corpus.encoded import Sentences
from jethro.spilling import blocks, run_starts, sentence_spans
from jethro.text.patterns import UNSPACED
from jethro.text.splitting import compiled
from jethro.workers import Workers

_TERM = rf"[\w--{UNSPACED}]+|\X(?<!\s)"
# A search reads the sentences of its rarest terms, up to about this many.
_POSTINGS = 20_000
_CANDIDATES = 30


def terms_of(text: str) -> list[str]:
    """Words and signs, whatever their case. Where words are not spaced, characters."""
    return compiled(_TERM).findall(unicodedata.normalize("NFC", text).casefold())


def similarity(first: list[str], second: list[str]) -> float:
    """The share of the longer one's terms that need no edit."""
    from rapidfuzz.distance import Levenshtein  # Slow to import.

    return Levenshtein.normalized_similarity(first, second)


@dataclass(frozen=True, eq=False)
class TermIndex(ArrayRecord):
    """The sentences that hold term `terms[i]` are `sentences[offsets[i]:offsets[i + 1]]`."""

    terms: Ids  # sorted hashes
    offsets: Offsets
    sentences: Ids
    # The number of distinct terms in each sentence.
    sizes: Ids

    @classmethod
    def of(cls, batches: Iterable[list[str]], workers: Workers) -> Self:
        held = workers.joined(Sentences.of(map(_hashes, map(terms_of, each))) for each in batches)
        keys, sizes = workers.zeros(len(held.ids), np.int64), workers.zeros(len(held), np.int32)
        for start, stop in sentence_spans(len(held)):
            part, own = held.between(start, stop), slice(held.offsets[start], held.offsets[stop])
            sizes[start:stop] = part.lengths
            keys[own] = pair_keys(part.ids, rows_of_values(part.lengths) + start)
        keys.sort()
        terms, sentences = (workers.zeros(len(keys), np.int32) for _ in range(2))
        for block in blocks(len(keys)):
            terms[block], sentences[block] = split_keys(keys[block])
        offsets = np.concatenate([*run_starts(terms), [len(terms)]])
        return cls(terms[offsets[:-1]], offsets, sentences, sizes)

    def candidates(self, terms: list[str]) -> list[int]:
        """The sentences with the largest share of terms in common."""
        sought = np.array(_hashes(terms), dtype=np.int32)
        rows = np.searchsorted(self.terms, sought)
        rows = rows[np.searchsorted(self.terms, sought, "right") > rows]
        counts = self.offsets[rows + 1] - self.offsets[rows]
        order = np.argsort(counts, kind="stable")
        read = rows[order][np.cumsum(counts[order]) - counts[order] < _POSTINGS]
        positions, _ = gather_rows(self.offsets, read)
        sentences, shared = np.unique(self.sentences[positions], return_counts=True)
        shares = shared / np.maximum(self.sizes[sentences], len(sought))
        best: list[int] = sentences[np.argsort(-shares, kind="stable")[:_CANDIDATES]].tolist()
        return best


def _hashes(terms: list[str]) -> list[int]:
    return sorted({zlib.crc32(term.encode(errors="surrogatepass")) >> 1 for term in terms})
