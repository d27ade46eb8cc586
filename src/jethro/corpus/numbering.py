"""From a source's text to the ids that a search reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jethro.arrays import Ids
from jethro.text.codec import Codec
from jethro.text.masking import Masker, mask_alone
from jethro.text.tags import untagged
from jethro.text.tokens import Mask, Token
from jethro.text.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Numbering:
    source_codec: Codec
    target_codec: Codec
    # Tokenised text has no masks.
    masker: Masker | None
    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary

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
        words = self.target_codec.words(untagged(text, tokenized=self.target_codec.tokenized))
        return mask_alone(words) if self.masker else words

    def source_ids(self, tokens: Sequence[Token]) -> list[int]:
        return self.source_vocabulary.encode(t.mask.word if t.mask else t.word for t in tokens)

    def copy_ids(self, tokens: Sequence[Token]) -> list[int]:
        """The target id of each token, if it is copied through."""
        adopt = self.target_codec.adopt
        return self.target_vocabulary.encode(t.mask.word if t.mask else adopt(t) for t in tokens)
