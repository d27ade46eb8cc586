"""Language codes as people write them: `zh`, `zh-CN`, `ZH_Hans`, `cmn`, `sr_RS@latin`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

_CHINESE = frozenset({"zh", "zho", "chi", "cmn", "yue"})
# Here an apostrophe is a letter, such as a glottal stop. Elsewhere it marks where two words meet.
_APOSTROPHE_AS_LETTER = frozenset(
    {"gn", "gui", "gun", "ay", "qu", "quy", "quh", "yua", "quc", "cak", "kek", "mam", "tzh", "tzo"}
    | {"nv", "ch", "haw", "sm", "to", "ty", "ha", "om", "so", "sw", "uz", "uk", "be"}
)
_CODE = re.compile(
    r"(?P<language>[a-z]{2,3})(?:-(?P<script>[a-z]{4}))?"
    r"(?:-(?P<region>[a-z]{2}|\d{3}))?(?P<variant>(?:-[a-z\d]+)*)"
)
# How gettext and .NET spell scripts.
_SCRIPTS = {"latin": "latn", "cyrillic": "cyrl", "chs": "hans", "cht": "hant"}


class _Subtags(NamedTuple):
    """The parts of a code. Those that it leaves open are empty."""

    language: str
    script: str = ""
    region: str = ""
    variant: str = ""


def normal_code(code: str) -> str:
    return code.strip().lower().replace("_", "-")


def base_language(code: str) -> str:
    """The code without its script or region."""
    return normal_code(code).partition("-")[0]


def is_chinese(code: str) -> bool:
    return base_language(code) in _CHINESE


def spells_with_apostrophes(code: str) -> bool:
    return _subtags(code).language in _APOSTROPHE_AS_LETTER


def script_of(code: str) -> str:
    """The ISO 15924 script that the language is most likely written in, such as `hans`, or ''."""
    return _completed(code).script


def is_common_code(text: str) -> bool:
    """Whether a name is surely a language code. Too many words pass for three-letter ones."""
    return len(base_language(text)) == 2 and bool(script_of(text))


def same_variety(first: str, second: str) -> bool:
    """Whether two codes most likely mean the same, as `zh`, `zh-Hans` and `zh-CN` do."""
    return _completed(first) == _completed(second)


def best_matches(language: str, codes: Sequence[str]) -> list[int]:
    """The positions of the codes that equal `language`, or else of those that agree with it best.

    `zh`, `zh-Hans` and `zh-CN` match each other, but `zh-TW` matches only the first of them.
    """
    normal = normal_code(language)
    if equal := [at for at, code in enumerate(codes) if normal_code(code) == normal]:
        return equal
    agreements = [_agreement(_subtags(language), _subtags(code)) for code in codes]
    best = max(agreements, default=0)
    return [at for at, agreement in enumerate(agreements) if agreement == best > 0]


def _agreement(wanted: _Subtags, found: _Subtags) -> int:
    """How many parts two codes share, or 0 if they contradict each other."""
    stated = [(one, other) for one, other in zip(wanted, found, strict=True) if one and other]
    if wanted.language != found.language or any(one != other for one, other in stated):
        return 0
    return len(stated)


@lru_cache(maxsize=1024)
def _subtags(code: str) -> _Subtags:
    from babel.core import get_global  # Slow to import.

    # A POSIX locale may name a character set and a modifier: de_DE.UTF-8@euro.
    name, _, modifier = normal_code(code).partition("@")
    if not (parts := _CODE.fullmatch(re.sub(r"\.utf-?8$", "", name))):
        return _Subtags(name)
    language, script, region, variant = parts.groups("")
    language = get_global("language_aliases").get(language, language).partition("_")[0]
    variant = variant.removeprefix("-") or modifier
    if variant in _SCRIPTS:
        script, variant = _SCRIPTS[variant], ""
    if region and not script:
        script = _likely(language, region.upper()).script
    return _Subtags(language, script, region, variant)


def _completed(code: str) -> _Subtags:
    stated = _subtags(code)
    likely = _likely(stated.language, stated.script.title())
    return _Subtags(*(part or guess for part, guess in zip(stated, likely, strict=True)))


def _likely(language: str, subtag: str) -> _Subtags:
    """CLDR's likely script and region for a language, given one of the two or neither."""
    from babel.core import get_global

    table = get_global("likely_subtags")
    full = table.get(f"{language}_{subtag}") or table.get(language, language)
    return _Subtags(*full.lower().split("_"))
