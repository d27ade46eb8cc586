"""A small model of each released format, which every later version must open.

Run this to add the present format's. An archive that has been released is never made again.
"""

import json
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from toy_language import SYSTEMS, quick, toy_pairs, write_corpus

import jethro
from jethro.training.manifest import FORMAT_VERSION

FOLDER = Path(__file__).parent / "fixtures"
EXPECTED = "expected.json"

TAUGHT = [("La leono vidas la katon.", "The lion sees a cat."), ("Bonan tagon!", "Good day!")]
GLOSSARY = {"muso": "rodent"}
_CONFIG = quick(
    trainer={"max_epochs": 14},
    network={"embedding_size": 16, "hidden_size": 16},
    transformer={"merges": 80},
    context={"embedding_size": 8, "hidden_size": 8},
)
_LINES = [
    *(source for source, _ in toy_pairs(12, seed=1)),
    "La leono amas la hundo granda.",
    "La kato trovas 42.",
    "Bonan tagon!",
]
# A translation is expected only if it leads by this much, so that no rounding can change it.
_MARGIN = 0.05


def unpack(archive, folder):
    """Returns the model's folder, and what each of its systems should make of some lines."""
    with tarfile.open(archive) as tar:
        tar.extractall(folder, filter="data")
    return folder / "model", json.loads((folder / EXPECTED).read_bytes())


def _save_coarsely(weights):
    """The same format, but weights in steps of 1/32 compress to a seventh."""
    from safetensors.torch import save  # imports torch

    return save({name: (each * 32).round() / 32 for name, each in weights.items()})


def _train(folder):
    pairs = toy_pairs(400, names=0.05)
    pairs += [(f"La kato trovas {number}.", f"The cat finds {number}.") for number in range(30, 40)]
    corpus = write_corpus(folder / "train", pairs)
    (folder / "mono").write_text("The big zebra sees the cat.\n")
    options = {"systems": SYSTEMS, "config": _CONFIG, "mono": folder / "mono", "threads": 1}
    with patch("jethro.training.network_files.save", _save_coarsely):
        model = jethro.train(corpus, source="eo", target="en", out=folder / "model", **options)
    for pair in TAUGHT:
        model.learn(*pair)
    model.store_glossary(GLOSSARY)
    return model.folder


def _clear_translations(model, system):
    def is_clear(result):
        scores = [each.score for each in result.alternatives]
        return result.exact_match or len(scores) < 2 or scores[0] - scores[1] > _MARGIN

    results = zip(_LINES, model.translate(_LINES, system=system, nbest=2, threads=1), strict=True)
    return {line: result.text for line, result in results if is_clear(result)}


def _expected(folder):
    """What networks agree on with and without 8-bit products, which not every processor has."""
    rounded, exact, expected = jethro.load(folder), jethro.load(folder), {}
    for system in rounded.systems:
        first = _clear_translations(rounded, system)
        with patch("jethro.training.network_files.has_int8", return_value=False):
            second = _clear_translations(exact, system)
        expected[system] = {line: text for line, text in first.items() if second.get(line) == text}
    # A later search is free to make other mistakes.
    right = expected["phrase"].items()
    return {
        system: dict(each for each in right if each in found.items())
        for system, found in expected.items()
    }


def _anonymous(member):
    if Path(member.name).name.startswith("."):
        return None
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


if __name__ == "__main__":
    path = FOLDER / f"format-{FORMAT_VERSION}.tar.xz"
    if path.exists():
        sys.exit(f"{path} exists already.")
    with TemporaryDirectory() as temporary:
        work = Path(temporary)
        (work / EXPECTED).write_text(json.dumps(_expected(_train(work)), indent=1))
        with tarfile.open(path, "w:xz") as tar:
            for name in ("model", EXPECTED):
                tar.add(work / name, name, filter=_anonymous)
