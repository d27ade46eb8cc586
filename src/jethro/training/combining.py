"""The system that pools its members' translations: how it is put together, and tuned."""

import logging
from dataclasses import replace
from pathlib import Path

from jethro.corpus.numbering import Numbering
from jethro.hardware import use_processor
from jethro.reranking.coverage import Coverage
from jethro.reranking.pooling import FEATURES, Pooler
from jethro.reranking.tuning import tune_ranking
from jethro.smt.rules.lexicon import Lexicon
from jethro.training.corpus_files import load_numbering
from jethro.training.data import Data
from jethro.training.decoders import load_decoder
from jethro.training.job import Job
from jethro.training.manifest import SystemRecord
from jethro.training.network_files import load_writer
from jethro.training.smt_files import LEXICON, TUNING, load_named_weights
from jethro.training.store import StageStore, stage_name, write_json
from jethro.training.systems import System
from jethro.training.workspace import Workspace

log = logging.getLogger(__name__)


def load_pooler(
    store: StageStore, system: SystemRecord, numbering: Numbering, device: str
) -> Pooler:
    """The first member is the statistical one."""
    (_, statistical), *networks = system.members.items()
    return Pooler(
        load_decoder(store, statistical, {}, device),
        load_named_weights(store.open(statistical.stages["tuning"])),
        {name: load_writer(store, network, numbering, device) for name, network in networks},
        Coverage(Lexicon.load(store.open(statistical.stages["rules"], LEXICON) / LEXICON)),
        numbering.target_vocabulary,
    )


def combine(
    system: System, job: Job, data: Data, workspace: Workspace, tuning_pairs: int
) -> SystemRecord:
    """Call this when its members are published."""
    members = {name: workspace.manifest.systems[name] for name in system.members}
    statistical = members[system.members[0]]
    stages = {role: statistical.stages[role] for role in ("corpus", "language_model")}
    max_words = min(member.max_words for member in members.values())
    untuned = SystemRecord(system.kind, stages, {}, max_words, members=members)

    def build(folder: Path) -> None:
        log.info("Tuning the choice among %s", ", ".join(members))
        use_processor(job.threads)
        numbering, rows = load_numbering(workspace.store, untuned), data.tuning_rows(tuning_pairs)
        pooler = load_pooler(workspace.store, untuned, numbering, job.device)
        pools = pooler.pool(data.tuning_sources(numbering).select(rows), job.threads)
        _, references = data.tuning_words
        weights, bleu = tune_ranking(pools, [references[row] for row in rows], job.seed)
        named = dict(zip(pooler.feature_names, weights.tolist(), strict=True))
        write_json(folder / TUNING, {"weights": named, "bleu": bleu, "pairs": len(rows)})

    stage = workspace.stage(stage_name("reranking", members, FEATURES, job.seed), build)
    return replace(untuned, stages=stages | {"tuning": stage.name})
