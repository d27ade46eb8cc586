"""A segmenter joins characters into words that a corpus may know only apart."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from jethro.text.patterns import UNSPACED
from jethro.text.splitting import compiled
from jethro.text.tokens import Token

_LONGEST_SPLIT = 12


def in_known_words(tokens: Iterable[Token], is_known: Callable[[str], bool]) -> Iterator[Token]:
    """Split each unknown word of an unspaced script into the fewest known ones, if it can be."""
    for token in tokens:
        word = token.word
        can_split = not token.mask and word == token.surface and len(word) <= _LONGEST_SPLIT
        if is_known(word) or not can_split or not compiled(UNSPACED).match(word):
            yield token
            continue
        start = token.start
        for part in _fewest_parts(word, is_known) or [word]:
            yield replace(token, word=part, surface=part, start=start, end=start + len(part))
            start += len(part)


def _fewest_parts(word: str, is_known: Callable[[str], bool]) -> list[str] | None:
    best: dict[int, list[str]] = {0: []}
    for end in range(1, len(word) + 1):
        if ways := [[*best[at], word[at:end]] for at in best if is_known(word[at:end])]:
            best[end] = min(ways, key=len)
    return best.get(len(word))
