"""From the path that a user gives to sentence pairs, whatever the format."""

import logging
from collections.abc import Callable
from pathlib import Path

from jethro.corpus.formats.plain import language_of, prefix_of, read_plain
from jethro.corpus.formats.tsv import read_tsv
from jethro.corpus.lines import uncompressed
from jethro.corpus.pairs import Pair
from jethro.errors import InputError
from jethro.text.languages import best_matches

logger = logging.getLogger(__name__)

_READERS: dict[str, Callable[[Path, str, str], list[Pair]]] = {".tsv": read_tsv}
_UNSUPPORTED = frozenset({".tmx", ".xlf", ".xliff", ".sdlxliff", ".po", ".mo", ".csv", ".xlsx"})


def read_corpus(path: Path, source: str, target: str) -> list[Pair]:
    """The pairs of a file, of a folder, or of the two files that start with a prefix."""
    try:
        if path.is_dir():
            return _read_folder(path, source, target)
        return _read_one(path, source, target)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Name a corpus that can be read.") from None


def _read_one(path: Path, source: str, target: str) -> list[Pair]:
    suffix = _format_of(path)
    if suffix in _READERS:
        return _READERS[suffix](path, source, target)
    if not path.is_file():
        return read_plain(path, source, target)
    if _is_side(path, source, target):
        raise InputError(f"{path} is one side of a corpus. Give its prefix: {prefix_of(path)}")
    problem = (
        f"{suffix[1:].upper()} is not supported" if suffix in _UNSUPPORTED else "unknown format"
    )
    raise InputError(
        f"{path}: {problem}. Save the pairs with a tab between them in a .tsv file, "
        f"or as two files, NAME.{source} and NAME.{target}."
    )


def _read_folder(folder: Path, source: str, target: str) -> list[Pair]:
    corpora: dict[Path, None] = {}
    for entry in sorted(folder.glob("[!.]*")):
        if entry.is_file() and _format_of(entry) in _READERS:
            corpora[entry] = None
        elif entry.is_file() and _is_side(entry, source, target):
            corpora[prefix_of(entry)] = None
        elif _format_of(entry) in _UNSUPPORTED:
            logger.warning("Skipping %s: its format is not supported", entry)
        else:
            logger.info("Skipping %s: not a corpus of %s and %s", entry, source, target)
    if not corpora:
        raise InputError(
            f"{folder} holds no corpus in a supported format. "
            f"It needs .tsv files, or pairs of files named NAME.{source} and NAME.{target}."
        )
    logger.info("Reading %s from %s", ", ".join(corpus.name for corpus in corpora), folder)
    return [pair for corpus in corpora for pair in _read_one(corpus, source, target)]


def _format_of(path: Path) -> str:
    return uncompressed(path).suffix.lower()


def _is_side(file: Path, source: str, target: str) -> bool:
    return any(best_matches(language, [language_of(file)]) for language in (source, target))
