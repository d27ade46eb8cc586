"""A user's own word links, in place of the aligner's."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from jethro.corpus.pairs import Pair
from jethro.corpus.spool import SpooledPairs
from jethro.errors import InputError
from jethro.smt.alignment.links import Links
from jethro.smt.formats.links import read_links
from jethro.smt.formats.reading import line_error
from jethro.text.splitting import tokenized_words


def read_given_links(path: Path, pairs: SpooledPairs) -> Links:
    """A line for each tokenised pair, whether or not cleaning will keep it."""
    links = read_links(path)
    if len(links) < len(pairs) or links.offsets[len(pairs)] < links.offsets[-1]:
        raise InputError(
            f"{path} has {len(links):,} lines, and the corpus has {len(pairs):,} pairs. "
            "Alignments need one line for each pair."
        )
    links = links.select(np.arange(len(pairs)))
    sources = np.array([len(tokenized_words(pair.source)) for pair in pairs], dtype=np.int64)
    targets = np.array([len(tokenized_words(pair.target)) for pair in pairs], dtype=np.int64)
    if (outside := links.outside(sources, targets)).any():
        row = int(outside.argmax())
        raise line_error(
            path,
            row + 1,
            f"a link points outside the pair, which has {sources[row]} and {targets[row]} words. "
            "Links count from 0, and give the source's position first",
        )
    return links


def links_of_kept(links: Links, pairs: Iterable[Pair], kept: Iterable[Pair]) -> Links:
    """`kept` is what cleaning has left of `pairs`, in the same order."""
    remaining = iter(enumerate(pairs))
    rows = [
        next(
            row
            for row, pair in remaining
            if (pair.source, pair.target) == (each.source, each.target)
        )
        for each in kept
    ]
    return links.select(np.array(rows))
