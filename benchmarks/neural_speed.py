"""Training and translating speed, beside JoeyNMT at the same size, threads and beam.

    make peers
    python benchmarks/neural_speed.py DATA --work WORK

Our networks train on multi30k for a short while, so that they write sentences of a real length.
"""

import argparse
import shutil
import statistics
import time
from pathlib import Path

import joey
from measuring import save
from models import read
from tables import markdown, update_docs

import jethro
from jethro.corpus.encoded import ParallelCorpus
from jethro.corpus.prepared import PreparedCorpus
from jethro.corpus.reading import read_corpus
from jethro.neural.units import Pieces
from jethro.training.network_files import load_writer

WIDTH, LAYERS = 256, (3, 2)
BEAMS = {"rnnsearch": 10, "transformer": 5}
CONFIG = {
    "network": {"embedding_size": WIDTH, "hidden_size": WIDTH}
    | {"source_coverage": 1.0, "target_coverage": 1.0},
    "transformer": {"width": WIDTH, "encoder_layers": LAYERS[0], "decoder_layers": LAYERS[1]}
    | {"dropout": 0.1, "both_directions": False},
}
_REPEATS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="where the models go")
    parser.add_argument("--minutes", type=float, default=1.5, help="for each network")
    options = parser.parse_args()
    rows = []
    for name in BEAMS:
        rows.append(compare(name, options.data / "multi30k", options.work, options.minutes))
        save("neural-speed", {"rows": rows, "minutes a network": options.minutes})
        update_docs()
    print(markdown(rows))


def compare(system: str, data: Path, work: Path, minutes: float) -> dict[str, object]:
    advised, beam = f"{system}+advice", BEAMS[system]
    shutil.rmtree(work / system, ignore_errors=True)
    model = jethro.train(
        data / "train.tok",
        dev=data / "dev.tok",
        source="de",
        target="en",
        out=work / system,
        systems=advised,
        tokenized=True,
        minutes=2 * minutes,
        config=CONFIG | {"beam": {"size": beam, "length_exponent": 1.0}},
    )
    test = read_corpus(data / "test.tok", "de", "en")
    lines = [pair.source for pair in test]
    trains, trains_advised = (training_speed(model, name) for name in (system, advised))
    translates, translates_advised = translating_speeds(model, (system, advised), lines)

    record = model.manifest.systems[system]
    corpus = PreparedCorpus.load(model.store.open(record.stages["corpus"]))
    writer = load_writer(model.store, record, corpus, "cpu")
    train_units, test_units = (
        writer.units.pairs(*zip(*map(corpus.pair_words, pairs), strict=True)).units
        for pairs in (corpus.train_pairs(), test)
    )
    if isinstance(writer.units, Pieces):
        sizes, config = [len(writer.units.subwords.ends_word)] * 2, joey.transformer(WIDTH, *LAYERS)
    else:
        shape = writer.network.backbone.shape
        sizes, config = [shape.source_size, shape.target_size], joey.recurrent(WIDTH)
    peer = joey.Joey(config, *sizes)
    capped = ParallelCorpus(
        train_units.source.capped(sizes[0]), train_units.target.capped(sizes[1])
    )
    peer_trains = peer.train(capped, 60 * minutes)

    drafts = writer.drafts(corpus.sources([*map(corpus.tokens, lines)]))
    length = sum(len(best.words) for best, *_ in drafts) / len(drafts)
    # JoeyNMT has not yet learnt where a sentence ends. It is stopped where our best ends on
    # average, which is in its favour, since a real search goes on until its whole beam has ended.
    peer_translates = peer.translate(test_units.source.capped(sizes[0]), beam, round(length) + 1)
    weights = sum(each.numel() for each in writer.network.parameters())
    return {
        "system": system,
        "millions of weights, Jethro and JoeyNMT": [
            round(n / 1e6, 1) for n in (weights, peer.weights)
        ],
        "target units trained on a second": [round(trains), round(peer_trains)],
        "training, times JoeyNMT's speed": round(trains / peer_trains, 1),
        "beam": beam,
        "units written a sentence": round(length, 1),
        "sentences translated a second": [round(translates), round(peer_translates)],
        "translating, times JoeyNMT's speed": round(translates / peer_translates, 1),
        "advice adds to training": f"{trains / trains_advised - 1:z.0%}",
        "advice adds to translating": f"{translates / translates_advised - 1:z.0%}",
    }


def training_speed(model: jethro.Model, system: str) -> float:
    """Over the whole run, with its batching, dev checks and checkpoints."""
    stage = model.store.open(model.manifest.systems[system].stages["network"])
    schedule = read(stage / "training.json")["schedule"]
    return schedule["words"] / schedule["elapsed"]


def translating_speeds(
    model: jethro.Model, systems: tuple[str, ...], lines: list[str]
) -> list[float]:
    """From text to results: the median of some passes, taken in turns."""

    def speed(system: str) -> float:
        started = time.perf_counter()
        model.translate(lines, system=system)
        return len(lines) / (time.perf_counter() - started)

    passes = [[*map(speed, systems)] for _ in range(_REPEATS)]
    return [statistics.median(speeds) for speeds in zip(*passes, strict=True)]


if __name__ == "__main__":
    main()
