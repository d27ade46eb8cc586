"""What one training run was asked for, with all of its input read and checked."""

from dataclasses import dataclass
from functools import cached_property

from jethro.corpus.pairs import Pair
from jethro.corpus.spool import Spool, SpooledPairs, digest_of
from jethro.smt.alignment.links import Links
from jethro.smt.stateless import Feature
from jethro.training.config import Config
from jethro.training.store import stage_name
from jethro.training.systems import System
from jethro.training.workspace import Purpose
from jethro.workers import Workers


@dataclass(frozen=True)
class Job:
    pairs: SpooledPairs
    dev_pairs: list[Pair] | None
    # The user's own links, for each of `pairs`.
    links: Links | None
    mono: Spool[str]
    stop_words: list[str] | None
    source: str
    target: str
    tokenized: bool
    systems: list[System]
    # Whether the user named none, and so wants the best that fits the time.
    is_default: bool
    # The user's own, by name.
    features: dict[str, Feature]
    config: Config
    replace: bool
    minutes: float
    # When the run began, by `time.monotonic`.
    started: float
    seed: int
    workers: Workers
    device: str

    @property
    def threads(self) -> int:
        return self.workers.threads

    @cached_property
    def corpus_stage(self) -> str:
        dev = None if self.dev_pairs is None else SpooledPairs(self.dev_pairs).digest
        languages = self.source, self.target, self.tokenized
        return stage_name("corpus", self.pairs.digest, dev, languages, self.config.corpus)

    @cached_property
    def mono_digest(self) -> str:
        return digest_of(self.mono.batches())

    @property
    def back_translates(self) -> bool:
        return bool(self.mono and self.config.transformer.back_translations)

    @property
    def back_translation_inputs(self) -> tuple[object, ...]:
        """The text, and the settings of the system that translates it."""
        config = self.config
        inputs = self.mono_digest, config.rules, config.language_model, config.tuning
        return inputs if self.back_translates else ()

    @property
    def purpose(self) -> Purpose:
        names = [system.name for system in self.systems]
        languages = self.source, self.target
        return Purpose(*languages, self.tokenized, self.corpus_stage, names, self.replace)
