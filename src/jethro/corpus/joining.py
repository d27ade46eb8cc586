"""Joining cleaned shards into one training set, without the pairs that are held out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from jethro.arrays import Offsets
from jethro.corpus.encoded import Sentences
from jethro.corpus.pairs import Pair, read_pairs
from jethro.corpus.prepared import (
    PARTNERS,
    SOURCE_VOCABULARY,
    TARGET_VOCABULARY,
    TRAIN,
    TRAIN_PAIRS,
)
from jethro.spilling import save_joined
from jethro.text.vocabulary import FIRST_WORD, Vocabulary


@dataclass(frozen=True, eq=False)
class Part:
    folder: Path
    # The rows that go to dev.
    held: Offsets

    def held_pairs(self) -> list[Pair]:
        pairs = [*read_pairs(self.folder / TRAIN_PAIRS)] if len(self.held) else []
        return [pairs[row] for row in self.held]

    def kept(self, name: str) -> Sentences:
        sentences = Sentences.load(self.folder / name)
        return sentences.select(np.delete(np.arange(len(sentences)), self.held))

    def kept_lines(self) -> Iterator[bytes]:
        held = {*self.held.tolist()}
        with (self.folder / TRAIN_PAIRS).open("rb") as lines:
            yield from (line for row, line in enumerate(lines) if row not in held)


def join(parts: Sequence[Part], folder: Path) -> tuple[Vocabulary, Vocabulary]:
    with (folder / TRAIN_PAIRS).open("wb") as joined:
        for part in parts:
            joined.writelines(part.kept_lines())
    save_joined((part.kept(PARTNERS) for part in parts), folder / PARTNERS)
    return (
        _join_side(parts, "source", SOURCE_VOCABULARY, folder),
        _join_side(parts, "target", TARGET_VOCABULARY, folder),
    )


def _join_side(parts: Sequence[Part], side: str, words_file: str, folder: Path) -> Vocabulary:
    """The most frequent words come first and, of equals, the first to occur."""

    def shards() -> Iterator[tuple[Sentences, list[str]]]:
        for part in parts:
            yield part.kept(side), Vocabulary.load(part.folder / words_file).words

    counts = Counter[str]()
    for text, words in shards():
        ids, firsts, own = np.unique(text.ids - FIRST_WORD, return_index=True, return_counts=True)
        order = firsts.argsort()
        counts.update(
            dict(zip(map(words.__getitem__, ids[order]), own[order].tolist(), strict=True))
        )
    vocabulary = Vocabulary(word for word, _ in counts.most_common())
    renumbered = (
        replace(text, ids=np.array(vocabulary.encode(words), np.int32)[text.ids - FIRST_WORD])
        for text, words in shards()
    )
    save_joined(renumbered, folder / TRAIN / side)
    return vocabulary
