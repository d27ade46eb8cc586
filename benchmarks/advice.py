"""Wang et al.'s Tables 1 and 2, with three controls that the paper lacks.

    python benchmarks/advice.py DATA --work WORK [--corpus tvsub] [--minutes 50]

Run it on a quiet machine, since the clock decides how much the networks learn. Each row is saved
when it is done, and a stopped run goes on from there.
"""

import argparse
import json
import logging
import math
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from measuring import CORPORA, save
from models import figures_of, read, training_of
from tables import markdown, update_docs

import jethro
from jethro.files import replacing
from jethro.hardware import thread_count
from jethro.neural.settings import Switches, TrainerSettings
from jethro.translation.engines import Request
from jethro.translation.evaluating import Evaluator, read_test_set
from jethro.translation.translator import Translator

ADVISED = "rnnsearch+advice"
KEEPING = Switches(keep_unknown=True)


class Row(NamedTuple):
    name: str
    model: Callable[["Models"], jethro.Model]
    system: str
    switches: Switches
    # The row that its p-value compares with.
    against: str | None = None


@dataclass
class Models:
    """Each is trained when a row first needs it."""

    corpus: Path
    work: Path
    minutes: float

    @cached_property
    def advised(self) -> jethro.Model:
        """It holds `phrase`, and the `rnnsearch` that was its pre-training."""
        return self._train("advised", ADVISED, 2 * self.minutes)

    @cached_property
    def groundhog(self) -> jethro.Model:
        return self._train("groundhog", "groundhog", self._minutes_of("rnnsearch"))

    @cached_property
    def longer(self) -> jethro.Model:
        """As many updates as pre-training and joint training had together, and no early end."""
        schedules = [self._schedule_of(system) for system in ("rnnsearch", ADVISED)]
        updates_an_epoch = schedules[0]["max_updates"] / TrainerSettings.max_epochs
        epochs = math.ceil(sum(each["updates"] for each in schedules) / updates_an_epoch)
        trainer = {"max_epochs": epochs, "patience": 1000}
        return self._train("longer", "rnnsearch", 4 * self.minutes, trainer=trainer)

    @cached_property
    def unfolded(self) -> jethro.Model:
        """From the same pre-training, advised by models that have seen each training pair."""
        if not (self.work / "unfolded").exists():
            shutil.copytree(self.advised.folder, self.work / "copy", dirs_exist_ok=True)
            (self.work / "copy").rename(self.work / "unfolded")
        minutes = self._minutes_of(ADVISED)
        return self._train("unfolded", ADVISED, minutes, advice={"folds": 1})

    def _schedule_of(self, system: str) -> dict:
        stage = self.advised.manifest.systems[system].stages["network"]
        return read(self.advised.store.open(stage) / "training.json")["schedule"]

    def _minutes_of(self, system: str) -> float:
        """What a run of that network alone needs, to give it the same time."""
        return self._schedule_of(system)["seconds"] / 60 + 0.5

    def _train(self, folder: str, system: str, minutes: float, **tables: dict) -> jethro.Model:
        return jethro.train(
            self.corpus / "train.tok",
            dev=self.corpus / "dev.tok",
            source=CORPORA[self.corpus.name],
            target="en",
            out=self.work / folder,
            systems=system,
            tokenized=True,
            minutes=minutes,
            config={"beam": {"size": 10}} | tables,
        )


def _advised(models: Models) -> jethro.Model:
    return models.advised


ROWS = [
    Row("phrase", _advised, "phrase", KEEPING),
    Row("groundhog", lambda models: models.groundhog, "groundhog", KEEPING, "rnnsearch"),
    Row("rnnsearch", _advised, "rnnsearch", KEEPING, "phrase"),
    Row("advice", _advised, ADVISED, KEEPING, "rnnsearch"),
    Row("advice, UNK replaced", _advised, ADVISED, Switches(), "advice"),
    Row("gate 0", _advised, ADVISED, Switches(keep_unknown=True, gate=0.0), "advice"),
    Row("gate 0.20", _advised, ADVISED, Switches(keep_unknown=True, gate=0.2), "advice"),
    Row("pseudo advice", _advised, ADVISED, Switches(True, pseudo_advice=True), "advice"),
    Row("rnnsearch, UNK copied", _advised, "rnnsearch", Switches(), "advice, UNK replaced"),
    Row("rnnsearch, extra updates", lambda models: models.longer, "rnnsearch", KEEPING, "advice"),
    Row("advice, no folds", lambda models: models.unfolded, ADVISED, KEEPING, "advice"),
    Row(
        "rnnsearch, extra updates, UNK copied",
        lambda models: models.longer,
        "rnnsearch",
        Switches(),
        "advice, UNK replaced",
    ),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="where the models go")
    parser.add_argument("--corpus", action="append", choices=CORPORA)
    parser.add_argument("--minutes", type=float, default=50, help="for a network, on average")
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("jethro").setLevel(logging.INFO)
    for corpus in options.corpus or CORPORA:
        run(Models(options.data / corpus, options.work / corpus, options.minutes))


def run(models: Models) -> None:
    main_model = models.advised
    sources, references = read_test_set(models.corpus / "test.tok", main_model.manifest)
    evaluator = Evaluator(main_model.store, main_model.manifest)
    done: dict[str, dict] = {}
    for row in ROWS:
        done[row.name] = outcome(row, models, sources)
        rows = [scored(each, done, evaluator, sources, references) for each in ROWS[: len(done)]]
        figures = {"rows": rows, "minutes a network": models.minutes}
        save(f"advice-paper-{models.corpus.name}", figures)
        update_docs()
    print(markdown(rows))


def outcome(row: Row, models: Models, sources: list[str]) -> dict:
    """A row's translations, and how its network trained."""
    path = models.work / f"{row.name}.json"
    if not path.exists():
        model = row.model(models)
        translator = Translator(model.store, model.manifest.systems[row.system], {}, "cpu")
        results = translator.translate(sources, Request(thread_count(None), switches=row.switches))
        found = {
            "lines": [each.text for each in results],
            "training": training_of(model, row.system),
        }
        with replacing(path) as file:
            json.dump(found, file)
    return read(path)


def scored(
    row: Row, done: dict[str, dict], evaluator: Evaluator, sources: list[str], references: list
) -> dict[str, object]:
    names = [name for name in (row.against, row.name) if name in done]
    outputs = {name: done[name]["lines"] for name in names}
    score = evaluator.score(outputs, sources, references).systems[row.name]
    adequacy = score.adequacy
    return {
        "system": row.name,
        **figures_of(score),
        "against": row.against or "",
        "dropped": round(adequacy.dropped, 1),
        "repeats": round(adequacy.repeats, 1),
        **{
            f"seen {band}": round(adequacy.rare_words[band].recall, 1)
            for band in ("1", "2-4", "5-19")
        },
        "updates": done[row.name]["training"].get("updates", ""),
    }


if __name__ == "__main__":
    main()
