"""From a glossary's file to its pairs of terms."""

from pathlib import Path

from jethro.corpus.collecting import Collector
from jethro.corpus.formats.csv import read_csv
from jethro.corpus.formats.tbx import read_tbx
from jethro.corpus.formats.tsv import read_tsv
from jethro.corpus.lines import EncodingError, check_encoding, uncompressed
from jethro.corpus.pairs import Pair
from jethro.errors import InputError

_TABLES = {".csv": read_csv, ".tsv": read_tsv, ".tab": read_tsv, ".txt": read_tsv}


def read_termbase(path: Path, source: str, target: str, encoding: str = "utf-8") -> list[Pair]:
    """`encoding` is that of a table."""
    check_encoding(encoding)
    collector = Collector(path, source, target, holds_terms=True)
    suffix = uncompressed(path).suffix.lower()
    if suffix == ".tbx":
        read_tbx(path, collector)
    elif suffix not in _TABLES:
        raise InputError(f"{path}: a glossary is a CSV, TSV or TBX file. Save it as one of those.")
    else:
        try:
            _TABLES[suffix](path, collector, encoding)
        except EncodingError as error:
            raise EncodingError(f"{error} Or name its encoding with --encoding.") from None
    return [*collector.finish()]
