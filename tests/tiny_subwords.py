"""A numbering of a few words, and subwords that are learnt from them."""

from collections import Counter

from jethro.corpus.numbering import Numbering
from jethro.neural.subwords import Subwords
from jethro.neural.units import Pieces
from jethro.text.codec import Codec
from jethro.text.vocabulary import Vocabulary

SOURCE = ["la", "kato", "katoj", "hundo", "hundoj", "vidas", "猫"]
TARGET = ["the", "cat", "cats", "dog", "dogs", "sees", "seen", "a"]


def tiny_pieces(*, is_mirrored=False):
    codecs = (Codec(code, tokenized=True, is_target=code == "en") for code in ("eo", "en"))
    numbering = Numbering(*codecs, None, Vocabulary(SOURCE), Vocabulary(TARGET))
    subwords = Subwords.learn(Counter(SOURCE), Counter(TARGET + ["a"] * 9), [], merges=8)
    return Pieces(numbering, subwords, is_mirrored)


def sources_of(units, lines):
    return units.numbering.sources([*map(units.numbering.tokens, lines)])
