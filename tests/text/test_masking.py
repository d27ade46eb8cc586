import pytest

from jethro.corpus.encoded import Sentences
from jethro.smt.alignment.links import Links
from jethro.text.codec import Codec
from jethro.text.masking import CopyTally, Masker
from jethro.text.tokens import Mask

MASKER = Masker("en", "de", "LATIN")


def words(text, language="en"):
    return Codec(language, tokenized=False, is_target=False).words(text)


def mask_of_last(masker, text):
    codec = Codec(masker.source_language, tokenized=False, is_target=False)
    return masker.mask(codec.encode(text))[-1].mask


def test_equal_masks_are_partners_wherever_they_stand():
    masked = MASKER.mask_pair(words("``a`` or ``b`` 1.5 x_y"), words("x_y 1,5 ``b`` oder ``a``"))
    assert masked.source == ["⟦code⟧", "or", "⟦code⟧", "⟦number⟧", "⟦name⟧"]
    assert masked.target == ["⟦name⟧", "⟦number⟧", "⟦code⟧", "oder", "⟦code⟧"]
    assert masked.partners == [4, -1, 2, 1, 0]


def test_a_role_whose_title_is_translated_has_a_partner():
    assert MASKER.mask_pair(words(":ref:`a cat <c>`"), words("die :ref:`Katze <c>`")).partners == [
        1
    ]


def test_what_only_one_side_has_is_no_mask():
    masked = MASKER.mask_pair(words("2 %s {n}"), words("3 ``x`` {n}"))
    assert masked == (["2", "%s", "⟦placeholder⟧"], ["3", "⟦placeholder⟧"], [-1, -1, 1])


def test_the_word_of_a_mask_is_plain_text():
    assert not {mask.word for mask in Mask} & {w for mask in Mask for w in words(mask.word)}


def test_a_mask_is_linked_to_its_partner_alone():
    links = Links.of([[(0, 0), (0, 1), (1, 1), (2, 2)], [], [(0, 0)]])
    pinned = links.pinned(Sentences.of([[2, -1, -1], [-1, 0], [-1]]))
    assert [pinned[row].tolist() for row in range(3)] == [[[0, 2], [1, 1]], [[1, 0]], [[0, 0]]]


@pytest.mark.parametrize(
    ("language", "known", "word", "is_name"),
    [
        *[("en", "a", w, True) for w in ["A7", "maxRetryCount", "क्या", "≈", "max_size"]],
        *[("en", "a", w, False) for w in ["aardvark", "Smith", "NASA", "café", "¿"]],
        ("zh", "猫", "Smith", True),
        ("zh", "猫", "さくら", True),
        ("zh", "猫", "土豚", False),
        ("ja", "猫", "コーヒー", False),
        ("sr", "a", "pas", False),
        ("sr", "и", "pas", True),
    ],
)
def test_only_foreign_tokens_are_names(language, known, word, is_name):
    masker = Masker.of(CopyTally.of([[known]], [["x"]]), language, "de")
    assert mask_of_last(masker, f"{known} {word}") == (Mask.NAME if is_name else None)


def test_the_corpus_shows_which_foreign_words_are_translated_and_which_are_familiar(tmp_path):
    sources = [["a", "iOS"]] * 5 + [["a", "PhD"], ["a", "eBay"]]
    targets = [["iOS"]] * 5 + [["Doktor"], ["eBay"]]
    Masker.of(CopyTally.of(sources, targets), "en", "de").save(tmp_path / "masker.json")
    masker = Masker.load(tmp_path / "masker.json")
    assert (masker.translated, masker.familiar) == ({"PhD"}, {"iOS"})
    assert [mask_of_last(masker, word) for word in ["iOS", "PhD", "eBay"]] == [
        None,
        None,
        Mask.NAME,
    ]
