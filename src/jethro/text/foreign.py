"""Telling the tokens that can only be copied from the ordinary words of a language."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import regex

from jethro.text.languages import is_chinese
from jethro.text.tokens import Case, Token
from jethro.text.vocabulary import UNK, Vocabulary

_CODE_OR_SYMBOL = regex.compile(r"[\d_\p{S}\p{Extended_Pictographic}]")
# Case-less letters that extend another, such as `ー` and `々`, have no script of their own.
_LETTER = regex.compile(r"[\p{L}--\p{Lm}]", regex.V1)
_KANA = frozenset({"HIRAGANA", "KATAKANA"})
# Enough of the most frequent words to tell which script a corpus is in.
_SCRIPT_SAMPLE = 500


@dataclass(frozen=True)
class ForeignTokens:
    """The tokens that a source vocabulary lacks and that are no words of its language either."""

    language: str
    vocabulary: Vocabulary

    def __contains__(self, token: Token) -> bool:
        if self.vocabulary.encode([token.word]) != [UNK]:
            return False
        if token.case is Case.MIXED or _CODE_OR_SYMBOL.search(token.surface):
            return True
        scripts = self._scripts(token.surface)
        return bool(scripts) and self._own_script not in scripts

    @cached_property
    def _own_script(self) -> str | None:
        """The corpus knows better than the language code, since Serbian has two scripts."""
        if is_chinese(self.language):
            return "CJK"
        sample = self.vocabulary.words[:_SCRIPT_SAMPLE]
        counts = Counter(script for word in sample for script in self._scripts(word))
        return max(sorted(counts), key=counts.__getitem__, default=None)

    def _scripts(self, text: str) -> set[str]:
        """A letter's name starts with its script. Outside Chinese, kana and kanji are one."""
        letters = _LETTER.findall(unicodedata.normalize("NFKC", text))
        names = {unicodedata.name(letter, "").partition(" ")[0] for letter in letters}
        return {"CJK" if n in _KANA and not is_chinese(self.language) else n for n in names}
