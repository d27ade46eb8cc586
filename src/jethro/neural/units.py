"""Between words and the units that a network reads and writes: whole words, or their pieces."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from jethro.arrays import Ids
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.corpus.hypothesis import Hypothesis
from jethro.corpus.numbering import Numbering
from jethro.corpus.sources import Sources, Spelt
from jethro.neural.batches import Pairs, Reading
from jethro.neural.subwords import Subwords
from jethro.text.spacing import JOINER
from jethro.text.vocabulary import UNK


class Units(Protocol):
    @property
    def numbering(self) -> Numbering: ...

    @property
    def is_mirrored(self) -> bool: ...

    @property
    def masks(self) -> Ids:
        """The copy ids of the source words that have to be copied."""

    def read(self, sources: Sources) -> Reading: ...

    def pairs(self, sources: Spelt, targets: Spelt, guide: Sentences | None = None) -> Pairs:
        """`guide` has, for each target word, the position of the source word that it renders."""

    def join(self, hypothesis: Hypothesis, copy_ids: Ids) -> Hypothesis:
        """From a search's units to words."""

    def split(self, word: str) -> tuple[int, ...]:
        """The units of a target word."""

    def spell(self, unit: int) -> tuple[str, bool]:
        """The text of one that is no special symbol, and whether it ends a word."""


@dataclass(frozen=True)
class WholeWords:
    numbering: Numbering
    is_mirrored = False

    @property
    def masks(self) -> Ids:
        return self.numbering.mask_ids

    def read(self, sources: Sources) -> Reading:
        return Reading(sources.words, sources.words, sources.copy_ids)

    def pairs(self, sources: Spelt, targets: Spelt, guide: Sentences | None = None) -> Pairs:
        """The paper's networks learn their attention unguided."""
        return Pairs.of_words(self.numbering.encode(sources, targets))

    def join(self, hypothesis: Hypothesis, copy_ids: Ids) -> Hypothesis:
        return hypothesis

    def split(self, word: str) -> tuple[int, ...]:
        return tuple(self.numbering.target_vocabulary.encode([word]))

    def spell(self, unit: int) -> tuple[str, bool]:
        return self.numbering.target_vocabulary.word(unit), True


@dataclass(frozen=True)
class Pieces:
    numbering: Numbering
    subwords: Subwords
    # Whether both sentences run from their last word to their first.
    is_mirrored: bool = False

    @cached_property
    def masks(self) -> Ids:
        """The last, which is no piece, stands for any word that cannot be spelt."""
        words = map(self.numbering.target_vocabulary.word, self.numbering.mask_ids.tolist())
        return np.append(self.subwords.split([words]).ids, np.int32(len(self.subwords.ends_word)))

    def read(self, sources: Sources) -> Reading:
        sources = sources.mirrored() if self.is_mirrored else sources
        pieces = self.subwords.split(sources.spelt)
        last_pieces = pieces.ids[self.subwords.ends_word[pieces.ids]]
        copies = np.where(last_pieces == UNK, self.masks[-1], np.int32(UNK))
        for word, piece in zip(self.numbering.mask_ids, self.masks[:-1], strict=True):
            copies[sources.copy_ids.ids == word] = piece
        return Reading(pieces, sources.words, replace(sources.copy_ids, ids=copies))

    def pairs(self, sources: Spelt, targets: Spelt, guide: Sentences | None = None) -> Pairs:
        if self.is_mirrored:
            sources, targets = ([each[::-1] for each in side] for side in (sources, targets))
        words = self.numbering.encode(sources, targets)
        units = ParallelCorpus(self.subwords.split(sources), self.subwords.split(targets))
        if guide is None:
            return Pairs(units, words)
        linked = guide.ids
        if self.is_mirrored:
            linked, last = guide.mirrored().ids, np.repeat(words.source.lengths - 1, guide.lengths)
            linked = np.where(linked < 0, linked, last - linked).astype(np.int32)
        ends = self.subwords.ends_word[units.target.ids]
        return Pairs(units, words, replace(units.target, ids=linked[ends.cumsum() - ends]))

    def join(self, hypothesis: Hypothesis, copy_ids: Ids) -> Hypothesis:
        pieces, vocabulary = hypothesis.words, self.numbering.target_vocabulary
        spans = list(self.subwords.words_in(pieces, hypothesis.copies))
        words, links, copies, coined = [], [], {}, dict[int, str]()
        for at, span in enumerate(reversed(spans) if self.is_mirrored else spans):
            position, _ = hypothesis.links[span.start]
            position = len(copy_ids) - 1 - position if self.is_mirrored else position
            links.append((position, at))
            is_copy = span.start in hypothesis.copies
            if pieces[span.start] == UNK and not is_copy:
                words.append(UNK)
                continue
            word = "" if is_copy else self.subwords.spell(pieces[span.start : span.stop])
            if word in vocabulary or _is_well_formed(word):
                words += vocabulary.encode([word])
                coined |= {at: word} if words[-1] == UNK else {}
            else:
                words.append(copy_ids.item(position))
                copies[at] = position
        return Hypothesis(tuple(words), hypothesis.score, tuple(links), copies, coined=coined)

    def split(self, word: str) -> tuple[int, ...]:
        return self.subwords.pieces_of(word)

    def spell(self, unit: int) -> tuple[str, bool]:
        return self.subwords.spell([unit]), bool(self.subwords.ends_word[unit])


def _is_well_formed(word: str) -> bool:
    """A word has some text, and spacing marks only at its edges."""
    text = word.strip(JOINER)
    return bool(text) and JOINER not in text
