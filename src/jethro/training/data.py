"""The corpus stage, and the two uses of its dev set."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.corpus.pairs import Pair
from jethro.corpus.preparing import PreparedCorpus, prepare
from jethro.memory.store import Memory
from jethro.text.tags import untagged
from jethro.text.vocabulary import Vocabulary
from jethro.training.corpus_files import MEMORY
from jethro.training.job import Job
from jethro.training.workspace import Workspace

# A dev set flatters what was tuned on it, so one pair in this many is kept to compare systems.
_PAIRS_PER_COMPARISON = 3


@dataclass(frozen=True)
class Data:
    stage: str
    corpus: PreparedCorpus
    # For tuning weights and for checking networks.
    tuning: ParallelCorpus
    tuning_pairs: list[Pair]
    comparison_pairs: list[Pair]

    @classmethod
    def of(cls, job: Job, workspace: Workspace) -> Self:
        def build(folder: Path) -> None:
            prepare(
                job.pairs,
                job.dev_pairs,
                source=job.source,
                target=job.target,
                tokenized=job.tokenized,
                settings=job.config.corpus,
            ).save(folder)
            if not job.tokenized:
                Memory.of(job.pairs).save(folder / MEMORY)

        corpus = PreparedCorpus.load(workspace.stage(job.corpus_stage, build))
        pairs = corpus.dev_pairs
        # A dev set of one pair has to serve for both.
        rows = [row for row in range(len(pairs)) if row % _PAIRS_PER_COMPARISON] or [0]
        return cls(
            job.corpus_stage,
            corpus,
            tuning=corpus.dev.select(np.array(rows)),
            tuning_pairs=[pairs[row] for row in rows],
            comparison_pairs=pairs[::_PAIRS_PER_COMPARISON],
        )

    def copy_ids(self, vocabulary: Vocabulary) -> Sentences:
        """The target id of each source word of the tuning pairs, if it is copied through."""
        corpus = replace(self.corpus, target_vocabulary=vocabulary)
        tokenized = corpus.source_codec.tokenized
        texts = (untagged(pair.source, tokenized=tokenized) for pair in self.tuning_pairs)
        return Sentences.of(corpus.copy_ids(corpus.tokens(text)) for text in texts)
