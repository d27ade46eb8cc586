from jethro.text.vocabulary import FIRST_WORD, UNK, Vocabulary


def test_a_loaded_vocabulary_numbers_alike_before_and_after_it_is_indexed(tmp_path):
    Vocabulary(["a", "上", "b"]).save(tmp_path / "words.json")
    loaded = Vocabulary.load(tmp_path / "words.json")
    loaded.extend(["b", "c"])
    for _ in range(20):
        assert loaded.encode(iter(["上", "z", "c"])) == [FIRST_WORD + 1, UNK, FIRST_WORD + 3]
    assert Vocabulary.load(tmp_path / "words.json").encode(["b", "z"]) == [FIRST_WORD + 2, UNK]
