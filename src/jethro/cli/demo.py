"""`jethro demo`: train on JupyterLab's Chinese interface text, and show what comes of it."""

import random
import shlex
import shutil
import sys
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from typer import Option

import jethro
from jethro.cli.options import Threads
from jethro.cli.tables import print_scores
from jethro.corpus.pairs import Pair
from jethro.errors import InputError
from jethro.files import replacing_bytes

_TEST_PAIRS = 200
_EXAMPLES = 5
_EXAMPLE_WORDS = range(5, 12)


def demo(
    out: Annotated[
        Path, Option(metavar="DIR", help="Where to put the corpus and the model.")
    ] = Path("jethro-demo"),
    minutes: Annotated[float, Option(help="Time for training.")] = 2,
    threads: Threads = None,
) -> None:
    """Train a small Chinese-English translator, and try it on sentences that it has not seen."""
    pairs = _interface_text()
    random.Random(1).shuffle(pairs)
    test, train = pairs[:_TEST_PAIRS], pairs[_TEST_PAIRS:]
    _write(train, out / "train")
    _write(test, out / "test")
    model = jethro.train(
        out / "train", source="zh", target="en", out=out / "model", minutes=minutes, threads=threads
    )

    examples = [pair for pair in test if len(pair.target.split()) in _EXAMPLE_WORDS][:_EXAMPLES]
    for pair in examples:
        print(f"\n{pair.source}\n  {'reference':18}{pair.target}")
        for system in model.systems:
            [result] = model.translate([pair.source], system=system, threads=threads)
            print(f"  {system:18}{result.text}")
    print(f"\nOn {len(test)} held-out pairs, after training on {len(train):,}:\n")
    print_scores(model.evaluate(out / "test", threads=threads))
    _suggest_commands(out)


def _interface_text() -> list[Pair]:
    """The translated messages of the language pack (BSD licence), one for each source text."""
    from jethro.corpus.formats.mo import mo_messages  # Other commands should not wait for it.

    catalogues = Path(str(files("jupyterlab_language_pack_zh_CN"))).rglob("*.mo")
    messages = {
        " ".join(message.translations[0].split()): " ".join(message.original.split())
        for catalogue in sorted(catalogues)
        for message in mo_messages(catalogue)[0]
        if message.plural is None
    }
    return [Pair(chinese, english) for chinese, english in messages.items() if chinese and english]


def _write(pairs: list[Pair], prefix: Path) -> None:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    sides = {".zh": [pair.source for pair in pairs], ".en": [pair.target for pair in pairs]}
    for suffix, lines in sides.items():
        path, text = prefix.with_suffix(suffix), "".join(f"{line}\n" for line in lines).encode()
        if path.exists() and path.read_bytes() != text:
            raise InputError(f"{path} is not the demo's file. Choose another folder with --out.")
        with replacing_bytes(path) as file:
            file.write(text)


def _suggest_commands(out: Path) -> None:
    # After `make demo`, the command is in a virtual environment that is not on the path.
    installed = (
        "jethro" if shutil.which("jethro") else shlex.quote(shutil.which(sys.argv[0]) or "jethro")
    )
    model, test = shlex.quote(str(out / "model")), shlex.quote(str(out / "test"))
    print(
        "\nNext:\n"
        f"  echo '打开一个新的终端' | {installed} translate {model}\n"
        f"  {installed} evaluate {model} {test}\n"
        f"  {installed} info {model}\n"
        f"  {installed} train YOUR.tmx --from zh --to en --out model"
    )
