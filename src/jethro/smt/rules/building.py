"""Building the rule table of a linked corpus, in three rounds of shards.

Parts of the corpus are extracted, ranges of target phrases counted, and ranges of source phrases
scored. Each round leaves its rules on the disk, sorted by the shards of the next.
"""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from jethro.arrays import Flags, offsets_of
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.smt.alignment.links import Links
from jethro.smt.rules.branches import Scorer, join
from jethro.smt.rules.counting import Extractor, RuleCounter, rule_record
from jethro.smt.rules.extraction import NO_WORDS, extract
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.piles import Piece, Pile, Ranges
from jethro.smt.rules.settings import GrammarSettings, RuleSettings
from jethro.smt.rules.smoothing import Census
from jethro.smt.rules.table import RuleTable, check_size
from jethro.spilling import RecordWriter, writing_record
from jethro.workers import Workers

# What the hungriest round takes at its peak.
_BYTES_AN_OCCURRENCE = 300
# The sample by which the ranges are chosen: its least and most pairs, and its share in between.
_SAMPLE_SIZES, _SAMPLE_SHARE = (300, 20_000), 0.002
# It is extracted in parts of the least size, and at most this many phrases are kept of each.
_PHRASES_KEPT = 10_000

# Each pile comes with the number that its own numbers count from.
Piles = Sequence[tuple[Pile, int]]


def build_table(
    corpus: ParallelCorpus,
    links: Links,
    lexicon: Lexicon,
    settings: RuleSettings | GrammarSettings,
    workers: Workers,
    may_vanish: Flags = NO_WORDS,
    folder: Path | None = None,
) -> RuleTable:
    """Every rule of the corpus, unpruned. `lexicon` is counted from the same links.

    Without a `folder` to keep it in, its files last as long as it does.
    """
    with workers.spilling() as spill:
        folder = folder or spill / "table"
        with writing_record(folder) as table:
            _Builder(settings, may_vanish, workers, spill, table).build(corpus, links, lexicon)
        return RuleTable.load(folder)


@dataclass(frozen=True)
class _Builder:
    settings: RuleSettings | GrammarSettings
    may_vanish: Flags
    workers: Workers
    spill: Path
    table: RecordWriter

    def build(self, corpus: ParallelCorpus, links: Links, lexicon: Lexicon) -> None:
        count, by_source, by_target = self._plan(corpus, links)
        lexicon.save(self.spill / "lexicon")
        occurrences = self._extract(_parts(corpus, links, count), by_target)
        rules, census = self._count(occurrences, by_target, by_source)
        _discard(occurrences)
        scorer = Scorer(rule_record(self.settings), census, by_source, self.spill)
        branches = [*self.workers.map(scorer, enumerate(_pieces(rules, by_source)))]
        _discard(rules)
        join(branches, self.table)

    def _plan(self, corpus: ParallelCorpus, links: Links) -> tuple[int, Ranges, Ranges]:
        size = min(int(np.clip(_SAMPLE_SHARE * len(corpus), *_SAMPLE_SIZES)), len(corpus))
        rows = np.random.default_rng(0).choice(len(corpus), size, replace=False)
        sources, targets, occurrences = [], [], 0
        for own in np.array_split(rows, size // _SAMPLE_SIZES[0] or 1):
            sample = corpus.select(own)
            found = extract(sample, links.select(own), self.settings, self.may_vanish)
            occurrences += len(found.source)
            kept = np.arange(0, len(found.source), len(found.source) // _PHRASES_KEPT + 1)
            sources.append(found.source.select(kept).symbols(sample.source.ids))
            targets.append(found.target.select(kept).symbols(sample.target.ids))
        total = occurrences * len(corpus) / max(size, 1)
        count = self.workers.shard_count(total * _BYTES_AN_OCCURRENCE)
        return (
            count,
            Ranges.even(Sentences.joined(sources), count, shortest_first=False),
            Ranges.even(Sentences.joined(targets), count, shortest_first=True),
        )

    def _extract(self, parts: Iterable[tuple[ParallelCorpus, Links]], by_target: Ranges) -> Piles:
        """Inner alignments are numbered as they first occur in the corpus."""
        shared = self.spill / "lexicon", by_target, self.spill
        piles, numbers = [], dict[bytes, int]()
        with writing_record(self.spill) as spilt:
            for pile, own in self.workers.map(
                Extractor(self.settings, self.may_vanish, *shared), parts
            ):
                piles.append((pile, spilt.rows("alignments")))
                found = [numbers.setdefault(each, len(numbers)) for each in own]
                spilt.add(alignments=np.array(found, dtype=np.int32))
        self.table.add(
            links=np.frombuffer(b"".join(numbers), np.uint8).reshape(-1, 2),
            link_offsets=offsets_of([len(each) // 2 for each in numbers]),
        )
        return piles

    def _count(self, found: Piles, by_target: Ranges, by_source: Ranges) -> tuple[Piles, Census]:
        # Each part of the corpus gave about as many occurrences as a shard should have.
        most = 2 * max(pile.record_bytes for pile, _ in found)
        numbers = self.spill / "alignments.npy"
        counter = RuleCounter(self.settings, numbers, by_source, self.spill, most)
        piles, census = [], Census()
        for counted in self.workers.map(counter, _pieces(found, by_target)):
            piles.append((counted.rules, self.table.rows("target_counts")))
            self.table.add(target_words=counted.targets.ids, target_counts=counted.target_counts)
            self.table.add_offsets("target_offsets", counted.targets.offsets)
            census = census.plus(counted.census)
            check_size(census.pairs)
        return piles, census


def _parts(
    corpus: ParallelCorpus, links: Links, count: int
) -> Iterator[tuple[ParallelCorpus, Links]]:
    """With about as many words each."""
    cuts = corpus.source.offsets.searchsorted(np.arange(1, count) * len(corpus.source.ids) // count)
    for start, stop in pairwise([0, *np.unique(cuts).tolist(), len(corpus)]):
        yield corpus.between(start, stop), links.between(start, stop)


def _pieces(piles: Piles, ranges: Ranges) -> Iterator[list[Piece]]:
    return ([pile.piece(index, base) for pile, base in piles] for index in range(len(ranges)))


def _discard(piles: Piles) -> None:
    for pile, _ in piles:
        shutil.rmtree(pile.file.parent)
