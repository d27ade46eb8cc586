"""One training run, from a job to a published model."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from jethro.corpus.pairs import Pair
from jethro.evaluation.scores import bleu
from jethro.training.data import Data
from jethro.training.job import Job
from jethro.training.manifest import SystemRecord
from jethro.training.plan import NetworkPlan, make_plan
from jethro.training.smt_stages import SmtStages
from jethro.training.store import StageStore
from jethro.training.systems import FEATURE_NETWORKS
from jethro.training.workspace import open_workspace

log = logging.getLogger(__name__)

# Systems are compared on the text that a user would get, which a later package makes.
Translate = Callable[[StageStore, SystemRecord, Sequence[str]], list[str]]

_BORROWED = ("instances", *FEATURE_NETWORKS)


def run(job: Job, folder: Path, translate: Translate) -> None:
    with open_workspace(folder, job.purpose) as workspace:
        data = Data.of(job, workspace)
        log.info("%s", data.corpus.report.summary())

        def publish(name: str, system: SystemRecord) -> None:
            sources = [pair.source for pair in data.comparison_pairs]
            score = _bleu(job, translate(workspace.store, system, sources), data.comparison_pairs)
            earlier = workspace.manifest.systems.get(name)
            change = f" (it was {earlier.dev_bleu:.2f})" if earlier and earlier.dev_bleu else ""
            workspace.publish(name, replace(system, dev_bleu=score, dev_pairs=len(sources)))
            log.info("%s is trained: dev BLEU %.2f%s", name, score, change)

        # The plain statistical systems come first, so that the folder is usable early.
        statistical = SmtStages(job, data, workspace)
        for system in job.systems:
            if not system.is_neural and not system.features:
                publish(system.name, statistical.train(system.kind))
        # Teaching needs an aligner, even in a model that has only networks.
        aligning = {}
        if all(system.is_neural for system in job.systems):
            aligning["alignment"] = statistical.alignment(job.config.alignment).name
        plan = make_plan(job, workspace, data.tuning.target.lengths, len(data.comparison_pairs))
        if job.is_default and not plan.has_time:
            log.warning("Too little time is left to train networks. Raise --minutes to have them.")
            return
        for network in plan.networks:
            record = _train_network(network, plan.tuning_pairs, statistical)
            publish(network.system.name, replace(record, stages=aligning | record.stages))
        for system in job.systems:
            if system.members:
                from jethro.training.combining import combine  # imports torch

                publish(system.name, combine(system, job, data, workspace, plan.tuning_pairs))
            if system.features and not system.effort:
                lenders = [workspace.manifest.systems[name].stages for name in system.foundations]
                borrowed = {
                    role: each[role] for each in lenders for role in _BORROWED if role in each
                }
                publish(system.name, statistical.add_features(system, borrowed))


def _train_network(plan: NetworkPlan, tuning_pairs: int, statistical: SmtStages) -> SystemRecord:
    # These import torch.
    from jethro.training.context_stages import ContextStages
    from jethro.training.network_stages import NetworkStages

    setting = statistical.job, statistical.data, statistical.workspace
    if plan.system.is_neural:
        return NetworkStages(*setting).train(plan, tuning_pairs)
    return statistical.add_features(plan.system, ContextStages(*setting, plan).train())


def _bleu(job: Job, outputs: list[str], pairs: list[Pair]) -> float:
    references = [[pair.target for pair in pairs]]
    return bleu(outputs, references, language=job.target, tokenized=job.tokenized)
