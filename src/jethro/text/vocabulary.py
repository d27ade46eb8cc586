"""Words as integer ids."""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Self

# Special symbols are ids that no text maps to, so no word is reserved.
UNK, BOS, EOS = 0, 1, 2
FIRST_WORD = 3


class Vocabulary:
    """A numbering of words. Ids only append, so arrays of them stay valid as it grows."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.words: list[str] = []
        self._ids: dict[str, int] = {}
        self.extend(words)

    @classmethod
    def by_frequency(cls, sentences: Iterable[Iterable[str]]) -> Self:
        """Number the most frequent words first, so that every prefix is a capped vocabulary."""
        counts = Counter(word for sentence in sentences for word in sentence)
        return cls(word for word, _ in counts.most_common())

    def __len__(self) -> int:
        """The number of ids, special symbols included."""
        return FIRST_WORD + len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self._ids

    def extend(self, words: Iterable[str]) -> None:
        new = [word for word in dict.fromkeys(words) if word not in self._ids]
        self._ids.update(zip(new, range(len(self), len(self) + len(new)), strict=True))
        self.words += new

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self._ids.get(word, UNK) for word in words]

    def word(self, word_id: int) -> str:
        if word_id < FIRST_WORD:
            raise IndexError(f"id {word_id} is a special symbol and has no spelling")
        return self.words[word_id - FIRST_WORD]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self.words, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        # Saved words are distinct, and the start of a large model would wait for `extend`'s check.
        loaded = cls()
        loaded.words = json.loads(path.read_bytes())
        loaded._ids = dict(zip(loaded.words, count(FIRST_WORD)))
        return loaded
