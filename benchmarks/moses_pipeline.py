"""Moses' usual training, with an installation that the user names, on one thread."""

import shutil
from pathlib import Path
from typing import NamedTuple

from language_model import lmplz
from measuring import CORPORA, run
from peers import Setup, eflomal

from jethro.corpus.lines import read_lines
from jethro.evaluation.scores import bleu
from jethro.smt.formats.escaping import escape_for_moses
from jethro.smt.formats.links import spell_links
from jethro.smt.formats.writing import lines_of

_SEARCH = "-search-algorithm 1 -cube-pruning-pop-limit 400 -s 400 -threads 1 -v 0"
_TUNING_ROUNDS = 4


class Trained(NamedTuple):
    bleu: float
    # In CPU seconds.
    extraction: float
    total: float


def train_moses(setup: Setup, corpus: str) -> Trained:
    assert setup.moses
    source, data = CORPORA[corpus], setup.data / corpus
    scripts, decoder = setup.moses / "scripts/training", setup.moses / "bin/moses"
    root, aligning = _aligned(setup, corpus)
    dev, test = (
        [_escaped(data / f"{part}.tok.{side}", root / f"{part}.{side}") for side in (source, "en")]
        for part in ("dev", "test")
    )

    estimating = lmplz(setup.moses, root / "train.en", root / "lm.arpa")
    options = "-reordering", "msd-bidirectional-fe", "-lm", f"0:4:{root / 'lm.arpa'}:8"
    extracting = _extract(setup.moses, root, source, *options)
    tuning = run(
        scripts / "mert-moses.pl",
        *(*dev, decoder, root / "model/moses.ini"),
        *("--mertdir", setup.moses / "bin", "--working-dir", root / "mert"),
        *("--maximum-iterations", _TUNING_ROUNDS, "--decoder-flags", _SEARCH),
    ).cpu_seconds

    filtered, output = root / "filtered", root / "test.out"
    run(scripts / "filter-model-given-input.pl", filtered, root / "mert/moses.ini", test[0])
    run(decoder, "-f", filtered / "moses.ini", *_SEARCH.split(), stdin=test[0], stdout=output)
    score = bleu(read_lines(output), [read_lines(test[1])], language="en", tokenized=True)
    return Trained(score, extracting, aligning + estimating + extracting + tuning)


def extract_grammar(setup: Setup, corpus: str) -> float:
    """The CPU seconds of extracting and scoring hierarchical rules."""
    assert setup.moses
    root, _ = _aligned(setup, corpus)
    options = "-hierarchical", "-glue-grammar", "-last-step", 6
    return _extract(setup.moses, root, CORPORA[corpus], *options)


def _aligned(setup: Setup, corpus: str) -> tuple[Path, float]:
    """A new folder with the training text and its links, and the CPU seconds that those took."""
    root = setup.work / f"{corpus}-moses"
    shutil.rmtree(root, ignore_errors=True)
    (root / "model").mkdir(parents=True)
    sides = [
        _escaped(setup.data / corpus / f"train.tok.{side}.xz", root / f"train.{side}")
        for side in (CORPORA[corpus], "en")
    ]
    links, seconds = eflomal(*sides, root)
    (root / "model/aligned.grow-diag-final-and").write_bytes(lines_of([spell_links(links)], ""))
    return root, seconds


def _extract(moses: Path, root: Path, source: str, *options: object) -> float:
    return run(
        moses / "scripts/training/train-model.perl",
        *("-root-dir", root, "-corpus", root / "train", "-f", source, "-e", "en"),
        *("-first-step", 4, "-cores", 1, "-alignment", "grow-diag-final-and"),
        *("-score-options", "--GoodTuring", *options),
    ).cpu_seconds


def _escaped(text: Path, copy: Path) -> Path:
    lines = (" ".join(map(escape_for_moses, line.split())) for line in read_lines(text))
    copy.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return copy
