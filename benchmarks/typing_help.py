"""How well a word's confidence tells right from wrong, and how well a prefix is completed.

python benchmarks/typing_help.py MODEL DEV --name pydocs [--system phrase ...]
"""

import argparse
import random
import statistics
import time
from collections import Counter
from pathlib import Path

import numpy as np
from measuring import save
from tables import markdown

import jethro
from jethro.corpus.pairs import Pair
from jethro.corpus.reading import read_corpus

_DOUBTFUL = 0.4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="trained with --tokenized")
    parser.add_argument("dev", type=Path)
    parser.add_argument("--system", action="append")
    parser.add_argument("--prefixes", type=int, default=200)
    parser.add_argument("--name", help="under which to save the figures")
    options = parser.parse_args()
    model = jethro.load(options.model)
    # No tuning saw this third.
    pairs = read_corpus(options.dev, model.manifest.source, model.manifest.target)[::3]
    rows = []
    for system in options.system or model.systems:
        found = model.translate([pair.source for pair in pairs], system=system, confidence=True)
        typing = completion(model, system, pairs[: options.prefixes], found)
        rows.append({"system": system} | confidence(pairs, found) | typing)
    if options.name:
        save(f"typing-{options.name}", {"rows": rows})
    print(markdown(rows))


def confidence(pairs: list[Pair], found: list[jethro.Translation]) -> dict[str, object]:
    """A word is right if the reference has it, as often."""
    scored = []
    for pair, result in zip(pairs, found, strict=True):
        left = Counter(pair.target.split())
        for word in result.words:
            left[word.text] -= 1
            scored.append((word.confidence, left[word.text] >= 0))
    values, is_right = (np.array(each) for each in zip(*scored, strict=True))
    wrong = np.sort(values[~is_right])
    below = wrong.searchsorted(values[is_right]) + wrong.searchsorted(values[is_right], "right")
    return {
        "words that are right": f"{is_right.mean():.0%}",
        "area under the ROC curve": round(float(below.mean() / (2 * len(wrong))), 2),
        f"words under {_DOUBTFUL}": f"{(values < _DOUBTFUL).mean():.0%}",
        "right, of those": f"{is_right[values < _DOUBTFUL].mean():.0%}",
        "right, of those over 0.8": f"{is_right[values > 0.8].mean():.0%}",
    }


def completion(
    model: jethro.Model, system: str, pairs: list[Pair], found: list[jethro.Translation]
) -> dict[str, object]:
    """The reference is typed up to a random word, and then that word's first letter too."""
    rng, right, seconds = random.Random(0), Counter[str](), []
    for pair, result in zip(pairs, found, strict=False):
        words = pair.target.split()
        at = rng.randrange(len(words))
        typed = "".join(f"{word} " for word in words[:at])
        right["unprompted"] += result.text.split()[at : at + 1] == [words[at]]
        for name, prefix in ("word", typed), ("letter", typed + words[at][0]):
            started = time.perf_counter()
            [text] = model.complete(pair.source, prefix, system=system)
            seconds.append(time.perf_counter() - started)
            right[name] += text.split()[at : at + 1] == [words[at]]
    return {
        "next word right, in the plain translation": f"{right['unprompted'] / len(pairs):.0%}",
        "in the completion": f"{right['word'] / len(pairs):.0%}",
        "given its first letter": f"{right['letter'] / len(pairs):.0%}",
        "ms a completion, median": round(1000 * statistics.median(seconds)),
    }


if __name__ == "__main__":
    main()
