"""What the benchmarks read of a trained model."""

import json
from pathlib import Path

import jethro
from jethro.evaluation.scores import Score


def training_of(model: jethro.Model, system: str) -> dict[str, object]:
    """How a system's own network trained. Empty if it has none."""
    record = model.manifest.systems[system]
    stage = record.stages.get(record.features[0] if record.features else "network")
    if stage is None:
        return {}
    schedule = read(model.store.open(stage) / "training.json")["schedule"]
    return {
        "training minutes": round(schedule["elapsed"] / 60, 1),
        "updates": schedule["updates"],
        "millions of units read": round(schedule["words"] / 1e6, 1),
    }


def figures_of(score: Score) -> dict[str, object]:
    p_value = "" if score.p_value is None else round(score.p_value, 3)
    return {"BLEU": round(score.bleu, 2), "chrF": round(score.chrf, 2), "p": p_value}


def read(path: Path) -> dict:
    return json.loads(path.read_bytes())
