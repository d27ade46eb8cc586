"""From a glossary's file to its pairs of terms."""

from pathlib import Path

from jethro.corpus.collecting import Collector
from jethro.corpus.formats.tbx import read_tbx
from jethro.corpus.lines import check_encoding, format_of
from jethro.corpus.pairs import Pair
from jethro.corpus.reading import TABLES, read_text
from jethro.errors import InputError


def read_termbase(path: Path, source: str, target: str, encoding: str = "utf-8") -> list[Pair]:
    """`encoding` is that of a table."""
    check_encoding(encoding)
    collector = Collector(path, source, target, holds_terms=True)
    suffix = format_of(path)
    if suffix == ".tbx":
        read_tbx(path, collector)
    elif suffix not in TABLES:
        raise InputError(f"{path}: a glossary is a CSV, TSV or TBX file. Save it as one of those.")
    else:
        read_text(TABLES[suffix], path, collector, encoding)
    return [*collector.finish()]
