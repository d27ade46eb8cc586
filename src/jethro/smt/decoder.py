"""Statistical translation, with cube pruning (Huang and Chiang 2007), as Moses does it.

A phrase-based table is searched with stacks (Koehn 2004), and a hierarchical one with CKY (Chiang
2007). Either leaves a forest, from which the k best translations are read (Huang and Chiang 2005).
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import Floats
from jethro.corpus.encoded import Sentences
from jethro.corpus.hypothesis import Hypothesis
from jethro.errors import InputError, SettingsError
from jethro.settings import Positive, Section
from jethro.smt.amendments import Amendments
from jethro.smt.features import HIERO_FEATURES, PHRASE_FEATURES
from jethro.smt.joint_model import JointModel
from jethro.smt.kbest import KBestList
from jethro.smt.lm.model import LanguageModel
from jethro.smt.rules.sides import Sides
from jethro.smt.rules.table import RuleTable
from jethro.smt.stateless import Candidates, Feature, Spellings, values_of

MAX_SOURCE_WORDS: int = _native.MAX_SOURCE_WORDS
MAX_FEATURES: int = _native.MAX_FEATURES

# A batch holds the matches and the scored rules of all its sentences.
_SENTENCES_AT_ONCE = 2000

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class SearchSettings(Section):
    """Of the phrase-based search."""

    # The longest jump between phrases, in source words. 0 keeps the source's order.
    distortion_limit: Annotated[int, Ge(0), Le(MAX_SOURCE_WORDS)] = 6
    # Translations tried for each source phrase.
    table_limit: Positive = 20
    # Partial translations made, and then kept, for each number of source words covered.
    pop_limit: Positive = 400
    stack_size: Positive = 400


@dataclass(frozen=True)
class ChartSettings(Section):
    """Of the hierarchical search."""

    # The most source words under one rule, its gaps included.
    max_span: Annotated[int, Ge(1), Le(MAX_SOURCE_WORDS)] = 20
    table_limit: Positive = 20
    # Partial translations made for each span.
    pop_limit: Positive = 200


@dataclass(frozen=True, eq=False)
class Additions:
    """Features beyond those of the table and the language model."""

    # The weights of the system without them, which shortlist each phrase's rules. A sentence's
    # candidates are then the same under any weights, and are scored only once.
    ranking: Vector
    spellings: Spellings
    stateless: Sequence[Feature] = ()
    joint: JointModel | None = None


@dataclass(frozen=True, eq=False)
class Decoder:
    table: RuleTable
    language_model: LanguageModel
    settings: SearchSettings | ChartSettings = field(default_factory=SearchSettings)
    additions: Additions | None = None
    _last_ranker: dict[bytes, _native.Ranker] = field(default_factory=dict, init=False, repr=False)

    def ranker(self, weights: Vector) -> _native.Ranker:
        if not (ranker := self._last_ranker.get(key := weights.tobytes())):
            is_chart = isinstance(self.settings, ChartSettings)
            ranker = _native.Ranker(
                self.table.native,
                self.language_model.native,
                weights,
                is_chart,
                self.settings.table_limit,
            )
            self._last_ranker.clear()
            self._last_ranker[key] = ranker
        return ranker

    def feature(self, name: str) -> Feature | None:
        stateless = self.additions.stateless if self.additions else ()
        return next((each for each in stateless if each.name == name), None)

    def decode(
        self,
        sources: Sentences,
        copy_ids: Sentences,
        weights: Vector,
        nbest: int = 1,
        threads: int = 1,
    ) -> list[list[Hypothesis]]:
        lists = []
        for start in range(0, len(sources), _SENTENCES_AT_ONCE):
            rows = np.arange(start, min(start + _SENTENCES_AT_ONCE, len(sources)))
            search = Search(self, sources.select(rows), copy_ids.select(rows), threads)
            lists += [each.hypotheses() for each in search.k_best(weights, nbest)]
        return lists


class Search:
    """Sentences that are to be translated under one or more sets of weights.

    A word without a rule of its own may be copied through, as the target id that stands in its
    place in `copy_ids`. No sentence may have more than `MAX_SOURCE_WORDS` words.
    """

    def __init__(
        self, decoder: Decoder, sources: Sentences, copy_ids: Sentences, threads: int
    ) -> None:
        _check_sentences(sources, copy_ids)
        self._decoder, self._sources, self._copy_ids = decoder, sources, copy_ids
        self._threads = threads
        self._batch, self._joint = None, None
        # For each sentence, the values of the stateless features: [candidates, features].
        self.given: list[Floats] = []
        if additions := decoder.additions:
            self._batch = self._shortlist(additions.ranking)
            if additions.stateless:
                self.given = [self._score(self._batch, additions, i) for i in range(len(sources))]
            if joint := additions.joint:
                windows = [joint.windows(source) for source in sources]
                self._joint = joint.history, joint.output, joint.output_biases, windows

    def k_best(
        self,
        weights: Vector,
        nbest: int,
        amendments: Amendments | None = None,
        *,
        with_steps: int = 0,
    ) -> list[KBestList]:
        """For each sentence, from one to `nbest` distinct translations, best first.

        The first `with_steps` of them come with their derivations.
        """
        if nbest < 1:
            raise SettingsError(f"Cannot list {nbest} translations. Ask for at least one.")
        additions, settings = self._decoder.additions, self._decoder.settings
        if additions:
            self._check_weights(weights, len(additions.stateless) + bool(additions.joint))
        batch = self._batch or self._shortlist(weights)
        scoring = weights, self.given, self._joint, amendments.native() if amendments else None
        arguments = self._copy_ids.rows, *scoring, nbest, with_steps, self._threads
        if isinstance(settings, ChartSettings):
            lists = batch.decode(
                _native.ChartLimits(settings.max_span, settings.pop_limit), *arguments
            )
        else:
            limits = settings.distortion_limit, settings.pop_limit, settings.stack_size
            lists = batch.decode(_native.StackLimits(*limits), *arguments)
        return [KBestList(*arrays) for arrays in lists]

    def _shortlist(self, weights: Vector) -> _native.Batch:
        self._check_weights(weights, added=0)
        ranker, settings = self._decoder.ranker(weights), self._decoder.settings
        max_span = settings.max_span if isinstance(settings, ChartSettings) else MAX_SOURCE_WORDS
        return _native.Batch(ranker, self._sources.rows, max_span, self._threads)

    def _score(self, batch: _native.Batch, additions: Additions, sentence: int) -> Floats:
        matches, match_rows, rules = batch.candidates(sentence)
        if not len(rules):
            return np.empty((0, len(additions.stateless)), dtype=np.float32)
        candidates = Candidates(
            self._decoder.table,
            additions.spellings,
            self._sources[sentence],
            Sides.of_bytes(matches),
            match_rows,
            rules,
        )
        return np.stack([values_of(each, candidates) for each in additions.stateless], axis=1)

    def _check_weights(self, weights: Vector, added: int) -> None:
        is_hierarchical = isinstance(self._decoder.settings, ChartSettings)
        count = len(HIERO_FEATURES if is_hierarchical else PHRASE_FEATURES)
        count += self._decoder.table.extra_scores.shape[1] + added
        if count > MAX_FEATURES:
            raise SettingsError(f"A system may have {MAX_FEATURES} features, not {count}.")
        if weights.shape != (count,) or not np.isfinite(weights).all():
            raise ValueError(f"expected {count} finite weights, got {weights}")


def _check_sentences(sources: Sentences, copy_ids: Sentences) -> None:
    if not np.array_equal(sources.offsets, copy_ids.offsets):
        raise ValueError("copy_ids must hold one id for each source word")
    lengths = sources.lengths
    if lengths.max(initial=0) > MAX_SOURCE_WORDS:
        raise InputError(
            f"Sentence {lengths.argmax() + 1} has {lengths.max()} words, and the decoder takes "
            f"at most {MAX_SOURCE_WORDS}. Split it into shorter sentences."
        )
