"""All the segments of a document, through the translator in one call."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from jethro.corpus.formats.original import Original
from jethro.translation.documents.inline import Piece, Tagged, has_text
from jethro.translation.documents.job import Translate
from jethro.translation.model import MAX_LINE_CHARACTERS

log = logging.getLogger(__name__)


class Segment(NamedTuple):
    """Something to translate, and the offset by which messages name its line."""

    offset: int
    pieces: Sequence[Piece]


def translate_segments(
    segments: Sequence[Segment], translate: Translate, file: Original
) -> list[list[Piece]]:
    """Each segment's translation. One that holds nothing but codes is copied."""
    tagged = [Tagged(segment.pieces) for segment in segments]
    texts: dict[str, None] = {}
    for segment, each in zip(segments, tagged, strict=True):
        if len(each.text) > MAX_LINE_CHARACTERS:
            raise file.error(
                segment.offset,
                f"this text has {len(each.text):,} characters, and the limit is "
                f"{MAX_LINE_CHARACTERS:,}. Split it into paragraphs.",
            )
        if has_text(each.restore_source()):
            texts[each.text] = None
    translations = dict(zip(texts, translate(list(texts)), strict=True))

    results = []
    for segment, each in zip(segments, tagged, strict=True):
        if each.text not in translations:
            results.append(each.restore_source())
            continue
        pieces, sound = each.restore(translations[each.text])
        if not sound:
            log.warning(
                "%s: the translation lacked text or the source's tags, and was mended. Check it.",
                file.place(segment.offset),
            )
        results.append(pieces)
    return results
