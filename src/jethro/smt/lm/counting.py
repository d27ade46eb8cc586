"""The n-grams of a text, with the counts that Kneser-Ney smoothing uses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from jethro import _native
from jethro.arrays import Ids, Offsets, offsets_of
from jethro.batching import batches_within
from jethro.corpus.encoded import Sentences
from jethro.errors import InputError
from jethro.spilling import blocks, count_ids, sentence_spans
from jethro.text.vocabulary import BOS, EOS, UNK
from jethro.workers import Workers

# N-grams are numbered shard by shard, so this may not depend on the machine.
TOKENS_A_SHARD = 2_000_000
_MAX_TOKENS = 2**31 - 1
# The row at a position where no n-gram of the present order ends.
_NONE = -1


@dataclass(frozen=True, eq=False)
class Ngrams:
    """The distinct n-grams of one order. Below the unigrams lies one row: the empty n-gram."""

    words: Ids  # The first word of each.
    suffixes: Ids  # The row, in the order below, of all words but the first.
    contexts: Ids  # The row, in the order below, of all words but the last.
    counts: Offsets


def count_ngrams(texts: Sequence[Sentences], order: int, workers: Workers) -> list[Ngrams]:
    """The n-grams of each order from 1 up, with adjusted counts (Heafield et al. 2013, Eq. 1)."""
    text = _with_boundaries(texts, workers)
    # `rows[i]` is the n-gram of the present order that ends at position i.
    unigrams, rows = _count_unigrams(text, workers)
    orders = [unigrams]
    for length in range(1, order):
        longer, rows = _count_longer(text, length, rows, workers)
        _adjust_counts(orders[-1], longer)
        orders.append(longer)
    unigrams.counts[unigrams.words == BOS] = 0  # It is only ever a context.
    return orders


def _with_boundaries(texts: Sequence[Sentences], workers: Workers) -> Ids:
    """All sentences in one array, each between BOS and EOS."""
    if (size := sum(len(each.ids) + 2 * len(each) for each in texts)) > _MAX_TOKENS:
        raise InputError(f"A language model takes {_MAX_TOKENS:,} tokens, not {size:,}. Use fewer.")
    text, end = workers.zeros(size, np.int32), 0
    for part in (each.between(*span) for each in texts for span in sentence_spans(len(each))):
        edges = np.repeat(part.offsets, 2)[1:-1]
        bounded = np.insert(part.ids, edges, np.tile([BOS, EOS], len(part)))
        text[end : (end := end + len(bounded))] = bounded
    return text


def _count_unigrams(text: Ids, workers: Workers) -> tuple[Ngrams, Ids]:
    """The words of the text and the special symbols, and the row of the word at each position."""
    counts = count_ids(text, int(text.max(initial=EOS)) + 1)
    present = counts > 0
    present[[UNK, BOS, EOS]] = True
    words = np.flatnonzero(present).astype(np.int32)
    empty, rows = np.zeros_like(words), workers.zeros(len(text), np.int32)
    numbers = np.cumsum(present, dtype=np.int32) - 1
    for block in blocks(len(text)):
        rows[block] = numbers[text[block]]
    return Ngrams(words, empty, empty, counts[words]), rows


def _count_longer(text: Ids, length: int, rows: Ids, workers: Workers) -> tuple[Ngrams, Ids]:
    """The n-grams of `length` + 1 words, and their rows by position."""
    words, suffixes, contexts, new_rows = (workers.zeros(len(text), np.int32) for _ in range(4))
    counts, size = workers.zeros(len(text), np.int64), 0
    new_rows[:] = _NONE
    for pieces in _ends_by_shard(text, length, rows, workers):
        first = size
        # One n-gram can end every sentence, and so give its shard several batches.
        for batch in batches_within(pieces, len, TOKENS_A_SHARD):
            ends, known = np.concatenate(batch, dtype=np.int64), size - first
            own_words = np.concatenate([words[first:size], text[ends - length]])
            own_suffixes = np.concatenate([suffixes[first:size], rows[ends]])
            numbers, firsts = _native.number_pairs(own_words, own_suffixes, workers.threads)
            if known:  # Those keep their rows.
                is_new = firsts >= known
                numbers = np.where(is_new, np.cumsum(is_new) + known - 1, firsts)[numbers[known:]]
                firsts = firsts[is_new]
            new_rows[ends], new = numbers + first, slice(size, size := size + len(firsts))
            words[new], suffixes[new] = own_words[firsts], own_suffixes[firsts]
            contexts[new] = rows[ends[firsts - known] - 1]
            counts[first:size] += np.bincount(numbers, minlength=size - first)
    return Ngrams(words[:size], suffixes[:size], contexts[:size], counts[:size]), new_rows


def _ends_by_shard(text: Ids, length: int, rows: Ids, workers: Workers) -> Iterator[list[Ids]]:
    """Where the longer n-grams end. All of one n-gram's ends are in one shard."""
    count = -(-len(text) // TOKENS_A_SHARD)
    # Each block's positions, by shard. The shards count from 1, and 0 is for no n-gram.
    ends, pieces = workers.zeros(max(len(text) - length, 0), np.int32), []
    for block in blocks(len(ends)):
        suffixes = rows[length:][block]
        goes_on = (suffixes != _NONE) & (text[1:][block] != BOS)
        shards = (((suffixes ^ text[block]) % count + 1) * goes_on).astype(
            np.min_scalar_type(count)
        )
        ends[block] = shards.argsort(kind="stable") + (block.start + length)
        pieces.append(offsets_of(np.bincount(shards, minlength=count + 1)) + block.start)
    for shard in range(1, count + 1):
        yield [ends[own[shard] : own[shard + 1]] for own in pieces]


def _adjust_counts(shorter: Ngrams, longer: Ngrams) -> None:
    """Count the distinct words that precede each n-gram. None can precede BOS: keep those raw."""
    for block in blocks(len(shorter.words)):
        shorter.counts[block] *= shorter.words[block] == BOS
    for block in blocks(len(longer.words)):
        np.add.at(shorter.counts, longer.suffixes[block], 1)
