"""From the path that a user gives to sentence pairs, whatever the format."""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path

from jethro.corpus.collecting import Collector, MissingLanguageError
from jethro.corpus.formats.csv import read_csv
from jethro.corpus.formats.mo import read_mo
from jethro.corpus.formats.plain import language_of, prefix_of, read_plain
from jethro.corpus.formats.po import read_po
from jethro.corpus.formats.tmx import read_tmx
from jethro.corpus.formats.tsv import read_tsv
from jethro.corpus.formats.xliff import read_xliff
from jethro.corpus.lines import EncodingError, check_encoding, uncompressed
from jethro.corpus.pairs import Pair
from jethro.errors import InputError
from jethro.text.languages import best_matches

logger = logging.getLogger(__name__)

# These declare their own encoding.
_DOCUMENTS: dict[str, Callable[[Path, Collector], None]] = {
    ".tmx": read_tmx,
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"), read_xliff),
    ".po": read_po,
    **dict.fromkeys((".mo", ".gmo"), read_mo),
}
_TABLES = {".tsv": read_tsv, ".tab": read_tsv, ".csv": read_csv, ".txt": read_tsv}
# In a folder, this is more often a licence or a note than a table.
_ONLY_WHEN_NAMED = ".txt"
_REMEDIES = {
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "Save the sheet as CSV"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z", ".mqxlz", ".sdlppx"), "Unpack it first"),
    ".sdltm": "Export it as TMX",
}
_FORMATS = "TMX, XLIFF, PO, MO, TSV or CSV"


def read_corpus(path: Path, source: str, target: str, encoding: str = "utf-8") -> list[Pair]:
    return [*stream_corpus(path, source, target, encoding)]


def stream_corpus(path: Path, source: str, target: str, encoding: str = "utf-8") -> Iterator[Pair]:
    """The pairs of a file, of a folder, or of the two files that start with a prefix.

    `encoding` is that of plain text and tables. The other formats declare their own.
    """
    check_encoding(encoding)
    collector = Collector(path, source, target)
    try:
        if path.is_dir():
            _read_folder(path, collector, encoding)
        else:
            _read_one(path, collector, encoding)
    except OSError as error:
        raise InputError(
            f"{error.filename or path}: {error.strerror}. Name a corpus that can be read."
        ) from None
    return collector.finish()


def _read_one(path: Path, into: Collector, encoding: str) -> None:
    suffix = _format_of(path)
    if not path.is_file() and (suffix not in _DOCUMENTS | _TABLES or _is_prefix(path, into)):
        _read_text(read_plain, path, into, encoding)
    elif suffix in _DOCUMENTS:
        _DOCUMENTS[suffix](path, into)
    elif suffix in _TABLES:
        _read_text(_TABLES[suffix], path, into, encoding)
    elif _is_side(path, into):
        raise InputError(f"{path} is one side of a corpus. Give its prefix: {prefix_of(path)}")
    elif suffix in _REMEDIES:
        raise InputError(f"{path}: {suffix} files are not read. {_REMEDIES[suffix]}.")
    else:
        raise InputError(
            f"{path}: unknown format. A corpus is a file with the extension of {_FORMATS}, "
            f"or two files, NAME.{into.source} and NAME.{into.target}."
        )


def _read_text(
    read: Callable[[Path, Collector, str], None], path: Path, into: Collector, encoding: str
) -> None:
    try:
        read(path, into, encoding)
    except EncodingError as error:
        raise EncodingError(f"{error} Or name its encoding with --encoding.") from None


def _read_folder(folder: Path, into: Collector, encoding: str) -> None:
    corpora = _corpora_in(folder, into)
    if not corpora:
        raise InputError(
            f"{folder} holds no corpus. It needs {_FORMATS} files, or pairs of files named "
            f"NAME.{into.source} and NAME.{into.target}. A .txt table must be named itself."
        )
    logger.info("Reading %s from %s", _some([into.name_of(path) for path in corpora]), folder)
    refusals = []
    for path in corpora:
        try:
            _read_one(path, into, encoding)
        except MissingLanguageError as error:
            refusals.append(error)
            into.skip("being a file that lacks one of the languages", into.name_of(path))
    if len(refusals) == len(corpora):
        raise refusals[0]


def _corpora_in(folder: Path, into: Collector) -> list[Path]:
    files = list(_files_under(folder, set()))
    catalogues = {prefix_of(file) for file in files if _format_of(file) == ".po"}
    corpora: dict[Path, None] = {}
    for file in files:
        suffix = _format_of(file)
        if _DOCUMENTS.get(suffix) is read_mo and prefix_of(file) in catalogues:
            into.skip("being the compiled copy of a PO file", into.name_of(file))
        elif suffix in _DOCUMENTS | _TABLES and suffix != _ONLY_WHEN_NAMED:
            corpora[file] = None
        elif _is_side(file, into):
            corpora[prefix_of(file)] = None
        else:
            into.skip("being a file of another kind", into.name_of(file))
    return list(corpora)


def _files_under(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """In order of name, but for hidden ones. Links may lead to a folder twice, or in a circle."""
    visited.add(folder.resolve())
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith("."):
            continue
        if not entry.is_dir():
            yield entry
        elif entry.resolve() not in visited:
            yield from _files_under(entry, visited)


def _some(names: list[str], most: int = 10) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def _format_of(path: Path) -> str:
    return uncompressed(path).suffix.lower()


def _is_side(file: Path, into: Collector) -> bool:
    return any(best_matches(code, [language_of(file)]) for code in (into.source, into.target))


def _is_prefix(path: Path, into: Collector) -> bool:
    """A prefix may end like a file: `train.txt` for `train.txt.zh` and `train.txt.en`."""
    return any(prefix_of(file) == path and _is_side(file, into) for file in path.parent.glob("*"))
