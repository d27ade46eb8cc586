"""What translating reads of the corpus stage."""

from jethro.corpus.encoded import ParallelCorpus
from jethro.corpus.numbering import Numbering
from jethro.corpus.prepared import (
    MASKER,
    SOURCE_CODEC,
    SOURCE_VOCABULARY,
    TARGET_CODEC,
    TARGET_VOCABULARY,
    TRAIN,
    load_numbering_from,
)
from jethro.memory.store import Memory
from jethro.training.manifest import SystemRecord
from jethro.training.store import StageStore

MEMORY = "memory"


def load_numbering(store: StageStore, system: SystemRecord) -> Numbering:
    name = system.stages["corpus"]
    corpus = store.open(name, SOURCE_CODEC, TARGET_CODEC, MASKER, SOURCE_VOCABULARY)
    # The language model's vocabulary also has the words of monolingual text.
    widest = store.open(system.stages.get("language_model", name), TARGET_VOCABULARY)
    return load_numbering_from(corpus, widest)


def load_training_text(store: StageStore, system: SystemRecord) -> ParallelCorpus:
    return ParallelCorpus.load(store.open(system.stages["corpus"], TRAIN) / TRAIN)


def load_memory(store: StageStore, system: SystemRecord) -> Memory:
    return Memory.load(store.open(system.stages["corpus"], MEMORY) / MEMORY)
