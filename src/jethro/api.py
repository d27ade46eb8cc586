"""The library's entry points."""

import math
import time
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from jethro.corpus.lines import read_lines, stream_lines
from jethro.errors import SettingsError
from jethro.hardware import check_device, thread_count
from jethro.memory.glossary import Glossary
from jethro.smt.stateless import Candidates, Feature
from jethro.training.launching import on_first_rank
from jethro.training.manifest import SystemRecord
from jethro.training.own_features import by_name
from jethro.training.store import StageStore
from jethro.training.systems import DEFAULT_MINUTES, DEFAULT_SYSTEM, System, with_foundations
from jethro.translation.disambiguation import Disambiguation
from jethro.translation.explaining.results import Explanation
from jethro.translation.model import AnyPath, Model, corpus_paths
from jethro.translation.requests import Request
from jethro.translation.results import Translation
from jethro.translation.translator import Translator
from jethro.workers import DEFAULT_GIGABYTES, open_workers

__all__ = [
    "Candidates",
    "Disambiguation",
    "Explanation",
    "Feature",
    "Glossary",
    "Model",
    "Translation",
    "import_moses",
    "load",
    "train",
]

_MAX_SEED = 2**32 - 1


def load(folder: AnyPath, *, features: Sequence[Feature] = (), device: str = "cpu") -> Model:
    """Open a model folder. `features` are those of your own that its systems were trained with."""
    return Model(folder, features=features, device=device)


@on_first_rank(load)
def train(
    corpus: AnyPath | Sequence[AnyPath],
    *,
    source: str,
    target: str,
    out: AnyPath,
    systems: str | Sequence[str] = (),
    features: Sequence[Feature] = (),
    dev: AnyPath | None = None,
    mono: AnyPath | Sequence[AnyPath] = (),
    alignments: AnyPath | None = None,
    stop_words: AnyPath | None = None,
    encoding: str = "utf-8",
    tokenized: bool = False,
    replace: bool = False,
    minutes: float = DEFAULT_MINUTES,
    preset: str | None = None,
    config: AnyPath | Mapping[str, Any] | None = None,
    seed: int = 1,
    threads: int | None = None,
    memory: float = DEFAULT_GIGABYTES,
    device: str = "cpu",
    cluster: str | None = None,
) -> Model:
    """Train `systems` into the folder `out`, reusing the stages that it already has.

    The arguments are the options of `jethro train`. `config` may also be a dictionary of tables.
    A system such as "hiero+mine" uses the one of `features` that is named "mine".
    """
    started = time.monotonic()
    # Translating needs none of these, and should not wait for them to load.
    from jethro.corpus.reading import read_corpus, stream_corpus
    from jethro.corpus.spool import Spool, SpooledPairs
    from jethro.training.config import load_config
    from jethro.training.given_links import read_given_links
    from jethro.training.job import Job
    from jethro.training.run import run
    from jethro.training.workspace import check_destination

    _check_languages(source, target)
    _check_options(minutes, seed)
    if alignments is not None and not tokenized:
        raise SettingsError(
            "Alignments count the words of tokenised text, so they need --tokenized."
        )
    check_device(device)
    check_destination(Path(out))
    own = by_name(features)
    wanted = _systems([systems] if isinstance(systems, str) else systems, own)
    settings = load_config(preset, Path(config) if isinstance(config, str | PathLike) else config)
    # All of the options are checked before the corpus is read.
    with open_workers(threads, memory, cluster) as workers:
        streams = (stream_corpus(path, source, target, encoding) for path in corpus_paths(corpus))
        pairs = SpooledPairs(chain.from_iterable(streams))
        job = Job(
            pairs=pairs,
            links=None if alignments is None else read_given_links(Path(alignments), pairs),
            dev_pairs=None if dev is None else read_corpus(Path(dev), source, target, encoding),
            mono=Spool(
                line for path in corpus_paths(mono) for line in stream_lines(path, encoding)
            ),
            stop_words=None
            if stop_words is None
            else " ".join(read_lines(Path(stop_words), encoding)).split(),
            source=source,
            target=target,
            tokenized=tokenized,
            systems=wanted,
            is_default=not systems,
            features=own,
            config=settings,
            replace=replace,
            minutes=float(minutes),
            started=started,
            seed=seed,
            workers=workers,
            device=device,
        )

        def translate(store: StageStore, system: SystemRecord, lines: Sequence[str]) -> list[str]:
            results = Translator(store, system, own, device).translate(lines, Request(job.threads))
            return [result.text for result in results]

        run(job, Path(out), translate)
    model = load(out, features=features, device=device)
    model.realign_taught(threads)
    return model


def import_moses(
    ini: AnyPath,
    *,
    source: str,
    target: str,
    out: AnyPath,
    replace: bool = False,
    threads: int | None = None,
) -> Model:
    """Make the model folder `out` from a `moses.ini` and its text tables."""
    from jethro.training.importing import import_system

    _check_languages(source, target)
    threads = thread_count(threads)
    import_system(
        Path(ini), Path(out), source=source, target=target, replace=replace, threads=threads
    )
    return load(out)


def _systems(names: Sequence[str], own_features: Collection[str]) -> list[System]:
    systems = with_foundations(names or [DEFAULT_SYSTEM], own_features)
    for name in own_features:
        if not any(name in system.features for system in systems):
            raise SettingsError(
                f"No system uses the feature {name!r}. Name one, as 'hiero+{name}'."
            )
    return systems


def _check_languages(source: str, target: str) -> None:
    if not source or not target or source.casefold() == target.casefold():
        raise SettingsError(f"Name two different languages, not {source!r} and {target!r}.")


def _check_options(minutes: float, seed: int) -> None:
    if not 0 < minutes < math.inf:
        raise SettingsError(f"minutes must be a number above 0, not {minutes}.")
    if not 0 <= seed <= _MAX_SEED:
        raise SettingsError(f"seed must be from 0 to {_MAX_SEED}, not {seed}.")
