"""Moses' usual training, with an installation that the user names, on one thread."""

import shutil
from typing import NamedTuple

from language_model import lmplz
from measuring import CORPORA, run, unpacked
from peers import Setup, eflomal

from jethro.corpus.lines import read_lines
from jethro.evaluation.scores import bleu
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
    source, data, root = CORPORA[corpus], setup.data / corpus, setup.work / f"{corpus}-moses"
    scripts, decoder = setup.moses / "scripts/training", setup.moses / "bin/moses"
    shutil.rmtree(root, ignore_errors=True)
    (root / "model").mkdir(parents=True)
    sides = [unpacked(setup.data, corpus, language, setup.work) for language in (source, "en")]

    links, aligning = eflomal(*sides, root)
    (root / "model/aligned.grow-diag-final-and").write_bytes(lines_of([spell_links(links)], ""))
    estimating = lmplz(setup.moses, sides[1], root / "lm.arpa")
    extracting = run(
        scripts / "train-model.perl",
        *("-root-dir", root, "-corpus", setup.work / corpus, "-f", source, "-e", "en"),
        *("-first-step", 4, "-cores", 1, "-alignment", "grow-diag-final-and"),
        *("-reordering", "msd-bidirectional-fe", "-score-options", "--GoodTuring"),
        *("-lm", f"0:4:{root / 'lm.arpa'}:8"),
    ).cpu_seconds
    tuning = run(
        scripts / "mert-moses.pl",
        *(data / f"dev.tok.{source}", data / "dev.tok.en", decoder, root / "model/moses.ini"),
        *("--mertdir", setup.moses / "bin", "--working-dir", root / "mert"),
        *("--maximum-iterations", _TUNING_ROUNDS, "--decoder-flags", _SEARCH),
    ).cpu_seconds

    test, output = data / f"test.tok.{source}", root / "test.out"
    run(scripts / "filter-model-given-input.pl", root / "test", root / "mert/moses.ini", test)
    run(decoder, "-f", root / "test/moses.ini", *_SEARCH.split(), stdin=test, stdout=output)
    references = [read_lines(data / "test.tok.en")]
    score = bleu(read_lines(output), references, language="en", tokenized=True)
    return Trained(score, extracting, aligning + estimating + extracting + tuning)
