"""Finding the stored sentences that are most like a new one."""

import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from jethro.arrays import ArrayRecord, Ids, Offsets, gather_rows, offsets_of, rows_of_values
from jethro.corpus.encoded import Sentences
from jethro.text.patterns import UNSPACED
from jethro.text.splitting import compiled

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
    def of(cls, texts: Iterable[str]) -> Self:
        held = Sentences.of(_hashes(terms_of(text)) for text in texts)
        terms, counts = np.unique(held.ids, return_counts=True)
        sentences = rows_of_values(held.lengths)[np.argsort(held.ids, kind="stable")]
        return cls(terms, offsets_of(counts), sentences.astype(np.int32), held.lengths.astype("i4"))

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
