"""The stages of the networks that are features of a statistical system."""

import logging
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import torch

from jethro.context.accuracy import Choices, Scorer
from jethro.context.confidence import Confidence
from jethro.context.examples import InstanceExamples
from jethro.context.familiarity import Familiar
from jethro.context.instances import Instances
from jethro.context.network import ContextNetwork
from jethro.context.nnjm import JointNetwork, WordExamples, score_alone
from jethro.context.queries import QueryMaker
from jethro.context.settings import ContextShape
from jethro.corpus.encoded import ParallelCorpus
from jethro.hardware import use_processor
from jethro.neural.interface import B, Examples, Learner
from jethro.neural.schedule import Schedule
from jethro.neural.sizing import vocabulary_size
from jethro.neural.trainer import Trainer
from jethro.smt.alignment.aligner import Aligner
from jethro.smt.alignment.links import Links
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.table import RuleTable
from jethro.smt.stateless import Candidates
from jethro.training.aligning import plain_texts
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
        role, stage = self.plan.system.network_role, partial(self.workspace.stage, self.plan.stage)
        use_processor(self.job.threads)
        torch.manual_seed(self.job.seed)
        if role == JOINT_NETWORK:
            return {role: stage(self._build_joint).name}
        instances = self._instances()
        return {
            "instances": instances.name,
            role: stage(partial(self._build_context, instances)).name,
        }

    def _instances(self) -> Path:
        config, train, dev = self.job.config, self.data.corpus.train, self.data.tuning

        def find(corpus: ParallelCorpus, links: Links) -> Instances:
            if not config.instances.forced_decoding:
                return self._linked(corpus, links)
            max_span = max(config.chart.max_span, config.instances.max_length)
            return Instances.forced(corpus, self._table, self._familiar, max_span, self.job.threads)

        def build(folder: Path) -> None:
            log.info("Collecting training instances")
            self._familiar.save(folder / FAMILIAR)
            find(train, Links.load(self._base("alignment"))).save(folder / TRAIN)
            find(dev, self._dev_links).save(folder / DEV)

        inputs = self.data.stage, self._base("rules").name, *config.instance_inputs
        return self.workspace.stage(stage_name("instances", *inputs), build)

    def _build_context(self, instances: Path, folder: Path) -> None:
        corpus, config, name = (
            self.data.corpus.train,
            self.job.config,
            self.plan.system.network_role,
        )
        words = [
            vocabulary_size(side, 1.0, config.context) for side in (corpus.source, corpus.target)
        ]
        shape = ContextShape(words[0], words[1], attends=name == "icdm", settings=config.context)
        network = ContextNetwork(shape)
        maker = QueryMaker(self._table, self._familiar, shape)
        examples = partial(InstanceExamples, maker=maker, trainer=config.trainer)
        train = examples(corpus.source, Instances.load(instances / TRAIN))
        dev = examples(self.data.tuning.source, Instances.load(instances / DEV))
        # A corpus can be too small for any rule to be familiar, and then none is ever scored.
        schedule = self._run(network, train, dev or train) if train else None
        save_context_network(folder, network)
        self._record(folder, schedule, Confidence(name, network, self._familiar).log_confidences)

    def _build_joint(self, folder: Path) -> None:
        corpus, settings = self.data.corpus.train, self.job.config.nnjm
        network = JointNetwork(corpus, settings)
        examples = partial(WordExamples, settings=settings, trainer=self.job.config.trainer)
        train = examples(corpus, Links.load(self._base("alignment")))
        schedule = self._run(network, train, examples(self.data.tuning, self._dev_links))
        model = network.precomputed()
        model.save(folder)
        self._record(folder, schedule, partial(score_alone, model))

    def _run(self, network: Learner[B], train: Examples[B], dev: Examples[B]) -> Schedule:
        plan, job = self.plan, self.job
        log.info("Training %s for up to %.1f minutes", plan.system.network_role, plan.seconds / 60)
        network.to(job.device)
        trainer = Trainer(
            network, train, dev, job.config.trainer, seconds=plan.seconds_from_now(), seed=job.seed
        )
        return trainer.run(self.workspace.scratch / f"{plan.stage}.checkpoint")

    def _record(self, folder: Path, schedule: Schedule | None, score: Scorer) -> None:
        dev = self.data.tuning
        choices = Choices(
            dev.source, self._linked(dev, self._dev_links), self._table, self._familiar
        )
        accuracy = {
            "network": choices.accuracy(score),
            "table": choices.accuracy(Candidates.log_probabilities),
        }
        if None not in accuracy.values():
            report = (
                "  Right phrase choices on dev: {network:.1%}, against {table:.1%} by the table"
            )
            log.info("%s", report.format_map(accuracy))
        write_json(folder / TRAINING, self.plan.record(schedule) | {"accuracy": accuracy})

    def _linked(self, corpus: ParallelCorpus, links: Links) -> Instances:
        settings = self.job.config.extraction(self.plan.system.kind)
        lexicon = Lexicon.load(self._base("rules") / LEXICON)
        may_vanish = words_that_may_vanish(self.data.corpus, lexicon, settings)
        return Instances.linked(
            corpus, links, self._table, self._familiar, settings, may_vanish, self.job.threads
        )

    @cached_property
    def _familiar(self) -> Familiar:
        return Familiar.select(self._table, self.job.config.instances)

    @cached_property
    def _dev_links(self) -> Links:
        corpus = self.data.corpus
        texts = plain_texts(
            self.data.tuning,
            (corpus.source_vocabulary, corpus.target_vocabulary),
            corpus.codecs,
        )
        return Aligner.load(self._base("alignment") / ALIGNER).align(texts, self.job.threads)

    @cached_property
    def _table(self) -> RuleTable:
        return RuleTable.load(self._base("rules") / TABLE)

    def _base(self, role: str) -> Path:
        return self.workspace.stage_of(self.plan.system.kind, role)
