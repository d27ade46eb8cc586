"""The cleaned, numbered training and dev sets that every stage reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from jethro.corpus.cleaning import CleaningReport
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.corpus.numbering import Numbering
from jethro.corpus.pairs import Pair, read_pairs
from jethro.text.codec import Codec
from jethro.text.masking import Masker
from jethro.text.vocabulary import Vocabulary

# The files that others read without the corpus itself.
SOURCE_CODEC, TARGET_CODEC = "source.codec.json", "target.codec.json"
SOURCE_VOCABULARY, TARGET_VOCABULARY = "source.vocabulary.json", "target.vocabulary.json"
TRAIN, TRAIN_PAIRS = "train", "train.jsonl"
MASKER, CLEANING = "masker.json", "cleaning.json"
DEV, DEV_PAIRS, PARTNERS = "dev", "dev.jsonl", "partners"
# All that a stage reads of the training set.
TRAINING_PARTS = (
    TRAIN,
    PARTNERS,
    SOURCE_CODEC,
    TARGET_CODEC,
    MASKER,
    SOURCE_VOCABULARY,
    TARGET_VOCABULARY,
)


@dataclass(frozen=True, eq=False)
class PreparedCorpus(Numbering):
    folder: Path
    train: ParallelCorpus
    dev: ParallelCorpus
    # For each source word of `train` that is a mask, the position of its partner in the target.
    partners: Sentences
    # The raw text of `dev`, in the same order.
    dev_pairs: list[Pair]
    report: CleaningReport

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(
            **vars(load_numbering_from(folder, folder)),
            folder=folder,
            train=ParallelCorpus.load(folder / TRAIN),
            dev=ParallelCorpus.load(folder / DEV),
            partners=Sentences.load(folder / PARTNERS),
            dev_pairs=[*read_pairs(folder / DEV_PAIRS)],
            report=CleaningReport.load(folder / CLEANING),
        )

    def train_pairs(self) -> Iterator[Pair]:
        return read_pairs(self.folder / TRAIN_PAIRS)


def save_numbering(numbering: Numbering, folder: Path) -> None:
    numbering.source_codec.save(folder / SOURCE_CODEC)
    numbering.target_codec.save(folder / TARGET_CODEC)
    numbering.source_vocabulary.save(folder / SOURCE_VOCABULARY)
    numbering.target_vocabulary.save(folder / TARGET_VOCABULARY)
    if numbering.masker:
        numbering.masker.save(folder / MASKER)


def load_numbering_from(folder: Path, target_words_folder: Path) -> Numbering:
    return Numbering(
        Codec.load(folder / SOURCE_CODEC),
        Codec.load(folder / TARGET_CODEC),
        Masker.load(folder / MASKER) if (folder / MASKER).exists() else None,
        Vocabulary.load(folder / SOURCE_VOCABULARY),
        Vocabulary.load(target_words_folder / TARGET_VOCABULARY),
    )
