"""Words as integer ids."""

import json
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Self

# Special symbols are ids that no text maps to, so no word is reserved.
UNK, BOS, EOS = 0, 1, 2
FIRST_WORD = 3
# To index a list of words takes as long as this many searches of it. A first line needs fewer.
_SEARCHES = 30


class Vocabulary:
    """A numbering of words. Ids only append, so arrays of them stay valid as it grows."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.words: list[str] = []
        self._searches_left = 0
        if words:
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
        if self._searches_left > 0:
            words = [*words]
            self._searches_left -= len(words)
            if self._searches_left > 0:
                return [*map(self._search, words)]
        ids = self._ids
        return [ids.get(word, UNK) for word in words]

    def word(self, word_id: int) -> str:
        if word_id < FIRST_WORD:
            raise IndexError(f"id {word_id} is a special symbol and has no spelling")
        return self.words[word_id - FIRST_WORD]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self.words, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        loaded = cls()
        loaded.words, loaded._searches_left = json.loads(path.read_bytes()), _SEARCHES
        return loaded

    @cached_property
    def _ids(self) -> dict[str, int]:
        return dict(zip(self.words, count(FIRST_WORD)))

    def _search(self, word: str) -> int:
        try:
            return FIRST_WORD + self.words.index(word)
        except ValueError:
            return UNK
