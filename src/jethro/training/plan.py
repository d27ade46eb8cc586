"""The time plan: which networks a run has to train, and for how long."""

import json
import math
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from jethro.arrays import Offsets
from jethro.errors import UNREADABLE
from jethro.files import replacing
from jethro.neural.schedule import Schedule
from jethro.training.budget import Budget, share_time
from jethro.training.job import Job
from jethro.training.manifest import digest
from jethro.training.store import read_checked, read_json, stage_name, with_checksum
from jethro.training.systems import JOINT_NETWORK, System
from jethro.training.workspace import Workspace

# In a network's stage: its plan and how its training went.
TRAINING = "training.json"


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
    # When it has to end if the rest is to fit, by `time.monotonic`.
    deadline: float = math.inf
    pace: float = 0.0

    def seconds_from_now(self) -> float:
        """It makes up for earlier stages that ran over, with up to half of its time."""
        return min(self.seconds, max(self.deadline - time.monotonic(), self.seconds / 2))

    def record(self, schedule: Schedule | None) -> dict[str, Any]:
        return {"recipe": self.recipe, "minutes": self.minutes, "schedule": schedule}


class Plan(NamedTuple):
    networks: list[NetworkPlan]
    # How many dev pairs there is time to tune the networks' searches on.
    tuning_pairs: int
    # Whether the networks fit the time, and have enough of it to learn something.
    has_time: bool


def make_plan(job: Job, workspace: Workspace, tuning_lengths: Offsets, compared: int) -> Plan:
    """Call this when the statistical systems are published. A resumed run gets the same plan.

    It allows for searching tuning pairs of these lengths, and `compared` more.
    """
    networks = [system for system in job.systems if system.effort]
    effort = sum(system.effort for system in networks)
    plans: dict[str, NetworkPlan] = {}
    for system in networks:
        recipe = _recipe(system, job, workspace, plans)
        minutes = job.minutes * (system.effort / effort)
        stage = _earlier_stage(system, recipe, minutes, workspace)
        stage = stage or stage_name(system.name, recipe, minutes, job.minutes)
        plans[system.name] = NetworkPlan(system, stage, recipe, minutes, seconds=60 * minutes)

    record = workspace.scratch / f"plan-{digest([plan.stage for plan in plans.values()])}.json"
    pending = [plan.system for plan in plans.values() if not workspace.store.holds(plan.stage)]
    if not (budget := _recorded_budget(record, pending)):
        budget = share_time(job, pending, workspace, tuning_lengths, compared)
        if budget.has_time or not job.is_default:  # Otherwise nothing starts, to be resumed.
            with replacing(record) as file:
                json.dump(with_checksum(asdict(budget)), file)
    for name, seconds in budget.seconds.items():
        deadline = job.started + 60 * job.minutes - budget.seconds_after[name]
        plans[name] = replace(plans[name], seconds=seconds, deadline=deadline, pace=budget.pace)
    return Plan(list(plans.values()), budget.tuning_pairs, budget.has_time)


def _recorded_budget(record: Path, pending: list[System]) -> Budget | None:
    """It has no time for a network that was whole then, and has been damaged since."""
    try:
        fields = read_checked(record)
    except (FileNotFoundError, *UNREADABLE):
        return None
    if fields and all(system.name in fields["seconds"] for system in pending):
        return Budget(**fields)
    return None


def _recipe(system: System, job: Job, workspace: Workspace, plans: dict[str, NetworkPlan]) -> str:
    config = job.config
    if not system.is_neural:
        rules = workspace.manifest.systems[system.kind].stages["rules"]
        is_joint = system.network_role == JOINT_NETWORK
        own = config.nnjm if is_joint else (config.context, *config.instance_inputs)
        return digest([job.corpus_stage, rules, own, config.trainer, job.seed])
    inputs: list[object] = [job.corpus_stage, config.trainer, job.seed]
    if system.pretrained:
        inputs += [plans[system.pretrained].stage, config.advice.updates]
        if system.kind == "advised":
            inputs += [workspace.manifest.systems["phrase"].stages, config.advice, job.stop_words]
    elif system.is_transformer:
        alignment = workspace.manifest.systems["phrase"].stages["alignment"]
        inputs += [config.transformer, alignment, job.back_translation_inputs]
    else:
        inputs.append(config.network)
    return digest(inputs)


def _earlier_stage(system: System, recipe: str, minutes: float, workspace: Workspace) -> str | None:
    """The folder's own network serves if it was made the same way, with at least as much time."""
    earlier = workspace.manifest.systems.get(system.name)
    if earlier is None or not workspace.store.holds(stage := earlier.stages[system.network_role]):
        return None
    training = read_json(workspace.store.open(stage) / TRAINING)
    return stage if training["recipe"] == recipe and training["minutes"] >= minutes else None
