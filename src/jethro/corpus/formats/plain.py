"""Two files with a sentence a line, named by a prefix and their languages: `train.zh`."""

from collections.abc import Sequence
from pathlib import Path

from jethro.corpus.lines import read_lines, uncompressed
from jethro.corpus.pairs import Pair
from jethro.errors import InputError
from jethro.text.languages import best_matches


def read_plain(prefix: Path, source: str, target: str) -> list[Pair]:
    siblings = sorted(prefix.parent.iterdir()) if prefix.parent.is_dir() else []
    files = [file for file in siblings if prefix_of(file) == prefix and not file.is_dir()]
    source_file, target_file = (_side(prefix, files, language) for language in (source, target))
    if source_file == target_file:
        raise InputError(f"{source_file} would be both sides. Name two different languages.")
    sources, targets = read_lines(source_file), read_lines(target_file)
    shared = min(len(sources), len(targets))
    # Blank lines at the end of one file put nothing out of step.
    if any(line.strip() for line in sources[shared:] + targets[shared:]):
        raise InputError(
            f"{source_file} has {len(sources):,} lines but {target_file} has {len(targets):,}. "
            "Each line must translate the same line of the other file: "
            "look for lines that are missing, blank or broken in two."
        )
    return [
        Pair(*sides, f"{source_file.name}:{number}")
        for number, sides in enumerate(zip(sources, targets, strict=False), start=1)
    ]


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
        raise InputError(
            f"{prefix}.{language}: no such file{found}. A corpus is a .tsv file, a folder, "
            "or the prefix of two files that end in their language codes."
        )
    return matches[0]
