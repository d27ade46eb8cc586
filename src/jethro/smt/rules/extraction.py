"""Finding every occurrence of a rule in a linked corpus."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import Flags, Floats, Ids, Offsets
from jethro.corpus.encoded import ParallelCorpus
from jethro.smt.alignment.links import Links
from jethro.smt.rules.settings import GrammarSettings, RuleSettings
from jethro.smt.rules.sides import Sides

NO_WORDS: Flags = np.zeros(0, dtype=bool)


@dataclass(frozen=True, eq=False)
class Occurrences:
    """One row per occurrence of a rule, in corpus order."""

    source: Sides
    target: Sides
    # Fractional counts: the rules with gaps that are cut from one phrase pair share a count of 1.
    shares: Floats
    alignments: Ids  # a row of `links`; rows are distinct and numbered as they first occur
    # 0 monotone, 1 swap, 2 discontinuous. A hierarchical table has none.
    previous: NDArray[np.uint8]
    next: NDArray[np.uint8]
    links: NDArray[np.uint8]  # [links, 2]
    link_offsets: Offsets


def extract(
    corpus: ParallelCorpus,
    links: Links,
    settings: RuleSettings | GrammarSettings,
    may_vanish: Flags = NO_WORDS,
) -> Occurrences:
    """The phrase pairs consistent with the links (Koehn, Och and Marcu 2003, section 3.1).

    Such a pair holds a link, and no link leaves it. Its ends may be unlinked words. A grammar also
    has what is left of a pair when smaller ones with linked ends become gaps, and an empty target
    for each unlinked word that `may_vanish`, which is indexed by source id.
    """
    _check_bounds(corpus, links)
    if isinstance(settings, GrammarSettings):
        shape = settings.max_symbols, settings.max_gaps, settings.min_gap_length
    else:
        shape = settings.max_length, 0, 0
    source, target, columns = _native.extract_rules(
        corpus.source.rows,
        corpus.target.rows,
        (links.pairs, links.offsets),
        settings.max_length,
        *shape,
        may_vanish,
    )
    shares, alignments, previous, following, inner, offsets = columns
    return Occurrences(
        source=Sides.of_bytes(source),
        target=Sides.of_bytes(target),
        shares=shares,
        alignments=alignments,
        previous=previous,
        next=following,
        links=inner.reshape(-1, 2),
        link_offsets=offsets // 2,
    )


def _check_bounds(corpus: ParallelCorpus, links: Links) -> None:
    """The native loop indexes by the links, so they must be this corpus' own."""
    if len(links) != len(corpus):
        raise ValueError(f"{len(corpus)} sentence pairs have {len(links)} rows of links")
    if links.outside(corpus.source.lengths, corpus.target.lengths).any():
        raise ValueError("a link points outside its sentence")
