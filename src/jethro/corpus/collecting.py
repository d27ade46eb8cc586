"""Gathering a corpus's pairs in the languages asked for, with an account of all that is not."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from jethro.corpus.pairs import Pair
from jethro.corpus.spool import Spool
from jethro.errors import InputError
from jethro.text.languages import best_matches, normal_code, same_variety

logger = logging.getLogger(__name__)

_PLACES_SHOWN = 3


class MissingLanguageError(InputError):
    """A file lacks one of the two languages. In a folder, the other files may have both."""


class Sides(NamedTuple):
    """Where the source and the target are among a unit's texts, and the codes that it gave them."""

    source: int
    target: int
    codes: tuple[str, str]


class Collector:
    """What every format's reader adds to.

    Only the whole corpus shows whether `zh` is ambiguous: `zh-CN` and `zh-TW` may be in different
    units or files. So each pair keeps its codes until `finish`.
    """

    def __init__(
        self, corpus: Path, source: str, target: str, *, holds_terms: bool = False
    ) -> None:
        """A table that `holds_terms` may have rows of one cell."""
        self.source, self.target, self.holds_terms = source, target, holds_terms
        self.corpus = corpus
        self._rows = Spool[tuple[str, str, str, tuple[str, str] | None]]()
        # Ordered sets: the languages of each kind of unit, and of those that have both sides.
        self._held: dict[tuple[str, ...], None] = {}
        self._usable: dict[tuple[str, ...], None] = {}
        self._skipped: Counter[str] = Counter()
        self._places: defaultdict[str, list[str]] = defaultdict(list)

    def name_of(self, file: Path) -> str:
        """What origins call a file: its path within the folder that was named, or else its name."""
        inside = self.corpus in file.parents
        return file.relative_to(self.corpus).as_posix() if inside else file.name

    def sides_among(self, codes: tuple[str, ...]) -> Sides | None:
        """Which of a unit's languages are the source and the target, if it has both."""
        self._held[codes] = None
        if sides := _sides_among(codes, self.source, self.target):
            self._usable[codes] = None
        return sides

    def partner_of(self, code: str) -> str:
        """The language that a bilingual file must have on the side that it does not name."""
        matches = best_matches(code, [self.source, self.target])
        return [self.target, self.source][matches[0]] if matches else ""

    def add(self, pair: Pair, sides: Sides | None = None) -> None:
        self._rows.append((pair.source, pair.target, pair.origin, sides.codes if sides else None))

    def skip(self, reason: str, place: str) -> None:
        self._skipped[reason] += 1
        if self._skipped[reason] <= _PLACES_SHOWN:
            self._places[reason].append(place)

    def finish(self) -> Iterator[Pair]:
        if self._held and not self._usable and not self._rows:
            raise MissingLanguageError(
                f"{self.corpus} has no pairs of '{self.source}' and '{self.target}'. "
                f"Its languages are: {_listed(self._held)}. Choose two that translate each other."
            )
        sources, targets = self._codes_for(self.source), self._codes_for(self.target)
        pairs = 0
        for source, target, origin, codes in self._rows:
            if codes is None or (codes[0] in sources and codes[1] in targets):
                pairs += 1
                yield Pair(source, target, origin)
            else:
                self.skip(f"being in {' and '.join(codes)}", origin)
        self._report(pairs)

    def _codes_for(self, language: str) -> set[str]:
        """The corpus's spellings of the one variety that `language` asks for."""
        codes = list(dict.fromkeys(code for unit in self._usable for code in unit))
        best = [codes[at] for at in best_matches(language, codes)]
        if not all(same_variety(best[0], code) for code in best):
            raise InputError(
                f"{self.corpus}: '{language}' could be {' or '.join(best)}. "
                f"Its languages are: {_listed(self._held)}. Give the full language code."
            )
        return {
            code
            for code in codes
            if code in best or any(same_variety(code, meant) for meant in [language, *best])
        }

    def _report(self, pairs: int) -> None:
        if pairs and not self._skipped:
            return
        lines = [f"{self.corpus}: found {pairs:,} pairs"]
        for reason, count in self._skipped.items():
            shown = self._places[reason] + ["…"] * (count > _PLACES_SHOWN)
            lines.append(f"  skipped {count:,} for {reason} ({', '.join(shown)})")
        logger.warning("\n".join(lines))


@lru_cache(maxsize=1024)
def _sides_among(codes: tuple[str, ...], source: str, target: str) -> Sides | None:
    for first in _candidates(source, codes):
        for second in _candidates(target, codes):
            if normal_code(codes[first]) != normal_code(codes[second]):
                return Sides(first, second, (codes[first], codes[second]))
    return None


def _candidates(language: str, codes: tuple[str, ...]) -> list[int]:
    matches = best_matches(language, codes)
    return sorted(matches, key=lambda at: not same_variety(language, codes[at]))


def _listed(units: Iterable[tuple[str, ...]]) -> str:
    spellings = {normal_code(code): code for unit in units for code in unit if code}
    return ", ".join(spellings[normal] for normal in sorted(spellings)) or "not named"
