"""Alignment error rate against eflomal, and CPU time against fast_align."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from measuring import CORPORA, JETHRO, run, unpacked
from peers import Row, Setup, eflomal, has, peer, speed

from jethro.corpus.lines import read_lines
from jethro.smt.alignment.links import Links
from jethro.smt.formats.links import read_links

_EFLOMAL_RUNS = 3  # It takes no seed.


def error_rates(setup: Setup) -> Iterator[Row]:
    for language in ("es", "ru", "hu"):
        prefix, found = setup.data / f"xl-wa/{language}-corpus", setup.work / "links"
        run(JETHRO, "align", prefix, "--from", "en", "--to", language, "--tokenized", stdout=found)
        ours, gold = read_links(found), read_links(setup.data / f"xl-wa/{language}-gold.txt")
        sides = Path(f"{prefix}.en"), Path(f"{prefix}.{language}")
        theirs = [
            eflomal(*sides, setup.work, "--source-prefix", 4, "--target-prefix", 4)[0]
            for _ in range(_EFLOMAL_RUNS if has("eflomal") else 0)
        ]
        # Our settings were chosen on the first half.
        every, held_out = range(len(gold)), range(len(gold) // 2, len(gold))
        row = {
            "language": language,
            "AER": error_rate([ours], gold, every),
            **peer("eflomal AER", language, error_rate(theirs, gold, every) if theirs else None),
            "AER, second half": error_rate([ours], gold, held_out),
        }
        if theirs:
            row["eflomal AER, second half"] = error_rate(theirs, gold, held_out)
        yield row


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


def error_rate(runs: list[Links], gold: Links, rows: range) -> float:
    """The mean of the runs, in percent. Every gold link is sure."""
    right, *found = (
        {(row, *link) for row in rows for link in each[row].tolist()} for each in (gold, *runs)
    )
    agreement = mean(2 * len(links & right) / (len(links) + len(right)) for links in found)
    return round(100 * (1 - agreement), 1)
