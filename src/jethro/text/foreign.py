"""Telling the tokens that can only be copied from the ordinary words of a language."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

import regex

from jethro.text.languages import is_chinese
from jethro.text.tokens import Case

_CODE_OR_SYMBOL = regex.compile(r"[\d_\p{S}]")
# Case-less letters that extend another, such as `ー` and `々`, have no script of their own.
_LETTER = regex.compile(r"[\p{L}--\p{Lm}]", regex.V1)
_KANA = frozenset({"HIRAGANA", "KATAKANA"})


def main_script(frequent_words: Iterable[str], language: str) -> str:
    """The corpus knows better than the language code, since Serbian has two scripts."""
    if is_chinese(language):
        return "CJK"
    counts = Counter(script for word in frequent_words for script in _scripts(word, language))
    return max(sorted(counts), key=counts.__getitem__, default="")


def looks_foreign(text: str, language: str, script: str) -> bool:
    """Whether it is a symbol, an identifier such as `userName`, or in another script."""
    if Case.of(text) is Case.MIXED or _CODE_OR_SYMBOL.search(text):
        return True
    scripts = _scripts(text, language)
    return bool(scripts) and script not in scripts


def _scripts(text: str, language: str) -> set[str]:
    """A letter's name starts with its script. Outside Chinese, kana and kanji are one."""
    letters = _LETTER.findall(unicodedata.normalize("NFKC", text))
    names = {unicodedata.name(letter, "").partition(" ")[0] for letter in letters}
    return {"CJK" if name in _KANA and not is_chinese(language) else name for name in names}
