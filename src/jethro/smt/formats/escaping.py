"""Spellings for the words that ARPA and Moses reserve. Every other word is written as it is.

The codes have four digits, so that the entities which a corpus really holds are left alone.
"""

import re

_RESERVED_IN_ARPA = r"\A<(?=(?:/?s|unk|UNK)>\Z)| |&(?=#x00(?:20|26|3C|5B|7C);)"
_ARPA = re.compile(_RESERVED_IN_ARPA)
# Moses reads `a|b` as factors, and `[a]` as a non-terminal.
_MOSES = re.compile(rf"{_RESERVED_IN_ARPA}|\||\A\[(?=.*\]\Z)")
_CODE = re.compile(r"&#x00(20|26|3C|5B|7C);")


def escape_for_arpa(word: str) -> str:
    return _ARPA.sub(_code, word)


def escape_for_moses(word: str) -> str:
    return _MOSES.sub(_code, word)


def unescape(word: str) -> str:
    """The inverse of both."""
    return _CODE.sub(lambda code: chr(int(code[1], 16)), word) if "&" in word else word


def _code(reserved: re.Match[str]) -> str:
    return f"&#x{ord(reserved[0]):04X};"
