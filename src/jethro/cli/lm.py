"""`jethro lm`."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option, Typer

from jethro.cli.options import Json, Threads
from jethro.cli.tables import print_table
from jethro.errors import InputError, SettingsError
from jethro.files import replacing_bytes
from jethro.hardware import thread_count
from jethro.smt.formats.arpa import LN_10, read_arpa, write_arpa
from jethro.smt.formats.escaping import escape_for_arpa
from jethro.smt.formats.reading import adding_to, read_sentences
from jethro.smt.lm.estimation import LanguageModelSettings, estimate
from jethro.smt.lm.model import MAX_ORDER
from jethro.text.vocabulary import UNK, Vocabulary
from jethro.workers import Workers

lm = Typer(no_args_is_help=True, help="Estimate and query n-gram language models, as ARPA files.")

TextFile = Annotated[Path, Argument(help="Tokenised text, a sentence a line.")]


@lm.command()
def train(
    file: TextFile,
    out: Annotated[Path, Option(metavar="FILE.arpa", help="It may end in .gz, or be -.")],
    order: Annotated[int, Option(min=1, max=MAX_ORDER)] = LanguageModelSettings.order,
    threads: Threads = None,
) -> None:
    """Estimate an interpolated modified Kneser-Ney model."""
    threads = thread_count(threads)
    if out.is_file() and file.exists() and out.samefile(file):
        raise SettingsError(f"{out} is the text itself. Name another file with --out.")
    with nullcontext(sys.stdout.buffer) if out == Path("-") else replacing_bytes(out) as stream:
        vocabulary = Vocabulary()
        text = read_sentences(file, adding_to(vocabulary))
        if not vocabulary.words:
            raise InputError(f"{file} holds no words.")
        model = estimate(text, LanguageModelSettings(order), Workers(threads))
        write_arpa(model, [escape_for_arpa(word) for word in vocabulary.words], stream)


@lm.command()
def score(
    arpa: Annotated[Path, Argument(metavar="FILE.arpa")],
    file: TextFile,
    lines: Annotated[
        bool, Option("--lines", help="Print each line's log10 probability instead.")
    ] = False,
    as_json: Json = False,
    threads: Threads = None,
) -> None:
    """Report the perplexity of a text. A sentence's end counts as a token."""
    vocabulary = Vocabulary()
    model = read_arpa(arpa, vocabulary, thread_count(threads))
    text = read_sentences(file, vocabulary.encode)
    logs = model.log_probabilities(text).astype(np.float64) / LN_10
    if lines:
        for total in np.add.reduceat(logs, text.offsets[:-1] + np.arange(len(text))).tolist():
            print(f"{total:.6f}")
        return
    if not len(text):
        raise InputError(f"{file} holds no line to score.")
    is_unknown = np.insert(text.ids == UNK, text.offsets[1:], False)
    report = {
        "perplexity": 10 ** -logs.mean(),
        "perplexity_without_unknown": 10 ** -logs[~is_unknown].mean(),
        "tokens": len(logs),
        "unknown": int(is_unknown.sum()),
    }
    if as_json:
        print(json.dumps(report))
    else:
        figures = [f"{v:.3f}" if isinstance(v, float) else str(v) for v in report.values()]
        print_table([name.replace("_", " ") for name in report], [figures])
