"""What a model's stages record of how they were made."""

from typing import Any

from jethro.smt.lm.model import LanguageModel
from jethro.training.manifest import Manifest, SystemRecord
from jethro.training.plan import TRAINING
from jethro.training.smt_files import load_named_weights
from jethro.training.store import StageStore, read_json
from jethro.training.systems import FEATURE_NETWORKS, SYSTEMS

_NETWORK_FILES = ("shape", "transformer", "advice")


def settings_of(store: StageStore, system: SystemRecord) -> dict[str, dict[str, Any]]:
    """By the part of the system that they are of."""
    stages = {role: store.open(name) for role, name in system.stages.items()}
    found: dict[str, dict[str, Any]] = {"search": system.search}
    if "rules" in stages:
        found["language model"] = {"order": LanguageModel.load(stages["language_model"]).order}
    for role in stages.keys() & {"network", *FEATURE_NETWORKS}:
        for file in (stages[role] / f"{name}.json" for name in _NETWORK_FILES):
            if file.exists():
                values = read_json(file)
                found[role if file.stem != "advice" else file.stem] = (
                    values.pop("settings", {}) | values
                )
    if "tuning" in stages:
        found["weights"] = load_named_weights(stages["tuning"])
    return {part: found[part] for part in sorted(found) if found[part]}


def schedules(store: StageStore, manifest: Manifest) -> dict[str, dict[str, Any]]:
    """How each system's own network trained, if it has one that was checked on dev."""
    found = {
        name: read_json(store.open(system.stages[SYSTEMS[name].network_role]) / TRAINING)[
            "schedule"
        ]
        for name, system in manifest.systems.items()
        if name in SYSTEMS and SYSTEMS[name].effort
    }
    return {name: schedule for name, schedule in found.items() if schedule and schedule["checks"]}
