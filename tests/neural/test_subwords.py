from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_subwords import sources_of, tiny_pieces

from jethro.corpus.encoded import Sentences
from jethro.corpus.hypothesis import Hypothesis
from jethro.neural.subwords import MAX_PIECES, Subwords
from jethro.text.vocabulary import UNK

ODD = ["|", "<s>", "</s>", "<unk>", "@@", "￭.", "a\u00a0b", "ＡＢ", "e\u0301", "⟦url⟧"]
ODD += ["▁", "▁a▁", "\ue000", "\ue000_"]
SUBWORDS = Subwords.learn(Counter([*ODD, "猫", "a b"]), Counter(ODD), ["⟦url⟧"], merges=30)


@pytest.mark.parametrize("word", ODD)
def test_no_word_is_reserved_or_normalised(word):
    pieces = SUBWORDS.pieces_of(word)
    assert SUBWORDS.spell(pieces) == word
    assert max(pieces) < SUBWORDS.target_size


@given(st.text(st.sampled_from("".join(ODD) + "猫狗▁\ue000_ \t\0\ud800"), min_size=1))
def test_any_word_is_spelt_exactly_and_ends_once_or_else_is_unk(word):
    pieces = SUBWORDS.pieces_of(word)
    assert pieces == (UNK,) or SUBWORDS.spell(pieces) == word
    assert SUBWORDS.ends_word[[*pieces]].tolist() == [False] * (len(pieces) - 1) + [True]


def test_which_words_are_one_piece():
    assert len(SUBWORDS.pieces_of("⟦url⟧")) == 1
    assert {SUBWORDS.pieces_of(word) for word in ["狗", "|" * 3 * MAX_PIECES]} == {(UNK,)}
    assert max(SUBWORDS.pieces_of("猫")) >= SUBWORDS.target_size


def test_saved_subwords_split_alike(tmp_path):
    SUBWORDS.save(tmp_path)
    loaded = Subwords.load(tmp_path)
    assert loaded.split([ODD]).ids.tolist() == SUBWORDS.split([ODD]).ids.tolist()
    assert loaded.target_size == SUBWORDS.target_size


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_pieces_come_back_as_the_words_and_links_that_they_were_split_from(is_mirrored):
    units = tiny_pieces(is_mirrored=is_mirrored)
    source, target, guide = (
        ["hundo", "vidas", "katoj"],
        ["dogs", "see", "the", "cats"],
        [0, 1, 1, 2],
    )
    pairs = units.pairs([source], [target], Sentences.of([guide]))
    pieces = pairs.units.target[0].tolist()
    links = tuple((position, at) for at, position in enumerate(pairs.guide[0].tolist()))
    assert len(pieces) > len(target)
    assert units.read(sources_of(units, [" ".join(source)])).units[0].tolist() == [
        *pairs.units.source[0]
    ]

    joined = units.join(Hypothesis(tuple(pieces), -1.0, links), np.zeros(3, dtype=np.int32))

    assert joined.spelt(units.numbering.target_vocabulary, source) == tuple(target)
    assert joined.coined == {1: "see"}
    assert joined.links == tuple(zip(guide, range(4), strict=True))


def test_a_copy_cuts_a_word_short_and_an_empty_word_is_a_copy():
    units = tiny_pieces()
    subwords, copy_ids = units.subwords, np.array([70, 71], dtype=np.int32)
    begun = subwords.pieces_of("dogcat")[0]
    end = next(at for at in range(3, subwords.target_size) if not subwords.spell([at]))
    draft = Hypothesis((begun, UNK, end, begun), 0.0, ((0, 0), (1, 1), (0, 2), (1, 3)), {1: 1})

    joined = units.join(draft, copy_ids)

    part = subwords.spell([begun])
    assert joined.spelt(units.numbering.target_vocabulary, "xy") == (part, "y", "x", part)
    assert (joined.words[1:3], joined.copies) == ((71, 70), {1: 1, 2: 0})
    assert units.join(replace(draft, copies={}), copy_ids).words[1] == UNK
