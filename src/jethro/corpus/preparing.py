"""From raw pairs to a prepared corpus, a shard at a time."""

import logging
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from jethro.arrays import Offsets
from jethro.corpus.cleaning import CleaningReport, CorpusSettings
from jethro.corpus.joining import Part, join
from jethro.corpus.numbering import Numbering
from jethro.corpus.pairs import Pair, write_pairs
from jethro.corpus.prepared import CLEANING, DEV, DEV_PAIRS, save_numbering
from jethro.corpus.shards import Cleaned, Cleaner, Codecs, Example, Shard, tally_cases, tally_copies
from jethro.corpus.spool import SpooledPairs
from jethro.errors import InputError
from jethro.text.casing import CaseTally
from jethro.text.codec import Codec, sample_step
from jethro.text.masking import CopyTally, Masker
from jethro.text.tags import untagged
from jethro.text.tokens import Mask
from jethro.workers import Workers

log = logging.getLogger(__name__)

# A small corpus gives one pair in this many to dev.
_PAIRS_PER_DEV_PAIR = 10
# In a larger corpus, dev comes from a sample of the sources.
_CANDIDATES = 1_000_000


def prepare(
    pairs: SpooledPairs,
    dev_pairs: Sequence[Pair] | None,
    folder: Path,
    *,
    source: str,
    target: str,
    tokenized: bool,
    settings: CorpusSettings,
    workers: Workers,
) -> None:
    """Tokenise, clean and number a corpus. Without `dev_pairs`, some of it is held out."""
    with workers.spilling() as spill:
        text = _Text(pairs, tokenized, workers, spill)
        codecs = text.codecs(source, target)
        masker = text.masker(codecs) if settings.masks and not tokenized else None
        dev_texts = frozenset((pair.source, pair.target) for pair in dev_pairs or ())
        cleaner = Cleaner(codecs, masker, settings, dev_texts, spill)
        shards = [*workers.map(cleaner, text.shards())]

        report = CleaningReport.joined([shard.report for shard in shards])
        report.read += len(dev_pairs or ())
        given = _dev_examples(dev_pairs or (), cleaner, report)
        dev = _unseen(given, {each for shard in shards for each in shard.in_dev}, report)
        if given and not dev:
            log.warning("Every dev pair is also a training pair, so others are held out instead.")
        holds_out = dev_pairs is None or bool(given and not dev)
        held = _held_out(shards, settings.dev_size) if holds_out else np.zeros(0, np.int64)
        parts = [
            Part(each.folder, np.flatnonzero(np.isin(each.source_keys, held))) for each in shards
        ]
        dev += _dev_examples([p for part in parts for p in part.held_pairs()], cleaner, report)
        report.train = sum(each.size for each in shards) - sum(len(each.held) for each in parts)
        report.dev = len(dev)
        _require_enough(report, dev_was_given=dev_pairs is not None)

        numbering = Numbering(*codecs, masker, *join(parts, folder))
    numbering.target_vocabulary.extend(mask.word for mask in Mask if masker)
    save_numbering(numbering, folder)
    numbering.encode([e.source for e in dev], [e.target for e in dev]).save(folder / DEV)
    write_pairs((example.pair for example in dev), folder / DEV_PAIRS)
    report.save(folder / CLEANING)


class _Text:
    """Raw text is read once for its case, and again for the words that translators copy."""

    def __init__(self, pairs: SpooledPairs, tokenized: bool, workers: Workers, spill: Path) -> None:
        self._rows, self._tokenized = pairs.rows, tokenized
        self._workers, self._spill = workers, spill

    def shards(self) -> Iterator[Shard]:
        for number, rows in enumerate(self._rows.batches()):
            yield Shard(rows, None if self._tokenized else self._spill / f"{number}.json")

    def codecs(self, source: str, target: str) -> Codecs:
        codecs = (
            Codec.untrained(self._lines(0), source, tokenized=self._tokenized, is_target=False),
            Codec.untrained(self._lines(1), target, tokenized=self._tokenized, is_target=True),
        )
        if self._tokenized:
            return codecs
        tallies, step = (CaseTally.of([]), CaseTally.of([])), sample_step(len(self._rows))
        for parts in self._workers.map(partial(tally_cases, codecs), self.shards()):
            for tally, part in zip(tallies, parts, strict=True):
                _add(tally, part)
        return (
            codecs[0].trained(tallies[0], self._lines(0, step)),
            codecs[1].trained(tallies[1], self._lines(1, step)),
        )

    def masker(self, codecs: Codecs) -> Masker:
        tally = CopyTally.of([], [])
        for part in self._workers.map(partial(tally_copies, codecs), self.shards()):
            _add(tally, part)
        return Masker.of(tally, codecs[0].language, codecs[1].language)

    def _lines(self, side: int, step: int = 1) -> Iterator[str]:
        rows = islice(self._rows, 0, None, step)
        return (untagged(row[side], tokenized=self._tokenized) for row in rows)


def _add(totals: Iterable[Counter[Any]], parts: Iterable[Counter[Any]]) -> None:
    for total, part in zip(totals, parts, strict=True):
        total.update(part)


def _dev_examples(pairs: Iterable[Pair], cleaner: Cleaner, report: CleaningReport) -> list[Example]:
    return [*cleaner.examples(Shard([*map(astuple, pairs)]), report, is_dev=True)]


def _unseen(
    dev: list[Example], trained: set[tuple[str, str]], report: CleaningReport
) -> list[Example]:
    """Tuning on pairs that were trained on would reward memorising them."""
    kept = []
    for example in dev:
        if (example.pair.source, example.pair.target) in trained:
            report.drop(example.pair.origin, "repeating a training pair in dev")
        else:
            kept.append(example)
    return kept


def _held_out(shards: Sequence[Cleaned], most: int) -> Offsets:
    """The keys of the sources whose pairs go to dev."""
    pairs = sum(shard.size for shard in shards)
    step = pairs // max(_CANDIDATES, _PAIRS_PER_DEV_PAIR * most) + 1
    sample = (keys[keys % step == 0] for keys in (shard.source_keys for shard in shards))
    keys, firsts, sizes = np.unique(
        np.concatenate([*sample]), return_index=True, return_counts=True
    )
    order = firsts.argsort()
    # The same for every run, so that runs with different seeds can be compared.
    random.Random(0).shuffle(order)  # type: ignore[arg-type]
    # Sources that occur once go first: a repeated one would weigh on dev and be missed in training.
    order = order[sizes[order].argsort(kind="stable")][:-1]
    wanted = min(most, max(1, pairs // _PAIRS_PER_DEV_PAIR))
    return keys[order[: max(sizes[order].cumsum().searchsorted(wanted, "right"), 1)]]


def _require_enough(report: CleaningReport, *, dev_was_given: bool) -> None:
    if not report.train:
        problem = "No pair is left to train on. Give a corpus of sentences and their translations."
    elif report.dev:
        return
    elif dev_was_given:
        problem = "The dev set has no usable pair. Give another, or none to have one held out."
    else:
        problem = "Too little to train on: all pairs have the same source. Add pairs or a dev set."
    raise InputError(f"{problem}\n{report.summary()}")
