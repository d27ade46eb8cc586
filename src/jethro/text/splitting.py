"""Cutting raw text into the surfaces of its tokens. Every pattern runs in linear time."""

import re
from functools import lru_cache

import regex

from jethro.text.tokens import Mask

_HAN = r"\p{Script=Han}"
# Zero-width joiners and soft hyphens belong to the spelling of a word.
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}_\u200c\u200d\xad]--{_HAN}]"
_MODIFIERS = r"[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]*+"
_SYMBOL = rf"\S{_MODIFIERS}(?:\u200d\p{{Extended_Pictographic}}{_MODIFIERS})*+"

_IN_TAG = r"[^<>\p{Cc}\u2028\u2029]"
_ATTRIBUTE = rf"""[ ]++[\w:.-]++=(?:"[{_IN_TAG}--"]*+"|'[{_IN_TAG}--']*+'|[\w.%-]++)"""
_TAG = rf"</?[A-Za-z][A-Za-z0-9_:.-]*+(?:{_ATTRIBUTE})*+[ ]?/?>"
_PRINTF = r"(?<!\d)%(?:\d++\$|\(\w++\))?[-+#]?\d*+(?:\.\d++)?l{0,2}[sdiufgexXr@](?:%%)?"
_BRACES = r"\{\{[ ]?[\w.-]++[ ]?\}\}|\$?\{[\w.]*+(?:![rsa])?(?::[\w.,<>^+#%-]*+)?\}"
_IN_URL = rf"[{_LETTER}/#=&%~+@$\-]"
# Punctuation is part of an address only when more of the address follows.
_URL = rf"(?:(?:https?|ftp)://|www\.){_IN_URL}(?:[.,:;?!]*+{_IN_URL}|\({_IN_URL}*+\))*+"
_EMAIL = r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}+@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++"
# After a word or a quantity, as in `UTF-8`, `3-5` and `3月-5月`, a dash is no minus.
_MINUS = rf"[-−](?<![{_LETTER}\p{{Pe}}\p{{Sc}}%>\-].|\d{_HAN}{{1,2}}.)"
_DIGITS = rf"\d++(?:[.,]\d++)++|\d++(?!{_LETTER})"
_NUMBER = rf"(?:{_MINUS})?\p{{Sc}}?(?:{_DIGITS})(?:%%?|[％‰]|\p{{Sc}}(?![\d{{]))?"

_MASKS = {
    Mask.URL: _URL,
    Mask.EMAIL: _EMAIL,
    Mask.TAG: _TAG,
    Mask.PLACEHOLDER: f"{_PRINTF}|{_BRACES}",
    Mask.NUMBER: _NUMBER,
}
_OTHERS = (
    rf"(?:{_HAN}(?!\p{{M}}))++",
    rf"{_LETTER}++",
    r"\p{Regional_Indicator}{2}",
    # Runs that are read as one sign.
    *(rf"{regex.escape(sign)}{{2,}}+(?!\p{{M}})" for sign in "`*.-=|@%—…"),
    _SYMBOL,
)
_MASK = regex.compile("|".join(f"(?P<{m.value}>{p})" for m, p in _MASKS.items()), regex.V1)
_TOKEN = regex.compile("|".join([*_MASKS.values(), *_OTHERS]), regex.V1)
_TOKENIZED_WORD = re.compile(r"[^ \t\r\n]+")
_CHUNK = regex.compile(rf"(?:{_TAG}|{_BRACES}|[^\s\x1c-\x1f])++", regex.V1)
_HAN_RUN = regex.compile(rf"{_HAN}{{2,}}")


def tokenized_words(line: str) -> list[str]:
    """As in Moses, a no-break or ideographic space is no separator, so positions agree with its."""
    return _TOKENIZED_WORD.findall(line)


def chunks(line: str) -> list[str]:
    """The stretches between white space, which only a tag or a placeholder can hold."""
    return _CHUNK.findall(line) if "<" in line or "{{" in line else line.split()


def surfaces(chunk: str, *, chinese: bool) -> list[str]:
    """The tokens of a chunk. Joined, they are the chunk again."""
    found: list[str] = _TOKEN.findall(chunk)
    if not chinese or chunk.isascii():
        return found
    import rjieba  # Loading its dictionary takes longer than all the other imports.

    return [word for run in found for word in (rjieba.cut(run) if _HAN_RUN.match(run) else [run])]


@lru_cache(maxsize=1 << 16)
def mask_of(surface: str) -> Mask | None:
    match = _MASK.fullmatch(surface)
    return Mask(match.lastgroup) if match else None
