"""The training instances of SCDM and ICDM: where familiar rules are used in a corpus."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import ArrayRecord, Flags, Ids
from jethro.context.familiarity import Familiar
from jethro.corpus.encoded import ParallelCorpus
from jethro.smt.alignment.links import Links
from jethro.smt.rules.extraction import extract
from jethro.smt.rules.settings import GrammarSettings, RuleSettings
from jethro.smt.rules.sides import Sides
from jethro.smt.rules.table import RuleTable
from jethro.workers import Workers

_SENTENCES_AT_ONCE = 10_000
# In forced decoding a rule scores the mean of its four logs, and a skipped word this much.
_SKIP_SCORE = -8.0


@dataclass(frozen=True, eq=False)
class Instances(ArrayRecord):
    """In the order of their sentences."""

    sources: NDArray[np.void]  # the records of `Sides`, in the corpus' flat array
    rules: Ids

    def __len__(self) -> int:
        return len(self.rules)

    @classmethod
    def linked(
        cls,
        corpus: ParallelCorpus,
        links: Links,
        table: RuleTable,
        familiar: Familiar,
        settings: RuleSettings | GrammarSettings,
        may_vanish: Flags,
        threads: int,
    ) -> Self:
        """Every occurrence that agrees with the links (Wu et al., section 2.2)."""

        def familiar_ones(start: int) -> tuple[NDArray[np.void], Ids]:
            rows = start, start + _SENTENCES_AT_ONCE
            part = corpus.between(*rows)
            found = extract(part, links.between(*rows), settings, may_vanish)
            ids = table.native.find_rules(
                found.source.symbols(part.source.ids).rows,
                found.target.symbols(part.target.ids).rows,
            )
            kept = np.flatnonzero(familiar.holds(ids))
            return found.source.select(kept).moved(corpus.source.offsets[start]).records, ids[kept]

        starts = range(0, len(corpus), _SENTENCES_AT_ONCE)
        sources, rules = zip(*Workers(threads).map(familiar_ones, starts), strict=True)
        return cls(np.concatenate(sources), np.concatenate(rules))

    @classmethod
    def forced(
        cls,
        corpus: ParallelCorpus,
        table: RuleTable,
        familiar: Familiar,
        max_span: int,
        threads: int,
    ) -> Self:
        """The rules of the best derivation of each reference (Wu et al., section 4).

        Only familiar rules take part, so a pair cannot be derived by rules that it alone gave.
        """
        sides, used = _native.force_decode(
            table.native,
            familiar.rules,
            table.translation_scores[familiar.rules].mean(axis=1),
            corpus.source.rows,
            corpus.target.rows,
            max_span,
            _SKIP_SCORE,
            threads,
        )
        return cls(Sides.of_bytes(sides).records, used)
