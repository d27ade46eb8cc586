"""Wang et al.'s Tables 1 and 2, with three controls that the paper lacks.

    python benchmarks/advice.py DATA --work WORK [--corpus tvsub] [--minutes 50]

Give it cores of its own, since the clock decides how much the first networks learn. Each row is
saved when it is done, and a stopped run goes on from there.
"""

import argparse
import json
import shutil
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from measuring import CORPORA, save, show_progress
from models import figures_of, read, training_of
from tables import markdown

import jethro
from jethro.files import replacing
from jethro.hardware import thread_count
from jethro.neural.settings import Switches
from jethro.translation.evaluating import Evaluator, read_test_set
from jethro.translation.requests import Request
from jethro.translation.translator import Translator

PLAIN, ADVISED, LONGER = "rnnsearch", "rnnsearch+advice", "rnnsearch+more"
KEEPING = Switches(keep_unknown=True)
_MINUTES_AROUND_TRAINING = 0.5


class Row(NamedTuple):
    name: str
    # One of `Models`.
    model: str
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
        """It holds `phrase`, and the `rnnsearch` from which the variants go on."""
        if (self.work / "advised/manifest.json").exists():
            model = jethro.load(self.work / "advised")
            if ADVISED in model.systems:
                return model
        return self._train("advised", ADVISED, 2 * self.minutes)

    @cached_property
    def groundhog(self) -> jethro.Model:
        minutes = self._schedule_of(PLAIN)["seconds"] / 60 + _MINUTES_AROUND_TRAINING
        return self._train("groundhog", "groundhog", minutes)

    @cached_property
    def published(self) -> jethro.Model:
        """Without what Jethro adds to the paper."""
        return self._variant("published", ADVISED, read_evidence=False, replacement_attention=0)

    @cached_property
    def unfolded(self) -> jethro.Model:
        """Advised by models that have seen each training pair."""
        return self._variant("unfolded", ADVISED, folds=1)

    @cached_property
    def longer(self) -> jethro.Model:
        return self._variant("longer", LONGER)

    def _variant(self, folder: str, system: str, **advice: object) -> jethro.Model:
        """It has time to spare, and ends after as many updates as joint training made."""
        if not (self.work / folder).exists():
            shutil.copytree(self.advised.folder, self.work / "copy", dirs_exist_ok=True)
            (self.work / "copy").rename(self.work / folder)
        advice["updates"] = self._schedule_of(ADVISED)["updates"]
        return self._train(folder, system, 2 * self.minutes, advice=advice)

    def _schedule_of(self, system: str) -> dict:
        stage = self.advised.manifest.systems[system].stages["network"]
        return read(self.advised.store.open(stage) / "training.json")["schedule"]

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


ROWS = [
    # Table 1.
    Row("phrase", "advised", "phrase", KEEPING),
    Row("rnnsearch", "advised", PLAIN, KEEPING, "phrase"),
    Row("groundhog", "groundhog", "groundhog", KEEPING, "rnnsearch"),
    Row("paper's advice", "published", ADVISED, KEEPING, "rnnsearch"),
    Row("paper's advice, UNK replaced", "published", ADVISED, Switches(), "paper's advice"),
    # Table 2.
    Row("gate 0", "published", ADVISED, replace(KEEPING, gate=0.0), "paper's advice"),
    Row("gate 0.20", "published", ADVISED, replace(KEEPING, gate=0.2), "paper's advice"),
    Row(
        "pseudo advice",
        "published",
        ADVISED,
        replace(KEEPING, pseudo_advice=True),
        "paper's advice",
    ),
    # Jethro's own advice, and the controls.
    Row("advice", "advised", ADVISED, KEEPING, "rnnsearch"),
    Row("advice, UNK replaced", "advised", ADVISED, Switches(), "advice"),
    Row("rnnsearch, UNK copied", "advised", PLAIN, Switches(), "advice, UNK replaced"),
    Row("extra updates", "longer", LONGER, KEEPING, "advice"),
    Row("extra updates, UNK copied", "longer", LONGER, Switches(), "advice, UNK replaced"),
    Row("advice, no folds", "unfolded", ADVISED, KEEPING, "advice"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="where the models go")
    parser.add_argument("--corpus", action="append", choices=CORPORA)
    parser.add_argument("--minutes", type=float, default=50, help="for a network, on average")
    options = parser.parse_args()
    show_progress()
    for corpus in options.corpus or CORPORA:
        work = options.work / f"{corpus}-{options.minutes:g}"
        run(Models(options.data / corpus, work, options.minutes))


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
    print(markdown(rows))


def outcome(row: Row, models: Models, sources: list[str]) -> dict:
    """A row's translations, and how its network trained."""
    path = models.work / f"{row.name}.json"
    if not path.exists():
        model = getattr(models, row.model)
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
    names = [name for name in (row.against, row.name) if name]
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
        "last stage's updates": done[row.name]["training"].get("updates", ""),
    }


if __name__ == "__main__":
    main()
