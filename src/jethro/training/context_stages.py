"""The stages of the networks that are features of a statistical system."""

import logging
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch

from jethro.arrays import Flags
from jethro.context.accuracy import Choices, Scorer
from jethro.context.confidence import Confidence
from jethro.context.examples import InstanceExamples
from jethro.context.familiarity import familiar_rules
from jethro.context.instances import Instances
from jethro.context.network import ContextNetwork, ContextShape
from jethro.context.nnjm import JointNetwork, WordExamples, score_alone
from jethro.context.output import vocabulary_size
from jethro.corpus.encoded import ParallelCorpus
from jethro.neural.interface import B, Examples, Learner
from jethro.neural.schedule import Schedule
from jethro.neural.trainer import Trainer
from jethro.smt.alignment.aligner import Aligner
from jethro.smt.alignment.links import Links
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.table import RuleTable
from jethro.smt.stateless import Candidates
from jethro.training.aligning import plain_bitext
from jethro.training.data import Data
from jethro.training.job import Job
from jethro.training.network_files import save_context_network
from jethro.training.plan import TRAINING, NetworkPlan
from jethro.training.smt_files import ALIGNER, DEV, FAMILIAR, LEXICON, TABLE, TRAIN
from jethro.training.smt_stages import words_that_may_vanish
from jethro.training.store import stage_name, write_json
from jethro.training.systems import JOINT_NETWORK
from jethro.training.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ContextStages:
    job: Job
    data: Data
    workspace: Workspace
    plan: NetworkPlan

    def train(self) -> dict[str, str]:
        """The stages that the system adds to the one that it builds on."""
        role, started = self.plan.system.network_role, time.monotonic()
        torch.set_num_threads(self.job.threads)
        torch.manual_seed(self.job.seed)
        if role == JOINT_NETWORK:
            stages, build = {}, partial(self._build_joint, started)
        else:
            instances = self._instances()
            stages, build = (
                {"instances": instances.name},
                partial(self._build_context, started, instances),
            )
        return stages | {role: self.workspace.stage(self.plan.stage, build).name}

    def _instances(self) -> Path:
        settings, threads = self.job.config.instances, self.job.threads

        def build(folder: Path) -> None:
            log.info("Collecting training instances")
            table, train = self._table(), self.data.corpus.train
            familiar = familiar_rules(table, settings)
            np.save(folder / FAMILIAR, familiar)
            if settings.forced_decoding:
                find = partial(Instances.forced, table=table, familiar=familiar, threads=threads)
                found = find(train), find(self.data.tuning)
            else:
                links = Links.load(self._base("alignment"))
                found = (
                    self._linked(train, links, familiar),
                    self._linked(self.data.tuning, self._dev_links(), familiar),
                )
            found[0].save(folder / TRAIN)
            found[1].save(folder / DEV)

        name = stage_name("instances", self._base("rules").name, settings)
        return self.workspace.stage(name, build)

    def _build_context(self, started: float, instances: Path, folder: Path) -> None:
        corpus, table, name = self.data.corpus.train, self._table(), self.plan.system.network_role
        settings = self.job.config.context
        words = vocabulary_size(corpus.source, settings), vocabulary_size(corpus.target, settings)
        network = ContextNetwork(ContextShape(*words, attends=name == "icdm", settings=settings))
        examples = partial(
            InstanceExamples, table=table, settings=settings, trainer=self.job.config.trainer
        )
        train = examples(corpus.source, Instances.load(instances / TRAIN))
        dev = examples(self.data.tuning.source, Instances.load(instances / DEV))
        # A corpus can be too small for any rule to be familiar, and then none is ever scored.
        schedule = (
            self._run(network, train, dev if len(dev) else train, started) if len(train) else None
        )
        save_context_network(folder, network)
        confidence = Confidence(name, network, np.load(instances / FAMILIAR))
        self._record(folder, schedule, confidence.score)

    def _build_joint(self, started: float, folder: Path) -> None:
        corpus, settings = self.data.corpus.train, self.job.config.nnjm
        network = JointNetwork(corpus, settings)
        examples = partial(WordExamples, settings=settings, trainer=self.job.config.trainer)
        train = examples(corpus, Links.load(self._base("alignment")))
        schedule = self._run(network, train, examples(self.data.tuning, self._dev_links()), started)
        model = network.precomputed()
        model.save(folder)
        self._record(folder, schedule, partial(score_alone, model))

    def _run(
        self, network: Learner[B], train: Examples[B], dev: Examples[B], started: float
    ) -> Schedule:
        plan, job = self.plan, self.job
        log.info("Training %s for up to %.1f minutes", plan.system.network_role, plan.seconds / 60)
        trainer = Trainer(
            network.to(job.device),
            train,
            dev,
            job.config.trainer,
            seconds=plan.seconds_left(started),
            seed=job.seed,
        )
        return trainer.run(self.workspace.scratch / f"{plan.stage}.checkpoint")

    def _record(self, folder: Path, schedule: Schedule | None, score: Scorer) -> None:
        table, dev = self._table(), self.data.tuning
        familiar = familiar_rules(table, self.job.config.instances)
        choices = Choices(
            dev.source, self._linked(dev, self._dev_links(), familiar), table, familiar
        )
        accuracy = {
            "network": choices.accuracy(score),
            "table": choices.accuracy(Candidates.log_probabilities),
        }
        log.info(
            "  It picks the reference's phrase %.1f%% of the time on dev, and the table %.1f%%",
            *(100 * share for share in accuracy.values()),
        )
        write_json(folder / TRAINING, self.plan.record(schedule) | {"accuracy": accuracy})

    def _linked(self, corpus: ParallelCorpus, links: Links, familiar: Flags) -> Instances:
        settings = self.job.config.extraction(self.plan.system.kind)
        lexicon = Lexicon.load(self._base("rules") / LEXICON)
        may_vanish = words_that_may_vanish(self.data.corpus, lexicon, settings)
        return Instances.linked(
            corpus, links, self._table(), familiar, settings, may_vanish, self.job.threads
        )

    def _dev_links(self) -> Links:
        corpus = self.data.corpus
        bitext = plain_bitext(
            self.data.tuning,
            (corpus.source_vocabulary, corpus.target_vocabulary),
            (corpus.source_codec, corpus.target_codec),
        )
        return Aligner.load(self._base("alignment") / ALIGNER).align(bitext, self.job.threads)

    def _table(self) -> RuleTable:
        return RuleTable.load(self._base("rules") / TABLE)

    def _base(self, role: str) -> Path:
        return self.workspace.stage_of(self.plan.system.kind, role)
