"""What translating in 8 bits costs and saves, for the networks of some tokenised models.

python benchmarks/int8.py MODEL SYSTEM DEV [MODEL SYSTEM DEV]...
"""

import argparse
import sys
import time
from dataclasses import replace
from pathlib import Path

from measuring import save
from tables import markdown

import jethro
from jethro.evaluation.scores import bleu
from jethro.hardware import thread_count
from jethro.neural.int8 import has_int8
from jethro.translation.evaluating import read_test_set
from jethro.translation.requests import Request
from jethro.translation.translator import Translator

_WARM_UP_LINES = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", help="a model, a system and a dev set, for each")
    cases = parser.parse_args().cases
    if not has_int8():
        sys.exit("This processor has no AVX-512 VNNI, so Jethro translates in float32.")
    triples = zip(cases[::3], cases[1::3], cases[2::3], strict=True)
    rows = [compare(jethro.load(folder), system, Path(dev)) for folder, system, dev in triples]
    save("int8", {"rows": rows})
    print(markdown(rows))


def compare(model: jethro.Model, system: str, dev: Path) -> dict[str, object]:
    lines, references = read_test_set(dev, model.manifest)
    record, request = model.manifest.systems[system], Request(thread_count(None))

    def measure(*, int8: bool) -> tuple[float, float]:
        setting = replace(record, search=record.search | {"int8": int8})
        translator = Translator(model.store, setting, {}, "cpu")
        translator.translate(lines[:_WARM_UP_LINES], request)
        started = time.perf_counter()
        outputs = [each.text for each in translator.translate(lines, request)]
        seconds = time.perf_counter() - started
        return bleu(outputs, references, language=model.manifest.target, tokenized=True), seconds

    (exact, slow), (rounded, quick) = measure(int8=False), measure(int8=True)
    return {
        "network": f"{system}, {dev.parent.name}",
        "dev BLEU in float32": round(exact, 2),
        "in 8 bits": round(rounded, 2),
        "times as fast": round(slow / quick, 1),
    }


if __name__ == "__main__":
    main()
