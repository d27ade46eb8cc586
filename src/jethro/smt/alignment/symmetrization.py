"""Merging the links of the two directions."""

from jethro import _native
from jethro.corpus.encoded import ParallelCorpus
from jethro.smt.alignment.cells import Choices
from jethro.smt.alignment.links import Links
from jethro.smt.alignment.settings import Heuristic


def symmetrize(
    corpus: ParallelCorpus, of_source: Choices, of_target: Choices, heuristic: Heuristic
) -> Links:
    """Grow the intersection of two directions towards their union (Koehn et al. 2005).

    First come links that touch a chosen one, diagonally too, and have an unlinked word. The final
    step takes any other link with an unlinked word, or with two of them for `-and`.
    """
    positions, offsets = _native.grow_diag_final(
        (of_source, corpus.source.offsets),
        (of_target, corpus.target.offsets),
        final_and=heuristic == "grow-diag-final-and",
    )
    return Links(positions.reshape(-1, 2), offsets)
