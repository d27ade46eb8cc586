"""From a source's text to the ids that a search reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jethro.arrays import Ids
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.corpus.pairs import Pair
from jethro.corpus.sources import Sources, Spelt
from jethro.text.codec import Codec
from jethro.text.masking import NO_PARTNER, MaskedPair, Masker, mask_alone
from jethro.text.tags import untagged
from jethro.text.tokens import Mask, Token
from jethro.text.vocabulary import Vocabulary


def words_of(codec: Codec, text: str) -> list[str]:
    """Without its paired tags, and not yet masked."""
    return codec.words(untagged(text, tokenized=codec.tokenized))


@dataclass(frozen=True, eq=False)
class Numbering:
    source_codec: Codec
    target_codec: Codec
    # Tokenised text has no masks.
    masker: Masker | None
    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary

    @property
    def codecs(self) -> tuple[Codec, Codec]:
        return self.source_codec, self.target_codec

    @cached_property
    def mask_ids(self) -> Ids:
        """In the target vocabulary, which has every mask."""
        words = [mask.word for mask in Mask] if self.masker else []
        return np.array(self.target_vocabulary.encode(words), dtype=np.int32)

    def tokens(self, source: str) -> list[Token]:
        tokens = self.source_codec.encode(source)
        return self.masker.mask(tokens) if self.masker else tokens

    def target_words(self, text: str) -> list[str]:
        """Of target text that has no source."""
        words = words_of(self.target_codec, text)
        return mask_alone(words) if self.masker else words

    def pair_words(self, pair: Pair) -> tuple[list[str], list[str]]:
        return self.masked(pair)[:2]

    def masked(self, pair: Pair) -> MaskedPair:
        """As it would stand in the training corpus."""
        source = words_of(self.source_codec, pair.source)
        target = words_of(self.target_codec, pair.target)
        if self.masker:
            return self.masker.mask_pair(source, target)
        return MaskedPair(source, target, [NO_PARTNER] * len(source))

    def sources(self, sentences: Sequence[Sequence[Token]]) -> Sources:
        adopt = self.target_codec.adopt
        words = [[t.mask.word if t.mask else t.word for t in tokens] for tokens in sentences]
        copies = [[t.mask.word if t.mask else adopt(t) for t in tokens] for tokens in sentences]
        ids = self.encode(words, copies)
        return Sources(ids.source, ids.target, words, copies)

    def encode(self, sources: Spelt, targets: Spelt) -> ParallelCorpus:
        return ParallelCorpus(
            Sentences.spelt(sources, self.source_vocabulary),
            Sentences.spelt(targets, self.target_vocabulary),
        )
