"""Filling the empty targets of an XLIFF file, where its languages are the model's."""

import logging

from jethro.corpus.formats.original import Edit, Original
from jethro.translation.documents import xliff1, xliff2
from jethro.translation.documents.job import Filled, Job
from jethro.translation.documents.languages import (
    language_tag,
    same_language,
    warn_of_other_variant,
)
from jethro.translation.documents.segments import translate_segments
from jethro.translation.documents.xliff_units import Gap, markup_of, nothing_to_fill
from jethro.translation.documents.xml_tree import Element, declared_encoding, parse

log = logging.getLogger(__name__)


def fill(job: Job) -> Filled:
    file = Original.read(job.path, job.encoding, declared_encoding)
    gaps, edits = _find_gaps(parse(file), file, job)
    segments = [segment for gap in gaps for segment in gap.segments]
    translations = iter(translate_segments(segments, job.translate, file))
    for gap in gaps:
        edits += gap.write([markup_of(next(translations), file, at) for at, _ in gap.segments])
    data = file.encode(file.edited(edits), "xmlcharrefreplace")
    return Filled(data, len(segments), sum(gap.left for gap in gaps))


def _find_gaps(root: Element, file: Original, job: Job) -> tuple[list[Gap], list[Edit]]:
    """The gaps, and edits that name the target language where the file does not."""
    if root.name != "xliff":
        raise file.error(
            root.start, f"its root is <{root.name}>, not <xliff>. Export the file as XLIFF."
        )
    # Version 2 names its languages once, and version 1 on each <file>.
    if root.get("version").startswith("2") or root.get("srcLang"):
        gaps_in, names = xliff2.gaps_in, ("srcLang", "trgLang")
        scopes = [(root, root.children("file"))]
    else:
        gaps_in, names = xliff1.gaps_in, ("source-language", "target-language")
        scopes = [(part, [part]) for part in root.children("file")]

    gaps: list[Gap] = []
    edits: list[Edit] = []
    misfits: list[tuple[int, str]] = []
    for scope, parts in scopes:
        found = [gap for part in parts for gap in gaps_in(part, file)]
        source, target = map(scope.get, names)
        if not (_fits(source, job.source) and _fits(target, job.target)):
            pair = f"from {source}" * bool(source) + f" into {target}" * bool(target)
            misfits.append((scope.start, pair.strip()))
            found = [nothing_to_fill(len(gap.segments) + gap.left) for gap in found]
        elif target:
            warn_of_other_variant(target, job.target, file.place(scope.start))
        elif any(gap.segments for gap in found):
            edits += scope.set_attributes({names[1]: language_tag(job.target)})
        gaps += found

    for offset, pair in misfits:
        cause = f"this file translates {pair}, and the model from {job.source} into {job.target}."
        if len(misfits) == len(scopes):
            raise file.error(
                offset, f"{cause} Use another model, or correct {' and '.join(names)}."
            )
        log.warning("%s: %s That part is left as it is.", file.place(offset), cause)
    return gaps, edits


def _fits(named: str, modelled: str) -> bool:
    return not named or same_language(named, modelled)
