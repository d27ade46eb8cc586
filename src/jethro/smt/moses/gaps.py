"""Moses writes every gap alike, and pairs those of the two sides by links. Jethro numbers them."""

import numpy as np

from jethro.arrays import Flags, Offsets, offsets_of, rows_of_values
from jethro.corpus.encoded import Sentences
from jethro.smt.alignment.links import Links
from jethro.smt.formats.reading import Lines
from jethro.smt.rules.sides import GAPS

GAP, HEAD = "[X][X]", "[X]"


def number_gaps(lines: Lines, source: Sentences, target: Sentences, links: Links) -> Links:
    """Tell apart the gaps of each rule, in place. Returns the links between words."""
    source_rows, target_rows, link_rows = (_rows(each.offsets) for each in (source, target, links))
    is_gap = source.ids < 0

    def refuse(rows: Offsets, problem: str) -> None:
        lines.refuse(np.bincount(rows, minlength=len(lines)) > 0, problem)

    counts = np.bincount(source_rows[is_gap], minlength=len(lines))
    lines.refuse(counts > len(GAPS), f"over {len(GAPS)} non-terminals are not supported")
    lines.refuse(counts == source.lengths, "a source without a word is not supported")
    are_adjacent = is_gap[1:] & is_gap[:-1] & (np.diff(source_rows) == 0)
    refuse(source_rows[1:][are_adjacent], "adjacent non-terminals in a source are not supported")
    gaps = np.flatnonzero(is_gap)
    source.ids[gaps[1:][np.diff(source_rows[gaps]) == 0]] = GAPS[1]

    at_source = source.offsets[link_rows] + links.pairs[:, 0]
    at_target = target.offsets[link_rows] + links.pairs[:, 1]
    joins_gaps = is_gap[at_source] & (target.ids[at_target] < 0)
    for side, rows, linked in ((source, source_rows, at_source), (target, target_rows, at_target)):
        for counted in (linked, linked[joins_gaps]):
            is_faulty = (side.ids < 0) & (np.bincount(counted, minlength=len(side.ids)) != 1)
            refuse(rows[is_faulty], "each non-terminal needs one link, to one on the other side")
    target.ids[at_target[joins_gaps]] = source.ids[at_source[joins_gaps]]
    return _kept(links, link_rows, ~joins_gaps)


def link_gaps(source: Sentences, target: Sentences, links: Links) -> Links:
    """The links between words, and one for each gap."""
    rows, pairs = [_rows(links.offsets)], [links.pairs]
    for gap in GAPS:
        places = [np.flatnonzero(side.ids == gap) for side in (source, target)]
        rows.append(owners := _rows(source.offsets)[places[0]])
        ends = places[0] - source.offsets[owners], places[1] - target.offsets[owners]
        pairs.append(np.stack(ends, axis=1).astype(np.int16))
    all_rows, all_pairs = np.concatenate(rows), np.concatenate(pairs)
    order = np.lexsort((all_pairs[:, 1], all_pairs[:, 0], all_rows))
    return Links(all_pairs[order], offsets_of(np.bincount(all_rows, minlength=len(links))))


def _rows(offsets: Offsets) -> Offsets:
    return rows_of_values(np.diff(offsets))


def _kept(links: Links, rows: Offsets, kept: Flags) -> Links:
    return Links(links.pairs[kept], offsets_of(np.bincount(rows[kept], minlength=len(links))))
