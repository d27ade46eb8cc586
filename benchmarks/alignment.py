"""Alignment error rate against eflomal, and CPU time against fast_align."""

from collections.abc import Iterator
from pathlib import Path

from measuring import CORPORA, JETHRO, run, unpacked
from peers import Row, Setup, eflomal, has, peer, speed

from jethro.corpus.lines import read_lines
from jethro.smt.alignment.links import Links
from jethro.smt.formats.links import read_links


def error_rates(setup: Setup) -> Iterator[Row]:
    for language in ("es", "ru", "hu"):
        prefix, found = setup.data / f"xl-wa/{language}-corpus", setup.work / "links"
        run(JETHRO, "align", prefix, "--from", "en", "--to", language, "--tokenized", stdout=found)
        ours, gold = read_links(found), read_links(setup.data / f"xl-wa/{language}-gold.txt")
        theirs = None
        if has("eflomal"):
            sides = Path(f"{prefix}.en"), Path(f"{prefix}.{language}")
            links, _ = eflomal(*sides, setup.work, "--source-prefix", 4, "--target-prefix", 4)
            theirs = error_rate(links, gold, range(len(gold)))
        yield {
            "language": language,
            "AER": error_rate(ours, gold, range(len(gold))),
            "AER of the second half": error_rate(ours, gold, range(len(gold) // 2, len(gold))),
            **peer("eflomal AER", language, theirs),
        }


def times(setup: Setup) -> Iterator[Row]:
    for corpus, source in CORPORA.items():
        sides = [unpacked(setup.data, corpus, language, setup.work) for language in (source, "en")]
        options = "--from", source, "--to", "en", "--tokenized", "--threads", 1
        ours, theirs = run(JETHRO, "align", setup.work / corpus, *options).cpu_seconds, None
        if setup.fast_align:
            pairs, joined = zip(*map(read_lines, sides), strict=True), setup.work / "joined"
            joined.write_text("".join(f"{f} ||| {e}\n" for f, e in pairs), encoding="utf-8")
            command = "env", "OMP_NUM_THREADS=1", setup.fast_align, "-i", joined, "-d", "-o", "-v"
            theirs = run(*command).cpu_seconds + run(*command, "-r").cpu_seconds
        yield {"corpus": corpus, **speed("fast_align seconds", corpus, theirs, ours)}


def error_rate(found: Links, gold: Links, rows: range) -> float:
    """In percent. Every gold link is sure."""
    ours, right = (
        {(row, *link) for row in rows for link in each[row].tolist()} for each in (found, gold)
    )
    return round(100 * (1 - 2 * len(ours & right) / (len(ours) + len(right))), 1)
