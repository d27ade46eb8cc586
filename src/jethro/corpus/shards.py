"""What preparing a corpus does with each shard of its text."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jethro.arrays import Offsets, map_array, save_array
from jethro.corpus.cleaning import CleaningReport, CorpusSettings, fault_of
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.corpus.pairs import Pair, write_pairs
from jethro.corpus.prepared import PARTNERS, SOURCE_VOCABULARY, TARGET_VOCABULARY, TRAIN_PAIRS
from jethro.corpus.spool import Row
from jethro.files import replacing
from jethro.spilling import new_folder
from jethro.text.casing import CaseTally
from jethro.text.codec import Codec
from jethro.text.masking import CopyTally, Masker
from jethro.text.tags import untagged
from jethro.text.vocabulary import Vocabulary

Codecs = tuple[Codec, Codec]
Lines = list[list[str]]

_KEYS = "keys.npy"


class Shard(NamedTuple):
    rows: Sequence[Row]
    # Where its words are kept between passes. Tokenised text is quicker to split again.
    words_file: Path | None = None

    def split(self, codecs: Codecs) -> list[Lines]:
        """Of each side, not yet truecased."""
        if self.words_file and self.words_file.exists():
            sides: list[Lines] = json.loads(self.words_file.read_bytes())
            return sides
        sides = [
            [codec.split(untagged(row[side], tokenized=codec.tokenized)) for row in self.rows]
            for side, codec in enumerate(codecs)
        ]
        if self.words_file:
            with replacing(self.words_file) as file:
                file.write(json.dumps(sides))
        return sides

    def words(self, codecs: Codecs) -> list[Lines]:
        sides = zip(codecs, self.split(codecs), strict=True)
        return [[*map(codec.truecase, lines)] for codec, lines in sides]


def tally_cases(codecs: Codecs, shard: Shard) -> list[CaseTally]:
    return [*map(Codec.tally, codecs, shard.split(codecs))]


def tally_copies(codecs: Codecs, shard: Shard) -> CopyTally:
    return CopyTally.of(*shard.words(codecs))


class Example(NamedTuple):
    pair: Pair
    source: list[str]
    target: list[str]
    partners: Sequence[int] = ()


class Cleaned(NamedTuple):
    """A shard's pairs that are fit to train on. In `folder`, their words have ids of its own."""

    folder: Path
    report: CleaningReport
    size: int
    # Those that dev has too.
    in_dev: set[tuple[str, str]]

    @property
    def source_keys(self) -> Offsets:
        """A hash of each one's source, whatever its case and spacing."""
        return map_array(self.folder / _KEYS)


@dataclass(frozen=True)
class Cleaner:
    codecs: Codecs
    masker: Masker | None
    settings: CorpusSettings
    dev_texts: frozenset[tuple[str, str]]
    spill: Path

    def __call__(self, shard: Shard) -> Cleaned:
        report, folder = CleaningReport(read=len(shard.rows)), new_folder(self.spill)
        examples = [*self.examples(shard, report, is_dev=False)]
        pairs = [each.pair for each in examples]
        write_pairs(pairs, folder / TRAIN_PAIRS)
        ParallelCorpus(
            _numbered([each.source for each in examples], folder / SOURCE_VOCABULARY),
            _numbered([each.target for each in examples], folder / TARGET_VOCABULARY),
        ).save(folder)
        Sentences.of(each.partners for each in examples).save(folder / PARTNERS)
        save_array(folder / _KEYS, _keys(pair.source for pair in pairs))
        in_dev = {(pair.source, pair.target) for pair in pairs} & self.dev_texts
        return Cleaned(folder, report, len(pairs), in_dev)

    def examples(self, shard: Shard, report: CleaningReport, *, is_dev: bool) -> Iterator[Example]:
        """The report gets the others."""
        for row, source, target in zip(shard.rows, *shard.words(self.codecs), strict=True):
            words = self.masker.mask_pair(source, target) if self.masker else (source, target)
            example = Example(Pair(*row), *words)
            if fault := fault_of(example.source, example.target, self.settings, is_dev=is_dev):
                report.drop(example.pair.origin, f"{fault} in dev" if is_dev else fault)
            else:
                yield example


def _numbered(lines: Lines, vocabulary_file: Path) -> Sentences:
    vocabulary = Vocabulary(chain.from_iterable(lines))
    vocabulary.save(vocabulary_file)
    return Sentences.spelt(lines, vocabulary)


def _keys(sources: Iterable[str]) -> Offsets:
    plain = ("".join(source.casefold().split()).encode(errors="replace") for source in sources)
    return np.frombuffer(b"".join(blake2b(each, digest_size=8).digest() for each in plain), "<i8")
