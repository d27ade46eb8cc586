"""Where the text of each cue stands in a SubRip file."""

import re

from jethro.corpus.formats.original import Original

_TIME = r"\d+:\d\d?:\d\d?(?:[,.:]\d+)?"
_TIMING = re.compile(rf"\s*-?{_TIME}\s*-->\s*-?{_TIME}(?:\s.*)?")
_BROKEN_TIMING = re.compile(r"\s*\d+:\d.*-->.*|\s*\d+:\d+:\d+[,.]\d+\s*-+\s*>.*")
_NUMBER = re.compile(r"[\s\ufeff]*\d+\s*")  # Joined files have a byte-order mark at each seam.
_LINE = re.compile(r"([^\r\n]*)(?:\r*\n|\r|\Z)")

Line = tuple[int, int]


def read_cues(file: Original) -> list[list[Line]]:
    """The start and end of each line of each cue's text."""
    lines = list(_LINE.finditer(file.text))
    cues: list[list[Line]] = []
    in_cue = False
    for line, following in zip(lines, [*(each[1] for each in lines[1:]), ""], strict=True):
        if _TIMING.fullmatch(line[1]):
            cues.append([])
            in_cue = True
        elif not line[1].strip().strip("\x1a"):  # DOS ended files with Ctrl-Z.
            in_cue = False
        elif _NUMBER.fullmatch(line[1]) and _TIMING.fullmatch(following):
            continue
        elif in_cue and not _BROKEN_TIMING.fullmatch(line[1]):
            cues[-1].append(line.span(1))
        else:
            numbered = _NUMBER.fullmatch(line[1]) and following.strip()
            raise file.error(
                line.end() if numbered else line.start(),
                "a cue's times should stand here, like 00:00:01,000 --> 00:00:02,500. "
                "Correct them, or remove the blank line if this is part of the cue before.",
            )
    return cues


def as_cue_text(line: str) -> str:
    """The line, changed so that no player takes it for a cue's times."""
    if _TIMING.fullmatch(line) or _BROKEN_TIMING.fullmatch(line):
        return re.sub(r"-+\s*>", "→", line)
    return line
