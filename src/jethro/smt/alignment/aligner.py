"""A trained aligner, which links the words of new pairs."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from jethro.arrays import ArrayRecord, Floats, Ids, Offsets, find_keys, pair_keys
from jethro.smt.alignment.bitext import AnyBitext, Bitext, M, Texts
from jethro.smt.alignment.links import Links
from jethro.smt.alignment.model import Weights
from jethro.smt.alignment.settings import AlignmentSettings
from jethro.smt.alignment.wordlist import Wordlist, profiles

_WORDS = "words.json"


@dataclass(frozen=True, eq=False)
class Counts(ArrayRecord):
    """All that training has learnt: how often two whole words were linked, and the jumps."""

    source: Ids
    target: Ids
    links: Floats
    jumps: Weights


class Evidence(NamedTuple):
    """What some counts say about the words of a bitext."""

    # Given a band: at each level, for each of its entries.
    links: Callable[[slice], list[Floats]]
    source_tallies: Weights
    target_tallies: Weights

    def plus(self, other: "Evidence") -> "Evidence":
        return Evidence(
            lambda band: [*map(np.add, self.links(band), other.links(band))],
            self.source_tallies + other.source_tallies,
            self.target_tallies + other.target_tallies,
        )

    def model(self, bitext: AnyBitext[M], jumps: Weights, settings: AlignmentSettings) -> M:
        def entries(band: slice) -> Floats:
            columns = [*self.links(band), settings.spelling * bitext.likeness[band]]
            return np.stack(columns, axis=1, dtype=np.float32)

        words = profiles(self.source_tallies), profiles(self.target_tallies)
        rest = *words, jumps, settings.null_probability, settings.smoothing
        return bitext.model(map(entries, bitext.bands), rest)


@dataclass(frozen=True, eq=False)
class Aligner:
    source: Wordlist
    target: Wordlist
    counts: Counts
    settings: AlignmentSettings

    def align(self, texts: Texts, threads: int) -> Links:
        """A pair's links do not depend on the other pairs, and nothing is learnt from them."""
        bitext = Bitext(*texts, threads)
        model = self.evidence(bitext).model(bitext, self.counts.jumps, self.settings)
        return bitext.links(model, self.settings)

    def evidence(self, bitext: Bitext) -> Evidence:
        source = self.source.stems_of(bitext.source.spellings)
        target = self.target.stems_of(bitext.target.spellings)
        sought = pair_keys(source[:, bitext.source_words], target[:, bitext.target_words])
        links = [_look_up(keys, *level) for keys, level in zip(sought, self._links, strict=True)]
        source_links, target_links = self._totals
        return Evidence(
            lambda band: [each[band].astype(np.float32) for each in links],
            self.source.tallies(source, source_links),
            self.target.tallies(target, target_links),
        )

    def save(self, folder: Path) -> None:
        self.counts.save(folder)
        stored = {
            "settings": asdict(self.settings),
            "source": self.source.frequencies,
            "target": self.target.frequencies,
        }
        (folder / _WORDS).write_text(json.dumps(stored, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = json.loads((folder / _WORDS).read_bytes())
        wordlists = Wordlist(stored["source"]), Wordlist(stored["target"])
        return cls(*wordlists, Counts.load(folder), AlignmentSettings(**stored["settings"]))

    @cached_property
    def _links(self) -> list[tuple[Offsets, Weights]]:
        """At each level, the sorted pairs of stems, and how often each was linked."""
        counts = self.counts
        levels = pair_keys(self.source.stems[:, counts.source], self.target.stems[:, counts.target])
        distinct = (np.unique(keys, return_inverse=True) for keys in levels)
        return [(keys, np.bincount(rows, counts.links).astype(float)) for keys, rows in distinct]

    @cached_property
    def _totals(self) -> tuple[list[Weights], list[Weights]]:
        counts = self.counts
        return (
            self.source.sums_by_stem(counts.source, counts.links),
            self.target.sums_by_stem(counts.target, counts.links),
        )


def _look_up(sought: Offsets, keys: Offsets, values: Weights) -> Weights:
    """Zero where a key is missing."""
    found, places = find_keys(sought, keys)
    result = np.zeros(len(sought))
    result[found] = values[places]
    return result
