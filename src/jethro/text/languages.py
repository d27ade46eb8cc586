"""Language codes as people write them: `zh`, `zh-CN`, `ZH_Hans`."""

from collections.abc import Sequence

_CHINESE = frozenset({"zh", "zho", "chi", "cmn", "yue"})


def normal_code(code: str) -> str:
    return code.strip().lower().replace("_", "-")


def base_language(code: str) -> str:
    """The code without its script or region."""
    return normal_code(code).partition("-")[0]


def is_chinese(code: str) -> bool:
    return base_language(code) in _CHINESE


def best_matches(language: str, codes: Sequence[str]) -> list[int]:
    """The positions of the codes that equal `language`, or else of those that are variants of it.

    `zh` and `zh-CN` match each other, but `zh-CN` and `zh-TW` do not.
    """
    wanted = normal_code(language)
    found = list(enumerate(map(normal_code, codes)))
    return [at for at, code in found if code == wanted] or [
        at for at, code in found if code.startswith(f"{wanted}-") or wanted.startswith(f"{code}-")
    ]
