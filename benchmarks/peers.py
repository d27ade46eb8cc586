"""The peers that are installed, and published figures for those that are not."""

import subprocess
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from measuring import CORPORA, JETHRO, SCRIPTS, run

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.smt.alignment.cells import UNLINKED, Choices
from jethro.smt.alignment.links import Links
from jethro.smt.alignment.symmetrization import symmetrize
from jethro.smt.formats.links import read_links
from jethro.smt.formats.reading import read_sentences
from jethro.text.vocabulary import Vocabulary

# Measured once, on one thread of a 2.8 GHz Ice Lake Xeon. Times are CPU seconds.
STATED = {
    "eflomal AER": {"es": 19.3, "ru": 21.4, "hu": 35.0},
    "fast_align seconds": {"multi30k": 12, "tvsub": 31, "pydocs": 24},
    "lmplz seconds": {"multi30k": 1.6, "tvsub": 3.0, "pydocs": 1.5},
    "lmplz perplexity": {"multi30k": 35.757, "tvsub": 57.880, "pydocs": 43.212},
    "Moses2 seconds": {"phrase": 6.0, "hiero": 6.1},
    "Moses BLEU": {"multi30k": 40.84, "tvsub": 15.71, "pydocs": 62.77},
    "Moses pipeline seconds": {"multi30k": 517, "tvsub": 685, "pydocs": 626},
    "Moses extraction seconds": {"multi30k": 61, "tvsub": 216, "pydocs": 84},
    "Moses Hiero extraction seconds": {"multi30k": 99, "tvsub": 333, "pydocs": "not run"},
}

Row = dict[str, object]


@dataclass(frozen=True)
class Setup:
    data: Path
    work: Path
    moses: Path | None
    fast_align: Path | None
    moses_grammars: list[str]

    def commits(self) -> dict[str, str]:
        """Of the named programs that were built inside their Git checkouts."""
        folders = {"moses": self.moses, "fast_align": self.fast_align and self.fast_align.parent}
        found = {name: _commit(folder) for name, folder in folders.items() if folder}
        return {name: commit for name, commit in found.items() if commit}


def _commit(folder: Path) -> str:
    command = "git", "-C", folder, "rev-parse", "--short=8", "HEAD"
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def peer(name: str, case: str, measured: float | None) -> Row:
    """A peer's figure from this run, or else the stated one, which is labelled so."""
    return {f"{name} (stated)": STATED[name][case]} if measured is None else {name: measured}


def speed(name: str, case: str, theirs: float | None, ours: float) -> Row:
    """Only times from one run make a ratio."""
    row = {"seconds": round(ours, 2), **peer(name, case, theirs and round(theirs, 2))}
    return row if theirs is None else row | {"times as fast": round(theirs / ours, 1)}


def train_command(setup: Setup, corpus: str, folder: Path) -> list[object]:
    data = setup.data / corpus
    command = JETHRO, "train", data / "train.tok", "--dev", data / "dev.tok", "--out", folder
    return [*command, "--from", CORPORA[corpus], "--to", "en", "--tokenized"]


def has(package: str) -> bool:
    return find_spec(package) is not None


def eflomal(source: Path, target: Path, work: Path, *options: object) -> tuple[Links, float]:
    """Its links under grow-diag-final-and, and its CPU seconds."""
    forward, reverse = work / "eflomal.forward", work / "eflomal.reverse"
    files = "-s", source, "-t", target, "-f", forward, "-r", reverse
    usage = run(SCRIPTS / "eflomal-align", "--overwrite", *files, *options)
    corpus = ParallelCorpus(
        *(read_sentences(side, Vocabulary().encode) for side in (source, target))
    )
    of_source = _choices(read_links(reverse), corpus.source, side=0)
    of_target = _choices(read_links(forward), corpus.target, side=1)
    return symmetrize(corpus, of_source, of_target, "grow-diag-final-and"), usage.cpu_seconds


def _choices(links: Links, sentences: Sentences, side: int) -> Choices:
    choices = np.full(len(sentences.ids), UNLINKED, dtype=np.int16)
    starts = np.repeat(sentences.offsets[:-1], np.diff(links.offsets))
    choices[starts + links.pairs[:, side]] = links.pairs[:, 1 - side]
    return choices
