"""Word links as aligners write them: `0-0 1-2`, source position first, counting from 0."""

import re
from pathlib import Path

import numpy as np

from jethro.arrays import Offsets, offsets_of, rows_of_values
from jethro.corpus.encoded import Sentences
from jethro.smt.alignment.links import Links
from jethro.smt.formats.reading import Lines, read_blocks
from jethro.smt.formats.writing import Column

_LINK = re.compile(r"(\d{1,4})-(\d{1,4})", re.ASCII)
_POSITIONS = 10_000


def read_links(path: Path) -> Links:
    """The links of a pair on each line."""
    return Links.joined([parse_links(b, b.tokens(), b.sizes) for b in read_blocks(path)])


def parse_links(lines: Lines, tokens: Offsets, sizes: Offsets) -> Links:
    """`sizes` says how many of the tokens each line has. A repeated link counts once."""
    spellings, which = lines.distinct(tokens)
    matches = map(_LINK.fullmatch, spellings)
    codes = [int(link[1]) * _POSITIONS + int(link[2]) if link else -1 for link in matches]
    found = np.array(codes, dtype=np.int64)[which]
    lines.refuse_tokens(tokens[found < 0], "is not a link, such as 0-1")

    keys = np.sort(rows_of_values(sizes) * _POSITIONS**2 + found)
    rows, found = np.divmod(keys[np.diff(keys, prepend=-1) > 0], _POSITIONS**2)
    pairs = np.stack(np.divmod(found, _POSITIONS), axis=1).astype(np.int16)
    return Links(pairs, offsets_of(np.bincount(rows, minlength=len(sizes))))


def spell_links(links: Links) -> Column:
    width = int(links.pairs.max(initial=0)) + 1
    codes = links.pairs[:, 0].astype(np.int32) * width + links.pairs[:, 1]
    spellings = Column.of_texts(f"{i}-{j}" for i in range(width) for j in range(width))
    return spellings.spell(Sentences(codes, links.offsets))
