"""The stages of the neural systems."""

import logging
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from jethro.advice.network import AdvisedNetwork
from jethro.hardware import use_processor
from jethro.neural.batches import PairExamples
from jethro.neural.length_tuning import tune_length_exponent, usual_length_ratio, with_room_for
from jethro.neural.trainer import Trainer
from jethro.smt.decoder import MAX_SOURCE_WORDS
from jethro.training.advising import Advising
from jethro.training.budget import MAX_TUNING_PAIRS
from jethro.training.corpus_files import load_numbering
from jethro.training.courses import Courses
from jethro.training.data import Data
from jethro.training.job import Job
from jethro.training.manifest import SystemRecord
from jethro.training.network_files import load_writer, save_network
from jethro.training.plan import TRAINING, NetworkPlan
from jethro.training.store import read_json, stage_name, write_json
from jethro.training.workspace import Workspace

log = logging.getLogger(__name__)

_BEAM = "beam.json"
# A network drops words from sentences longer than nearly all that it was trained on.
_FAMILIAR_LENGTH_PERCENTILE, _MIN_FAMILIAR_LENGTH = 99.9, 20


@dataclass(frozen=True)
class NetworkStages:
    job: Job
    data: Data
    workspace: Workspace

    def train(self, plan: NetworkPlan, tuning_pairs: int) -> SystemRecord:
        """Its search is tuned on that many pairs."""
        use_processor(self.job.threads)
        self.workspace.stage(plan.stage, partial(self._build, plan))
        stages = {"corpus": self.data.stage, "network": plan.stage}
        if plan.system.kind == "advised":
            stages["language_model"] = self.workspace.stage_of("phrase", "language_model").name
        settings = self.job.config.beam
        untuned = SystemRecord(plan.system.kind, stages, asdict(settings), self._max_words())
        # The clock shapes a network, so one that is trained again under its name is another.
        name = stage_name("beam", self.workspace.store.digest(plan.stage), plan.stage, settings)
        beam = self.workspace.stage(name, partial(self._tune, untuned, tuning_pairs))
        return replace(untuned, stages=stages | {"beam": beam.name}, search=read_json(beam / _BEAM))

    def _build(self, plan: NetworkPlan, folder: Path) -> None:
        job = self.job
        log.info("Training %s for up to %.1f minutes", plan.system.name, plan.seconds / 60)
        torch.manual_seed(job.seed)
        network, units, settings, train, early = Courses(job, self.data, self.workspace).of(plan)
        dev = units.pairs(*self.data.tuning_words).select(self.data.tuning_rows(MAX_TUNING_PAIRS))
        trainer = Trainer(
            network.to(job.device),
            train,
            PairExamples(dev),
            settings,
            seconds=plan.seconds_from_now(),
            # Joint training should not start on the very batches that pre-training began with.
            seed=job.seed + bool(plan.system.pretrained),
            early=early,
            updates=job.config.advice.updates if plan.system.pretrained else None,
        )
        record = plan.record(trainer.run(self.workspace.scratch / f"{plan.stage}.checkpoint"))
        record["length_ratio"] = usual_length_ratio(train.pairs.units)
        if isinstance(network, AdvisedNetwork):
            advising = Advising(job, self.data, self.workspace)
            record["recall"] = advising.recall(network, train.pairs, dev)
        write_json(folder / TRAINING, record)
        save_network(folder, network, units)

    def _tune(self, system: SystemRecord, pairs: int, folder: Path) -> None:
        store = self.workspace.store
        numbering = load_numbering(store, system)
        writer = load_writer(store, system, numbering, self.job.device)
        ratio = read_json(store.open(system.stages["network"]) / TRAINING)["length_ratio"]
        writer = replace(writer, settings=with_room_for(ratio, writer.settings))
        rows = self.data.tuning_rows(pairs)
        sources = self.data.tuning_sources(numbering).select(rows)
        write_json(
            folder / _BEAM,
            tune_length_exponent(writer, sources, self.data.tuning.target.select(rows)),
        )

    def _max_words(self) -> int:
        if self.job.tokenized:
            return MAX_SOURCE_WORDS
        lengths = self.data.corpus.train.source.lengths
        familiar = int(np.percentile(lengths, _FAMILIAR_LENGTH_PERCENTILE))
        return max(min(familiar, self.job.config.trainer.max_length), _MIN_FAMILIAR_LENGTH)
