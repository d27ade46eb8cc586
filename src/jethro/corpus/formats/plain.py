"""Two files with a sentence a line, named by a prefix and their languages: `train.zh`."""

import logging
from array import array
from collections.abc import Iterable, Iterator, MutableSequence, Sequence
from itertools import zip_longest
from pathlib import Path

from jethro.corpus.collecting import Collector, MissingLanguageError
from jethro.corpus.lines import stream_lines, uncompressed
from jethro.corpus.pairs import Pair
from jethro.corpus.slipping import Slip, find_slips
from jethro.errors import InputError
from jethro.text.languages import best_matches

logger = logging.getLogger(__name__)

_SLIPS_SHOWN = 5


def read_plain(prefix: Path, into: Collector, encoding: str) -> None:
    siblings = sorted(prefix.parent.iterdir()) if prefix.parent.is_dir() else []
    files = [file for file in siblings if prefix_of(file) == prefix and not file.is_dir()]
    source_file, target_file = (_side(prefix, files, code) for code in (into.source, into.target))
    if source_file == target_file:
        raise InputError(f"{source_file} would be both sides. Name two different languages.")
    name, surplus = into.name_of(source_file), False
    sides = into.sides_among((language_of(source_file), language_of(target_file)))
    sources, targets = array("f"), array("f")
    lines = zip_longest(
        _measured(stream_lines(source_file, encoding), sources),
        _measured(stream_lines(target_file, encoding), targets),
    )
    for number, (source, target) in enumerate(lines, start=1):
        if source is not None and target is not None:
            into.add(Pair(source, target, f"{name}:{number}"), sides)
        elif (source or target or "").strip():  # Blank lines at one end put nothing out of step.
            surplus = True
    slips = _describe(find_slips(sources, targets), source_file, target_file)
    if surplus:
        raise InputError(
            f"{source_file} has {len(sources):,} lines but {target_file} has {len(targets):,}. "
            "Each line must translate the same line of the other file: "
            f"look for lines that are missing, blank or broken in two.{slips}"
        )
    if slips:
        logger.warning(
            "%s and %s seem to slip out of step. Look for a line that is missing or broken in "
            "two, at each end of these stretches:%s",
            source_file,
            target_file,
            slips,
        )


def _measured(lines: Iterable[str], lengths: MutableSequence[float]) -> Iterator[str]:
    for line in lines:
        lengths.append(len(line))
        yield line


def prefix_of(file: Path) -> Path:
    return uncompressed(file).with_suffix("")


def language_of(file: Path) -> str:
    return uncompressed(file).suffix.removeprefix(".")


def _side(prefix: Path, files: Sequence[Path], language: str) -> Path:
    matches = [files[at] for at in best_matches(language, [language_of(file) for file in files])]
    if len(matches) > 1:
        raise InputError(
            f"{' and '.join(map(str, matches))} could each be the '{language}' side. "
            "Give the full language code, or keep only one of them."
        )
    if not matches:
        found = f" (found {', '.join(file.name for file in files)})" if files else ""
        raise MissingLanguageError(
            f"{prefix}.{language}: no such file{found}. A corpus is a file, a folder, "
            "or the prefix of two files that end in their language codes."
        )
    return matches[0]


def _describe(slips: Sequence[Slip], source_file: Path, target_file: Path) -> str:
    lines = [
        f"lines {first} to {last} of {source_file.name} seem to go with "
        f"lines {first + shift} to {last + shift} of {target_file.name}"
        for first, last, shift in slips[:_SLIPS_SHOWN]
    ]
    if len(slips) > _SLIPS_SHOWN:
        lines.append(f"and {len(slips) - _SLIPS_SHOWN:,} more stretches")
    return "".join(f"\n  {line}" for line in lines)
