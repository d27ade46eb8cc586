"""Translating SubRip subtitles, cue by cue."""

import logging
from collections.abc import Iterator
from typing import NamedTuple

import regex

from jethro.corpus.formats.original import Edit, Original
from jethro.translation.documents.inline import Code, Piece, joined, partners, render
from jethro.translation.documents.job import Filled, Job
from jethro.translation.documents.segments import Segment, translate_segments
from jethro.translation.documents.srt_cues import Line, as_cue_text, read_cues
from jethro.translation.documents.srt_wrapping import UNSPACED, wrap

log = logging.getLogger(__name__)

_TAG = r"<(/?)(b|i|u|s|font)(?:\s[^<>]*)?>|\{(?:\\|[a-z]:)[^{}]*\}"
_TAGS = regex.compile(_TAG, regex.IGNORECASE)
# A dash before a digit is a minus sign.
_DASH = r"[-‐–—](?!\d)"
_NEW_SPEAKER = regex.compile(rf"\s*(?:{_DASH}|>>|[♪♫\[(]|\p{{Lu}}[\p{{Lu}} .]+:)")
_FINISHED = regex.compile(r"""(?r)(?:(?<!\.)\.|[!?。！？।؟♪♫\])])["'”’»」]?\s*$""")
_LEAD = regex.compile(rf"(?:\s|{_DASH}|>>|[♪♫])*")
_TRAIL = regex.compile(r"(?r)[\s♪♫]*$")
_REOPENED = regex.compile(r"</(\w+)>\s*<\1>", regex.IGNORECASE)
_UNSPACED = regex.compile(UNSPACED)


class _Utterance(NamedTuple):
    """What one speaker says over one or more lines, and the marks before and after it."""

    lines: list[Line]
    before: list[Piece]
    words: list[Piece]
    after: list[Piece]


def fill(job: Job) -> Filled:
    file = Original.read(job.path, job.encoding)
    cues = [list(_utterances(lines, file)) for lines in read_cues(file)]
    utterances = [each for cue in cues for each in cue]
    segments = [Segment(each.lines[0][0], each.words) for each in utterances]
    translations = translate_segments(segments, job.translate, file)
    text = file.edited(
        _rewrite(utterance, pieces, file)
        for utterance, pieces in zip(utterances, translations, strict=True)
        if pieces != utterance.words
    )
    try:
        data = file.encode(text)
    except UnicodeEncodeError:
        # The file declares no encoding, and its numbers and times are the same bytes in both.
        log.warning("%s: written as UTF-8, since %s cannot hold it.", file.path, file.encoding)
        data = text.encode()
    filled = sum(map(bool, cues))
    return Filled(data, filled, len(cues) - filled)


def _utterances(lines: list[Line], file: Original) -> Iterator[_Utterance]:
    groups: list[list[Line]] = []
    for line in lines:
        if groups and _goes_on(_shown(groups[-1][-1], file), _shown(line, file)):
            groups[-1].append(line)
        else:
            groups.append([line])
    for group in groups:
        if any(character.isalpha() for line in group for character in _shown(line, file)):
            yield _Utterance(group, *_peel(_pieces(group, file)))


def _shown(line: Line, file: Original) -> str:
    return _TAGS.sub("", file.text[line[0] : line[1]]).strip()


def _goes_on(line: str, following: str) -> bool:
    return bool(line and following) and not (
        _FINISHED.search(line) or _NEW_SPEAKER.match(following)
    )


def _pieces(lines: list[Line], file: Original) -> list[Piece]:
    """The lines as one, with `</i>` and `<i>` around a line break taken out."""
    pieces: list[Piece] = []
    for number, (start, end) in enumerate(lines):
        raw = file.text[start:end]
        start, end = end - len(raw.lstrip()), start + len(raw.rstrip())
        if number:
            last = pieces[-1]
            if isinstance(last, Code) and (again := _REOPENED.match(file.text, last.start)):
                pieces.pop()
                start = again.end()
            seam = _shown(lines[number - 1], file)[-1] + _shown(lines[number], file)[0]
            pieces.append("" if all(map(_UNSPACED.match, seam)) else " ")
        for tag in _TAGS.finditer(file.text, start, end):
            name = tag[2] and tag[2].lower()
            opens, closes = (None, name) if tag[1] else (name, None)
            pieces += [file.text[start : tag.start()], Code(*tag.span(), opens, closes)]
            start = tag.end()
        if start < end:
            pieces.append(file.text[start:end])
    return joined(pieces)


def _peel(pieces: list[Piece]) -> tuple[list[Piece], list[Piece], list[Piece]]:
    """What leads the words, the words, and what trails them. No pair of tags is split unevenly."""
    texts = [(at, piece) for at, piece in enumerate(pieces) if isinstance(piece, str)]
    first = next(at for at, text in texts if not _LEAD.fullmatch(text))
    last = next(at for at, text in reversed(texts) if not _TRAIL.fullmatch(text))
    low, high = first, last
    for opening, closing in partners(pieces).items():
        if first < opening < last or first < closing < last:
            low, high = min(low, opening), max(high, closing)
    before, words, after = pieces[:low], pieces[low : high + 1], pieces[high + 1 :]
    if isinstance(text := words[0], str) and (lead := _LEAD.match(text)):
        before.append(lead[0])
        words[0] = text[lead.end() :]
    if isinstance(text := words[-1], str) and (trail := _TRAIL.search(text)):
        after.insert(0, trail[0])
        words[-1] = text[: trail.start()]
    return before, joined(words), after


def _rewrite(utterance: _Utterance, translation: list[Piece], file: Original) -> Edit:
    def markup(code: Code) -> str:
        return file.text[code.start : code.end]

    def parts(pieces: list[Piece], is_words: bool) -> Iterator[tuple[str, bool]]:
        for piece in pieces:
            text = render([piece], _as_text if is_words else str, markup)
            yield text, is_words and isinstance(piece, str)

    start, end = utterance.lines[0][0], utterance.lines[-1][1]
    lines = wrap(
        [
            *parts(utterance.before, False),
            *parts(translation, True),
            *parts(utterance.after, False),
        ],
        len(utterance.lines),
    )
    text = file.newline(start).join(as_cue_text(line) for line in lines if line)
    return Edit(start, end, text or file.text[start:end])


def _as_text(text: str) -> str:
    """SubRip has no escapes, so what would act as a tag or end the cue has to go."""
    return regex.sub(r"[ \t]*[\r\n\v\f\x85\u2028\u2029]\s*", " ", _TAGS.sub("", text))
