"""The stages of the statistical systems."""

import logging
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from jethro.arrays import Flags
from jethro.corpus.encoded import Sentences
from jethro.corpus.prepared import TARGET_VOCABULARY, PreparedCorpus
from jethro.smt.alignment.links import Links
from jethro.smt.alignment.settings import AlignmentSettings
from jethro.smt.alignment.training import train_aligner
from jethro.smt.decoder import MAX_SOURCE_WORDS
from jethro.smt.features import GRAMMAR_SCORES, HIERO_WEIGHTS, PHRASE_WEIGHTS, tunable
from jethro.smt.lm.estimation import estimate
from jethro.smt.rules.building import build_table
from jethro.smt.rules.extraction import NO_WORDS
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.settings import GrammarSettings, RuleSettings
from jethro.smt.tuning.tuner import tune
from jethro.spilling import save_joined, sentence_spans
from jethro.text.numbers import is_number
from jethro.text.splitting import mask_of
from jethro.text.vocabulary import Vocabulary
from jethro.training.aligning import plain_texts
from jethro.training.corpus_files import load_numbering
from jethro.training.data import Data
from jethro.training.decoders import added_features
from jethro.training.dev_decoding import DevSearch
from jethro.training.given_links import links_of_kept
from jethro.training.job import Job
from jethro.training.manifest import SystemRecord
from jethro.training.smt_files import ALIGNER, LEXICON, TABLE, TUNING, load_named_weights
from jethro.training.store import stage_name, write_json
from jethro.training.systems import FEATURE_NETWORKS, Kind, System
from jethro.training.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SmtStages:
    job: Job
    data: Data
    workspace: Workspace

    def train(self, kind: Kind) -> SystemRecord:
        """A system with no added feature."""
        config = self.job.config
        settings = config.alignment
        if kind == "hiero" and config.grammar.heuristic:
            settings = replace(settings, heuristic=config.grammar.heuristic)
        alignment = self.alignment(settings)
        stages = {
            "corpus": self.data.stage,
            "alignment": alignment.name,
            "rules": self._rules(alignment, config.extraction(kind)).name,
            "language_model": self._language_model().name,
        }
        search = asdict(config.chart if kind == "hiero" else config.search)
        return self._tuned(SystemRecord(kind, stages, search, MAX_SOURCE_WORDS))

    def add_features(self, system: System, network_stages: dict[str, str]) -> SystemRecord:
        """Call this when the system without them is published."""
        base = self.workspace.manifest.systems[system.kind]
        stages = base.stages | network_stages
        stages["ranking"] = stages.pop("tuning")
        return self._tuned(replace(base, stages=stages, features=list(system.features)))

    def alignment(self, settings: AlignmentSettings) -> Path:
        corpus, given = self.data.corpus, self.job.links

        def build(folder: Path) -> None:
            log.info("Aligning words")
            texts = plain_texts(
                corpus.train,
                (corpus.source_vocabulary, corpus.target_vocabulary),
                corpus.codecs,
            )
            aligner, links = train_aligner(texts, settings, self.job.workers.spilling_in(folder))
            aligner.save(folder / ALIGNER)
            if given is not None:
                links = links_of_kept(given, self.job.pairs, corpus.train_pairs())
            if corpus.masker:
                spans = sentence_spans(len(links))
                pinned = (links.between(*s).pinned(corpus.partners.between(*s)) for s in spans)
                save_joined(pinned, folder)
            else:
                links.save(folder)

        # Given links count the pairs that cleaning drops, too.
        own = None if given is None else (given.digest(), self.job.pairs.digest)
        inputs = self.data.training_digest, settings, own
        return self.workspace.stage(stage_name("alignment", *inputs), build)

    def _rules(self, alignment: Path, settings: RuleSettings | GrammarSettings) -> Path:
        corpus = self.data.corpus

        def build(folder: Path) -> None:
            log.info("Extracting rules")
            links = Links.load(alignment)
            sizes = len(corpus.source_vocabulary), len(corpus.target_vocabulary)
            lexicon = Lexicon.count(corpus.train, links, *sizes)
            lexicon.save(folder / LEXICON)
            may_vanish = words_that_may_vanish(self.data.corpus, lexicon, settings)
            workers = self.job.workers.spilling_in(folder)
            build_table(corpus.train, links, lexicon, settings, workers, may_vanish, folder / TABLE)

        return self.workspace.stage(stage_name("rules", alignment.name, settings), build)

    def _language_model(self) -> Path:
        corpus, settings = self.data.corpus, self.job.config.language_model

        def build(folder: Path) -> None:
            log.info("Estimating the language model")
            workers = self.job.workers.spilling_in(folder)
            vocabulary = Vocabulary(corpus.target_vocabulary.words)

            def numbered(lines: list[str]) -> Sentences:
                sentences = [*filter(None, map(corpus.target_words, lines))]
                vocabulary.extend(word for words in sentences for word in words)
                return Sentences.spelt(sentences, vocabulary)

            mono = workers.joined(map(numbered, self.job.mono.batches()))
            vocabulary.save(folder / TARGET_VOCABULARY)
            estimate((corpus.train.target, mono), settings, workers).save(folder)

        inputs = self.data.training_digest, self.job.mono_digest, settings
        return self.workspace.stage(stage_name("language_model", *inputs), build)

    def _tuned(self, system: SystemRecord) -> SystemRecord:
        job, store, dev = self.job, self.workspace.store, self.data.tuning
        settings = job.config.tuning
        pop_limit = min(system.search["pop_limit"], settings.pop_limit)
        narrower = replace(system, search=system.search | {"pop_limit": pop_limit})

        workers = job.workers.spilling_in(self.workspace.scratch)

        @cache
        def search() -> DevSearch:
            copy_ids = self.data.tuning_sources(load_numbering(store, system)).copy_ids
            folder = self.workspace.folder.absolute()
            return DevSearch(folder, narrower, job.features, job.device, dev.source, copy_ids)

        def build(folder: Path) -> None:
            initial = HIERO_WEIGHTS | GRAMMAR_SCORES if system.kind == "hiero" else PHRASE_WEIGHTS
            if system.features:
                initial = load_named_weights(store.open(system.stages["ranking"]))
                initial |= dict.fromkeys(added_features(system), 0.0)
            tuned = tune(
                partial(search().decode, workers),
                dev.target,
                np.array([*initial.values()]),
                tunable(initial),
                settings,
                job.seed if settings.seed is None else settings.seed,
                job.threads,
            )
            weights = dict(zip(initial, tuned.weights.tolist(), strict=True))
            write_json(folder / TUNING, asdict(tuned) | {"weights": weights})

        # A user's feature can change under its name, so it is known by what it says of dev.
        values = search().digest(workers) if system.own_features else None
        # The clock shapes a network, so it is known by its files.
        networks = [
            store.digest(system.stages[role]) for role in FEATURE_NETWORKS if role in system.stages
        ]
        inputs = system.stages, system.search, system.features, values, networks
        stage = self.workspace.stage(stage_name("tuning", *inputs, settings, job.seed), build)
        return replace(system, stages=system.stages | {"tuning": stage.name})


def words_that_may_vanish(
    corpus: PreparedCorpus, lexicon: Lexicon, settings: RuleSettings | GrammarSettings
) -> Flags:
    """By source id: words that are often unlinked, but for numbers and masks."""
    if not isinstance(settings, GrammarSettings):
        return NO_WORDS
    flags = lexicon.source_unaligned >= settings.min_unlinked
    for word in np.flatnonzero(flags).tolist():
        text = corpus.source_codec.plain(corpus.source_vocabulary.word(word))
        flags[word] = not (mask_of(text) or is_number(text, corpus.source_codec.language))
    return flags
