"""Between a language model and plain lists of its n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from jethro import _native
from jethro.arrays import Flags, Floats, Ids, Offsets, offsets_of
from jethro.smt.lm.model import NGRAM, LanguageModel, NgramRows
from jethro.text.vocabulary import UNK

# A model without UNK gives it 1e-100, as KenLM does.
_UNLISTED_UNK = -100 * np.log(10)


class Listing(NamedTuple):
    """N-grams of one order, with natural logs."""

    ngrams: Ids  # [n-grams, order]
    log_probabilities: Floats
    backoffs: Floats

    @classmethod
    def empty(cls, order: int) -> Self:
        return cls(np.empty((0, order), np.int32), np.empty(0, np.float32), np.empty(0, np.float32))


@dataclass
class ListingError(Exception):
    order: int
    row: int
    problem: str


def list_ngrams(model: LanguageModel, order: int, slots: Offsets) -> Listing:
    """Spell out the n-grams in these slots of the table."""
    rows = suffixes = model.table.take(slots)
    words = [rows["word"]]
    for _ in range(order - 1):
        suffixes = model.table.take(suffixes["suffix"])
        words.append(suffixes["word"])
    return Listing(np.stack(words, axis=1), rows["log_probability"], rows["backoff"])


def index_listings(listings: Sequence[Listing], threads: int) -> LanguageModel:
    """The model of the n-grams of each order from 1 up.

    A pruned model may list an n-gram without its suffix, through which a query reaches it. Such a
    suffix is added, with the probability that backing off would give it.
    """
    orders, unigram_rows = _index_unigrams(listings)
    # For each longer listing, the rows of the ends of its n-grams, and of their contexts' ends.
    # With each order, these ends grow by a word.
    ends = [unigram_rows[each.ngrams[:, -1]] for each in listings[1:]]
    context_ends = [unigram_rows[each.ngrams[:, -2]] for each in listings[1:]]
    is_listed = np.ones(len(orders[0]), dtype=bool)
    for order in range(2, len(listings) + 1):
        listing, longer, shorter = listings[order - 1], listings[order:], orders[-1]
        _check(~is_listed[context_ends[0]], order, f"its first {order - 1} words are not listed")

        groups = [each.ngrams[:, -order] for each in (listing, *longer)]
        groups += [each.ngrams[:, -order - 1] for each in longer]
        words, suffixes = np.concatenate(groups), np.concatenate(ends + context_ends[1:])
        numbers, firsts = _native.number_pairs(words, suffixes, threads)
        own, *grown = np.split(numbers, offsets_of([len(group) for group in groups])[1:-1])
        _check(firsts[own] != np.arange(len(own)), order, "this n-gram is listed twice")

        contexts = np.zeros(len(firsts), dtype=np.int32)
        for rows, of_context in zip([own, *grown], context_ends, strict=False):
            contexts[rows] = of_context
        added = np.zeros(len(firsts), dtype=NGRAM)
        added["word"], added["suffix"] = words[firsts], suffixes[firsts]
        backed_off = shorter["log_probability"][added["suffix"]] + shorter["backoff"][contexts]
        added["log_probability"] = backed_off
        _fill(added, own, listing)
        _mark_contexts(shorter, context_ends[0])

        orders.append(added)
        is_listed = firsts < len(own)
        ends, context_ends = grown[: len(longer)], grown[len(longer) :]
    return LanguageModel.of(orders)


def _index_unigrams(listings: Sequence[Listing]) -> tuple[list[NgramRows], Ids]:
    """The first order, and the row of each word in it."""
    listed = listings[0].ngrams[:, 0]
    words, firsts = np.unique(np.append(listed, UNK), return_index=True)
    rows = np.full(max(each.ngrams.max(initial=UNK) for each in listings) + 1, -1, dtype=np.int32)
    rows[words] = np.arange(len(words))
    _check(firsts[rows[listed]] != np.arange(len(listed)), 1, "this word is listed twice")
    for order, listing in enumerate(listings, start=1):
        _check(rows[listing.ngrams].min(axis=1) < 0, order, "a word is not among the unigrams")
    unigrams = np.zeros(len(words), dtype=NGRAM)
    unigrams["word"], unigrams["log_probability"] = words, _UNLISTED_UNK
    _fill(unigrams, rows[listed], listings[0])
    return [unigrams], rows


def _fill(ngrams: NgramRows, rows: Ids, listing: Listing) -> None:
    ngrams["log_probability"][rows] = listing.log_probabilities
    ngrams["backoff"][rows] = listing.backoffs + 0.0  # never -0.0


def _mark_contexts(ngrams: NgramRows, rows: Ids) -> None:
    backoffs = ngrams["backoff"]
    backoffs[rows[backoffs[rows] == 0]] = -0.0


def _check(faulty: Flags, order: int, problem: str) -> None:
    if faulty.any():
        raise ListingError(order, int(faulty.argmax()), problem)
