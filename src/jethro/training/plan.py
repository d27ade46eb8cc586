"""The time plan: which networks a run has to train, and for how long."""

import json
import logging
import time
from dataclasses import dataclass, replace
from typing import Any

from jethro.files import replacing
from jethro.neural.schedule import Schedule
from jethro.training.job import Job
from jethro.training.manifest import digest
from jethro.training.store import read_json, stage_name
from jethro.training.systems import JOINT_NETWORK, System
from jethro.training.workspace import Workspace

log = logging.getLogger(__name__)

# In a network's stage: its plan and how its training went.
TRAINING = "training.json"
# The networks get this share of the minutes even if the statistical stages overran.
_MIN_SHARE = 0.1
# Kept back from each network, for its last check, tuning its search and scoring it on dev.
_RESERVE_SHARE, _MAX_RESERVE_SECONDS = 0.15, 30
# A feature also keeps back the time that its system took to tune, up to this share.
_MAX_TUNING_SHARE = 0.35


@dataclass(frozen=True)
class NetworkPlan:
    system: System
    stage: str
    # A hash of everything that decides the network, but for time.
    recipe: str
    # Its share of `--minutes`.
    minutes: float
    # What is really left for it, once the statistical stages have run.
    seconds: float = 0.0

    def record(self, schedule: Schedule | None) -> dict[str, Any]:
        return {"recipe": self.recipe, "minutes": self.minutes, "schedule": schedule}


def plan_networks(job: Job, workspace: Workspace) -> list[NetworkPlan]:
    """Call this when the statistical systems are published. A resumed run gets the same plan."""
    networks = [system for system in job.systems if system.effort]
    effort = sum(system.effort for system in networks)
    plans: dict[str, NetworkPlan] = {}
    for system in networks:
        recipe = _recipe(system, job, workspace, plans)
        minutes = job.minutes * (system.effort / effort)
        stage = _earlier_stage(system, recipe, minutes, workspace)
        stage = stage or stage_name(system.name, recipe, minutes, job.minutes)
        plans[system.name] = NetworkPlan(system, stage, recipe, minutes)

    record = workspace.scratch / f"plan-{digest([plan.stage for plan in plans.values()])}.json"
    if not record.exists():
        pending = [plan.system for plan in plans.values() if not workspace.store.holds(plan.stage)]
        with replacing(record) as file:
            json.dump(_share_time(job, pending, workspace), file)
    seconds = read_json(record)
    return [
        replace(plan, seconds=seconds.get(name, 60 * plan.minutes)) for name, plan in plans.items()
    ]


def _recipe(system: System, job: Job, workspace: Workspace, plans: dict[str, NetworkPlan]) -> str:
    config = job.config
    if not system.is_neural:
        rules = workspace.manifest.systems[system.kind].stages["rules"]
        is_joint = system.network_role == JOINT_NETWORK
        own = config.nnjm if is_joint else (config.context, config.instances, config.chart.max_span)
        return digest([rules, own, config.trainer, job.seed])
    inputs: list[object] = [job.corpus_stage, config.network, config.trainer, job.seed]
    if system.pretrained:
        inputs.append(plans[system.pretrained].stage)
    if system.advisor:
        inputs += [workspace.manifest.systems[system.advisor].stages, config.advice, job.stop_words]
    return digest(inputs)


def _earlier_stage(system: System, recipe: str, minutes: float, workspace: Workspace) -> str | None:
    """The folder's own network serves if it was made the same way, with at least as much time."""
    earlier = workspace.manifest.systems.get(system.name)
    if earlier is None or not workspace.store.holds(stage := earlier.stages[system.network_role]):
        return None
    training = read_json(workspace.store.open(stage) / TRAINING)
    return stage if training["recipe"] == recipe and training["minutes"] >= minutes else None


def _share_time(job: Job, systems: list[System], workspace: Workspace) -> dict[str, float]:
    total = 60 * job.minutes
    left = total - (time.monotonic() - job.started)
    if systems and left < _MIN_SHARE * total:
        log.warning("The statistical stages used up the time. Raise --minutes for better networks.")
        left = _MIN_SHARE * total
    effort = sum(system.effort for system in systems)
    return {
        each.name: _less_reserve(left * each.effort / effort, each, workspace) for each in systems
    }


def _less_reserve(share: float, system: System, workspace: Workspace) -> float:
    reserve = min(_RESERVE_SHARE * share, _MAX_RESERVE_SECONDS)
    if system.features:
        tuning = workspace.manifest.systems[system.kind].stages["tuning"]
        reserve += min(workspace.store.seconds(tuning), _MAX_TUNING_SHARE * share)
    return share - reserve
