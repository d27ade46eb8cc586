"""Rerun comparisons with the statistical peers, and rewrite their tables in docs/results.md.

    python benchmarks/compare.py DATA alignment search --moses ~/mosesdecoder

eflomal and kenlm are run if they are installed (`make peers`), and Moses and
fast_align if you name them. Otherwise their columns hold stated figures, and say so.
"""

import argparse
import tempfile
from pathlib import Path

import alignment
import decoding
import extraction
import language_model
import pipeline
from measuring import CORPORA, save
from peers import Setup, has
from tables import markdown

COMPARISONS = {
    "alignment": alignment.error_rates,
    "alignment-time": alignment.times,
    "lm-estimation": language_model.estimation,
    "lm-queries": language_model.queries,
    "search": decoding.search,
    "pipeline": pipeline.training,
    "phrase-quality": pipeline.quality,
    "grammar": extraction.grammars,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=_absolute, help="the folder of the corpora")
    parser.add_argument("comparisons", nargs="+", choices=COMPARISONS)
    parser.add_argument("--moses", type=_absolute, help="a built mosesdecoder folder")
    parser.add_argument("--fast-align", type=_absolute, help="the fast_align program")
    parser.add_argument(
        "--moses-grammars",
        nargs="+",
        choices=CORPORA,
        default=list(CORPORA),
        help="the corpora on which `grammar` runs Moses, which is slow at it",
    )
    options = parser.parse_args()
    if options.moses and {"pipeline", "grammar"} & {*options.comparisons} and not has("eflomal"):
        parser.error("Moses' pipeline aligns with eflomal. Install it with `make peers`.")
    for name in options.comparisons:
        with tempfile.TemporaryDirectory() as work:
            setup = Setup(
                options.data, Path(work), options.moses, options.fast_align, options.moses_grammars
            )
            rows = list(COMPARISONS[name](setup))
        save(name, {"rows": rows, "commits": setup.commits()})
        print(f"{name}\n{markdown(rows)}\n", flush=True)


def _absolute(path: str) -> Path:
    return Path(path).absolute()


if __name__ == "__main__":
    main()
