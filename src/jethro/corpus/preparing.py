"""From raw pairs to the cleaned, numbered training and dev sets that every stage reads."""

import logging
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from jethro.corpus.cleaning import CleaningReport, CorpusSettings, fault_of
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.corpus.numbering import Numbering
from jethro.corpus.pairs import Pair, read_pairs, write_pairs
from jethro.errors import InputError
from jethro.text.codec import Codec
from jethro.text.masking import Masker
from jethro.text.tags import lift
from jethro.text.tokens import Mask
from jethro.text.vocabulary import Vocabulary

log = logging.getLogger(__name__)

# The files that others read without the corpus itself.
SOURCE_CODEC, TARGET_CODEC = "source.codec.json", "target.codec.json"
SOURCE_VOCABULARY, TARGET_VOCABULARY = "source.vocabulary.json", "target.vocabulary.json"
TRAIN, TRAIN_PAIRS = "train", "train.jsonl"
MASKER, CLEANING = "masker.json", "cleaning.json"

# A small corpus gives one pair in this many to dev.
_PAIRS_PER_DEV_PAIR = 10


@dataclass(frozen=True, eq=False)
class PreparedCorpus(Numbering):
    train: ParallelCorpus
    dev: ParallelCorpus
    # For each source word of `train` that is a mask, the position of its partner in the target.
    partners: Sentences
    # The raw text of `train` and `dev`, in the same order.
    train_pairs: list[Pair]
    dev_pairs: list[Pair]
    report: CleaningReport

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.source_codec.save(folder / SOURCE_CODEC)
        self.target_codec.save(folder / TARGET_CODEC)
        self.source_vocabulary.save(folder / SOURCE_VOCABULARY)
        self.target_vocabulary.save(folder / TARGET_VOCABULARY)
        self.train.save(folder / TRAIN)
        self.dev.save(folder / "dev")
        self.partners.save(folder / "partners")
        if self.masker:
            self.masker.save(folder / MASKER)
        write_pairs(self.train_pairs, folder / TRAIN_PAIRS)
        write_pairs(self.dev_pairs, folder / "dev.jsonl")
        self.report.save(folder / CLEANING)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(
            **vars(load_numbering_from(folder, folder)),
            train=ParallelCorpus.load(folder / TRAIN),
            dev=ParallelCorpus.load(folder / "dev"),
            partners=Sentences.load(folder / "partners"),
            train_pairs=read_pairs(folder / TRAIN_PAIRS),
            dev_pairs=read_pairs(folder / "dev.jsonl"),
            report=CleaningReport.load(folder / CLEANING),
        )


def load_numbering_from(folder: Path, target_words_folder: Path) -> Numbering:
    return Numbering(
        Codec.load(folder / SOURCE_CODEC),
        Codec.load(folder / TARGET_CODEC),
        Masker.load(folder / MASKER) if (folder / MASKER).exists() else None,
        Vocabulary.load(folder / SOURCE_VOCABULARY),
        Vocabulary.load(target_words_folder / TARGET_VOCABULARY),
    )


class _Example(NamedTuple):
    pair: Pair
    source: list[str]
    target: list[str]
    partners: Sequence[int] = ()


def learn_codecs(
    pairs: Sequence[Pair], source: str, target: str, *, tokenized: bool
) -> tuple[tuple[Codec, list[list[str]]], tuple[Codec, list[list[str]]]]:
    """For the source and then the target: its codec, and the words of each pair."""
    return (
        Codec.learn([pair.source for pair in pairs], source, tokenized=tokenized, is_target=False),
        Codec.learn([pair.target for pair in pairs], target, tokenized=tokenized, is_target=True),
    )


def prepare(
    pairs: Sequence[Pair],
    dev_pairs: Sequence[Pair] | None,
    *,
    source: str,
    target: str,
    tokenized: bool,
    settings: CorpusSettings,
) -> PreparedCorpus:
    """Tokenise, clean and number a corpus. Without `dev_pairs`, some of it is held out."""

    def untagged(pair: Pair) -> Pair:
        return pair if tokenized else Pair(lift(pair.source).parted, lift(pair.target).parted)

    (source_codec, sources), (target_codec, targets) = learn_codecs(
        [*map(untagged, pairs)], source, target, tokenized=tokenized
    )
    is_masked = settings.masks and not tokenized
    masker = Masker.learn(sources, targets, source, target) if is_masked else None

    def masked(pair: Pair, source: list[str], target: list[str]) -> _Example:
        return (
            _Example(pair, *masker.mask_pair(source, target))
            if masker
            else _Example(pair, source, target)
        )

    report = CleaningReport(read=len(pairs) + len(dev_pairs or ()))
    train = _clean(map(masked, pairs, sources, targets), settings, report, is_dev=False)
    if dev_pairs is None:
        train, dev = _hold_out(train, settings.dev_size)
    else:
        given = (
            masked(pair, source_codec.words(text.source), target_codec.words(text.target))
            for pair, text in zip(dev_pairs, map(untagged, dev_pairs), strict=True)
        )
        dev = _clean(given, settings, report, is_dev=True)
        if dev and not (dev := _unseen(dev, train, report)):
            log.warning("Every dev pair is also a training pair, so others are held out instead.")
            train, dev = _hold_out(train, settings.dev_size)
    report.train, report.dev = len(train), len(dev)
    _require_enough(report, dev_was_given=dev_pairs is not None)

    vocabularies = (
        Vocabulary.by_frequency(example.source for example in train),
        Vocabulary.by_frequency(example.target for example in train),
    )
    vocabularies[1].extend(mask.word for mask in Mask if masker)
    return PreparedCorpus(
        source_codec,
        target_codec,
        masker,
        *vocabularies,
        train=_encode(train, *vocabularies),
        dev=_encode(dev, *vocabularies),
        partners=Sentences.of(example.partners for example in train),
        train_pairs=[example.pair for example in train],
        dev_pairs=[example.pair for example in dev],
        report=report,
    )


def _clean(
    examples: Iterable[_Example], settings: CorpusSettings, report: CleaningReport, *, is_dev: bool
) -> list[_Example]:
    kept = []
    for example in examples:
        if fault := fault_of(example.source, example.target, settings, is_dev=is_dev):
            report.drop(example.pair.origin, f"{fault} in dev" if is_dev else fault)
        else:
            kept.append(example)
    return kept


def _unseen(dev: list[_Example], train: list[_Example], report: CleaningReport) -> list[_Example]:
    """Tuning on pairs that were trained on would reward memorising them."""
    trained = {(example.pair.source, example.pair.target) for example in train}
    kept = []
    for example in dev:
        if (example.pair.source, example.pair.target) in trained:
            report.drop(example.pair.origin, "repeating a training pair in dev")
        else:
            kept.append(example)
    return kept


def _hold_out(examples: Sequence[_Example], most: int) -> tuple[list[_Example], list[_Example]]:
    """Split into training and dev sets. Pairs with the same source go together."""
    rows_by_source: defaultdict[str, list[int]] = defaultdict(list)
    for row, example in enumerate(examples):
        rows_by_source["".join(example.pair.source.casefold().split())].append(row)
    groups = list(rows_by_source.values())
    # The same for every run, so that runs with different seeds can be compared.
    random.Random(0).shuffle(groups)
    # Sources that occur once go first: a repeated one would weigh on dev and be missed in training.
    groups.sort(key=len)

    size = min(most, max(1, len(examples) // _PAIRS_PER_DEV_PAIR))
    held: set[int] = set()
    for rows in groups[:-1]:
        if held and len(held) + len(rows) > size:
            break
        held.update(rows)
    train = [example for row, example in enumerate(examples) if row not in held]
    return train, [examples[row] for row in sorted(held)]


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


def _encode(examples: Sequence[_Example], source: Vocabulary, target: Vocabulary) -> ParallelCorpus:
    return ParallelCorpus(
        Sentences.of(source.encode(example.source) for example in examples),
        Sentences.of(target.encode(example.target) for example in examples),
    )
