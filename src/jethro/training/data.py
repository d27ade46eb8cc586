"""The corpus stage, and the two uses of its dev set."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from jethro.arrays import Offsets
from jethro.corpus.encoded import ParallelCorpus
from jethro.corpus.numbering import Numbering
from jethro.corpus.pairs import Pair
from jethro.corpus.prepared import TRAINING_PARTS, PreparedCorpus
from jethro.corpus.preparing import prepare
from jethro.corpus.sources import Sources, Spelt
from jethro.memory.store import Memory
from jethro.text.tags import untagged
from jethro.training.corpus_files import MEMORY
from jethro.training.job import Job
from jethro.training.workspace import Workspace

# A dev set flatters what was tuned on it, so one pair in this many is kept to compare systems.
_PAIRS_PER_COMPARISON, _MAX_COMPARISON_PAIRS = 3, 1000


@dataclass(frozen=True)
class Data:
    stage: str
    # Another dev set leaves this as it is.
    training_digest: str
    corpus: PreparedCorpus
    # For tuning weights and for checking networks.
    tuning: ParallelCorpus
    tuning_pairs: list[Pair]
    comparison_pairs: list[Pair]

    @classmethod
    def of(cls, job: Job, workspace: Workspace) -> Self:
        def build(folder: Path) -> None:
            workers = job.workers.spilling_in(folder)
            prepare(
                job.pairs,
                job.dev_pairs,
                folder,
                source=job.source,
                target=job.target,
                tokenized=job.tokenized,
                settings=job.config.corpus,
                workers=workers,
            )
            if not job.tokenized:
                Memory.of(job.pairs, workers).save(folder / MEMORY)

        corpus = PreparedCorpus.load(workspace.stage(job.corpus_stage, build))
        pairs = corpus.dev_pairs
        # A dev set of one pair has to serve for both.
        rows = [row for row in range(len(pairs)) if row % _PAIRS_PER_COMPARISON] or [0]
        compared = pairs[::_PAIRS_PER_COMPARISON]
        return cls(
            job.corpus_stage,
            workspace.store.digest(job.corpus_stage, *TRAINING_PARTS),
            corpus,
            tuning=corpus.dev.select(np.array(rows)),
            tuning_pairs=[pairs[row] for row in rows],
            comparison_pairs=compared[:: math.ceil(len(compared) / _MAX_COMPARISON_PAIRS)],
        )

    @cached_property
    def tuning_words(self) -> tuple[Spelt, Spelt]:
        sources, targets = zip(*map(self.corpus.pair_words, self.tuning_pairs), strict=True)
        return sources, targets

    def tuning_sources(self, numbering: Numbering) -> Sources:
        """As a search with this numbering is given them."""
        tokenized = numbering.source_codec.tokenized
        texts = (untagged(pair.source, tokenized=tokenized) for pair in self.tuning_pairs)
        return numbering.sources([*map(numbering.tokens, texts)])

    def tuning_rows(self, count: int) -> Offsets:
        """At most that many, evenly spread."""
        count = min(count, len(self.tuning))
        return np.arange(count) * len(self.tuning) // count
