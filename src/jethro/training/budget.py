"""Sharing out the time that the statistical stages have left."""

import logging
import time
from dataclasses import dataclass

from jethro.arrays import Offsets
from jethro.training.job import Job
from jethro.training.systems import System
from jethro.training.workspace import Workspace

log = logging.getLogger(__name__)

# Networks that were asked for get this share of the minutes even if the other stages overran.
_MIN_SHARE = 0.1
# With less than this, a network learns nothing that `phrase` lacks.
_MIN_SECONDS = 10
# Kept back from each network, for its last check and for saving it.
_CLOSING_SHARE, _MAX_CLOSING_SECONDS = 0.05, 5
# A feature also keeps back the time that its system took to tune, up to this share.
_MAX_FEATURE_TUNING_SHARE = 0.35
# What one place in the beam costs for each word, in the units of the pace. It allows for a weak
# network, whose searches run long.
_SEARCH_WORK = 8e6
# Pooling takes as long as this many searches.
_POOLING_SEARCHES = 4
# Searches of the tuning pairs may take this share of the time. Fewer pairs are used if need be.
_TUNING_SHARE, _MIN_TUNING_PAIRS, MAX_TUNING_PAIRS = 0.15, 50, 2000
_BACK_TRANSLATION_SHARE = 0.04


@dataclass(frozen=True)
class Budget:
    # For each network: how long it trains, and how long the run goes on after that.
    seconds: dict[str, float]
    seconds_after: dict[str, float]
    # Of training, as `measure_pace` gives it, or 0 if no system needs it.
    pace: float
    tuning_pairs: int
    has_time: bool


def share_time(
    job: Job, pending: list[System], workspace: Workspace, tuning_lengths: Offsets, compared: int
) -> Budget:
    """`pending` are the systems whose networks have yet to be trained."""
    total = 60 * job.minutes
    deadline = job.started + total - _back_translation_seconds(job, pending, workspace)
    if (
        job.is_default
        and pending
        and deadline - time.monotonic() < _MIN_SECONDS * (len(pending) + 1)
    ):
        return Budget({}, {}, pace=0.0, tuning_pairs=0, has_time=False)

    poolings = _POOLING_SEARCHES * sum(bool(system.members) for system in job.systems)
    searches = sum(system.is_neural for system in pending) + poolings
    pace, tuned, search_seconds = 0.0, min(len(tuning_lengths), MAX_TUNING_PAIRS), 0.0
    if any(system.is_neural for system in pending):
        from jethro.neural.pace import measure_pace, measure_pace_of_ranks  # imports torch

        is_mixed = job.config.trainer.mixed_precision
        alone = measure_pace(job.device, job.threads, is_mixed)  # One rank does the searches.
        pace = measure_pace_of_ranks(job.device, is_mixed) or alone
        pair_work = float(tuning_lengths.mean() + 1) * job.config.beam.size * _SEARCH_WORK
        pair_seconds = pair_work / alone
        affordable = _TUNING_SHARE * (deadline - time.monotonic()) / (searches * pair_seconds)
        tuned = min(tuned, max(int(affordable), _MIN_TUNING_PAIRS))
        search_seconds = (compared + tuned) * pair_seconds

    left = deadline - time.monotonic() - searches * search_seconds
    has_time = not pending or left >= _MIN_SECONDS * len(pending)
    if pending and left < _MIN_SHARE * total:
        if not job.is_default:
            log.warning("The other stages use up the time. Raise --minutes for better networks.")
        left = _MIN_SHARE * total

    seconds, seconds_after, after = {}, {}, poolings * search_seconds
    effort = sum(system.effort for system in pending)
    for system in reversed(pending):
        share = left * system.effort / effort
        closing = _closing_seconds(share, system, workspace)
        seconds[system.name] = share - closing
        seconds_after[system.name] = after + closing + system.is_neural * search_seconds
        after = seconds_after[system.name] + seconds[system.name]
    return Budget(seconds, seconds_after, pace, tuned, has_time)


def _closing_seconds(share: float, system: System, workspace: Workspace) -> float:
    closing = min(_CLOSING_SHARE * share, _MAX_CLOSING_SECONDS)
    if system.features:
        tuning = workspace.store.seconds(workspace.manifest.systems[system.kind].stages["tuning"])
        closing += min(2 * tuning, _MAX_FEATURE_TUNING_SHARE * share)
    return closing


def _back_translation_seconds(job: Job, pending: list[System], workspace: Workspace) -> float:
    """A second phrase system is built, and then translates."""
    if not (job.back_translates and any(system.is_transformer for system in pending)):
        return 0.0
    stages = workspace.manifest.systems["phrase"].stages
    building = sum(workspace.store.seconds(stages[role]) for role in ("rules", "tuning"))
    return building + _BACK_TRANSLATION_SHARE * 60 * job.minutes
