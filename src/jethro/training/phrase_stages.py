"""The stages of the phrase-based system."""

import logging
from dataclasses import asdict, dataclass
from pathlib import Path

from jethro.corpus.encoded import Sentences
from jethro.corpus.preparing import TARGET_VOCABULARY
from jethro.smt.alignment.bitext import Bitext, Text
from jethro.smt.alignment.links import Links
from jethro.smt.alignment.training import train_aligner
from jethro.smt.features import INITIAL_WEIGHTS, PHRASE_FEATURES, TUNABLE
from jethro.smt.lm.estimation import estimate
from jethro.smt.lm.model import LanguageModel
from jethro.smt.phrase_decoder import MAX_SOURCE_WORDS, PhraseDecoder
from jethro.smt.rules.building import build_table
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.table import RuleTable
from jethro.smt.tuning.candidates import Candidates
from jethro.smt.tuning.tuner import tune
from jethro.text.vocabulary import Vocabulary
from jethro.training.data import Data
from jethro.training.given_links import links_of_kept
from jethro.training.job import Job
from jethro.training.manifest import SystemRecord
from jethro.training.phrase_files import ALIGNER, LEXICON, TABLE, TUNING
from jethro.training.store import stage_name, write_json
from jethro.training.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PhraseStages:
    job: Job
    data: Data
    workspace: Workspace

    def train(self) -> SystemRecord:
        alignment = self._alignment()
        rules = self._rules(alignment)
        language_model = self._language_model()
        tuning = self._tuning(rules, language_model)
        stages = {
            "corpus": self.data.stage,
            "alignment": alignment.name,
            "rules": rules.name,
            "language_model": language_model.name,
            "tuning": tuning.name,
        }
        return SystemRecord("phrase", stages, asdict(self.job.config.search), MAX_SOURCE_WORDS)

    def _alignment(self) -> Path:
        corpus, settings, given = self.data.corpus, self.job.config.alignment, self.job.links

        def build(folder: Path) -> None:
            log.info("Aligning words")
            source_words = [corpus.source_codec.plain(w) for w in corpus.source_vocabulary.words]
            target_words = [corpus.target_codec.plain(w) for w in corpus.target_vocabulary.words]
            bitext = Bitext(
                Text.spelt(corpus.train.source, source_words),
                Text.spelt(corpus.train.target, target_words),
            )
            aligner, links = train_aligner(bitext, settings, self.job.threads)
            aligner.save(folder / ALIGNER)
            if given is not None:
                links = links_of_kept(given, self.job.pairs, corpus.train_pairs)
            links.save(folder)

        inputs = self.data.stage, settings, None if given is None else given.digest()
        return self.workspace.stage(stage_name("alignment", *inputs), build)

    def _rules(self, alignment: Path) -> Path:
        corpus, settings = self.data.corpus, self.job.config.rules

        def build(folder: Path) -> None:
            log.info("Extracting phrases")
            links = Links.load(alignment)
            sizes = len(corpus.source_vocabulary), len(corpus.target_vocabulary)
            lexicon = Lexicon.count(corpus.train, links, *sizes)
            lexicon.save(folder / LEXICON)
            table = build_table(corpus.train, links, lexicon, settings, self.job.threads)
            table.save(folder / TABLE)

        return self.workspace.stage(stage_name("rules", alignment.name, settings), build)

    def _language_model(self) -> Path:
        corpus, settings = self.data.corpus, self.job.config.language_model

        def build(folder: Path) -> None:
            log.info("Estimating the language model")
            mono = list(filter(None, map(corpus.target_codec.words, self.job.mono)))
            vocabulary = Vocabulary(corpus.target_vocabulary.words)
            vocabulary.extend(word for words in mono for word in words)
            vocabulary.save(folder / TARGET_VOCABULARY)
            text = Sentences.joined(
                [corpus.train.target, Sentences.of(map(vocabulary.encode, mono))]
            )
            estimate(text, settings, self.job.threads).save(folder)

        name = stage_name("language_model", self.data.stage, self.job.mono, settings)
        return self.workspace.stage(name, build)

    def _tuning(self, rules: Path, language_model: Path) -> Path:
        job, config, dev = self.job, self.job.config, self.data.tuning

        def build(folder: Path) -> None:
            decoder = PhraseDecoder(
                RuleTable.load(rules / TABLE), LanguageModel.load(language_model), config.search
            )
            copy_ids = self.data.copy_ids(Vocabulary.load(language_model / TARGET_VOCABULARY))
            tuned = tune(
                lambda weights, k: Candidates.of_lists(
                    decoder.k_best(dev.source, copy_ids, weights, k, job.threads)
                ),
                dev.target,
                INITIAL_WEIGHTS,
                TUNABLE,
                config.tuning,
                job.seed,
                job.threads,
            )
            weights = dict(zip(PHRASE_FEATURES, tuned.weights.tolist(), strict=True))
            write_json(folder / TUNING, asdict(tuned) | {"weights": weights})

        inputs = rules.name, language_model.name, config.search, config.tuning, job.seed
        return self.workspace.stage(stage_name("tuning", *inputs), build)
