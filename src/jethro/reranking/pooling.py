"""The best translations of several systems in one list, each scored by all of their models."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from jethro.arrays import Floats, offsets_of
from jethro.corpus.encoded import Sentences
from jethro.corpus.hypothesis import Hypothesis
from jethro.corpus.sources import Sources
from jethro.neural.writer import Writer
from jethro.reranking.agreement import CHARACTER_ORDER, WORD_ORDER, characters_of, expected_matches
from jethro.reranking.coverage import Coverage
from jethro.smt.decoder import Decoder, Vector
from jethro.smt.features import Weights
from jethro.text.vocabulary import FIRST_WORD, Vocabulary

# After the log probability that each network gives.
FEATURES = (
    "words",
    "language_model",
    "lexical_inverse",
    "lexical_direct",
    "statistical",
    "statistical_agreement",
    "neural_agreement",
    "characters",
    "character_agreement",
    "statistical_character_agreement",
)
# Each system offers its few best. A longer statistical list only votes.
_OFFERED, VOTING = 5, 50
# These turn scores into the chances of being the reference.
_STATISTICAL_SHARPNESS, _NEURAL_SHARPNESS = 3.0, 0.3
# What SMT did not list scores this much less than the last that it did.
_UNLISTED = 0.5
# It brings a length in characters to the scale of the other features.
_CHARACTERS_A_WORD = 5

Words = tuple[str, ...]
Lists = list[list[Hypothesis]]


class Pooled(NamedTuple):
    """One sentence's distinct translations."""

    hypotheses: list[Hypothesis]
    spelt: list[Words]
    features: Floats  # [translations, features]

    def ranked(self, weights: Vector) -> list[Hypothesis]:
        scores = self.features @ weights
        return [
            replace(
                self.hypotheses[at], score=scores.item(at), features=(*self.features[at].tolist(),)
            )
            for at in np.argsort(-scores, kind="stable").tolist()
        ]


@dataclass(frozen=True)
class Pooler:
    decoder: Decoder
    decoder_weights: Weights
    networks: Mapping[str, Writer]
    coverage: Coverage
    vocabulary: Vocabulary

    @property
    def feature_names(self) -> tuple[str, ...]:
        return (*self.networks, *FEATURES)

    def pool(self, sources: Sources, threads: int) -> list[Pooled]:
        weights = np.array([*self.decoder_weights.values()])
        statistical = self.decoder.decode(sources.words, sources.copy_ids, weights, VOTING, threads)
        return self.pooled(
            sources, statistical, [n.search(sources) for n in self.networks.values()]
        )

    def pooled(self, sources: Sources, statistical: Lists, neural: Sequence[Lists]) -> list[Pooled]:
        offers = [
            self._distinct(chain.from_iterable(each[:_OFFERED] for each in lists), copies)
            for copies, *lists in zip(sources.spelt_copies, *neural, statistical, strict=True)
        ]
        spelt = [list(offered) for offered in offers]
        scores = np.stack(
            [n.log_probabilities(sources.spelt, spelt) for n in self.networks.values()]
        )
        parts = np.split(scores, offsets_of([*map(len, spelt)])[1:-1], axis=1)
        return [
            Pooled(
                list(offers[row].values()),
                spelt[row],
                self._features(sources, row, spelt[row], statistical[row], parts[row]),
            )
            for row in range(len(sources))
        ]

    def _distinct(
        self, hypotheses: Iterable[Hypothesis], copies: Sequence[str]
    ) -> dict[Words, Hypothesis]:
        """Of those that are spelt alike, the last stays: SMT's has the surest links."""
        return {each.spelt(self.vocabulary, copies): each for each in hypotheses}

    def _features(
        self,
        sources: Sources,
        row: int,
        offered: list[Words],
        kbest: list[Hypothesis],
        neural: Floats,
    ) -> Floats:
        copies = sources.spelt_copies[row]
        votes = {
            words: each.score for words, each in self._distinct(reversed(kbest), copies).items()
        }
        everything = list(dict.fromkeys([*offered, *votes]))
        local = Vocabulary(chain.from_iterable(everything))
        text = Sentences.spelt(everything, local)

        statistical = np.array([votes.get(words, -np.inf) for words in everything])
        chances = np.zeros((2, len(everything)), dtype=np.float32)
        chances[0] = _softmax(_STATISTICAL_SHARPNESS * statistical)
        chances[1, : len(offered)] = _softmax(_NEURAL_SHARPNESS * neural.mean(axis=0))

        kept = text.select(np.arange(len(offered)))
        kept = replace(kept, ids=kept.ids - FIRST_WORD)
        ids = np.array(self.vocabulary.encode(local.words), dtype=np.int32)
        is_copy = np.array(local.encode(copies))[:, None] - FIRST_WORD == np.arange(len(ids))
        fluency = self.decoder.language_model.log_probabilities(replace(kept, ids=ids[kept.ids]))
        columns: list[ArrayLike] = [
            neural,
            kept.lengths,
            np.add.reduceat(fluency, offsets_of(kept.lengths + 1)[:-1]),
            self.coverage.scores(sources.words[row], ids, is_copy, kept),
            statistical[: len(offered)].clip(min=kbest[-1].score - _UNLISTED),
            expected_matches(text, chances, WORD_ORDER).sum(axis=0)[:, : len(offered)],
            _character_features(offered, statistical[: len(offered)]),
        ]
        return np.vstack(columns, dtype=np.float32).T


def _character_features(offered: list[Words], statistical: Vector) -> Floats:
    """The pool votes twice: with equal shares, and with those that SMT gives."""
    text = characters_of(offered)
    votes = np.full((2, len(text)), 1 / len(text), dtype=np.float32)
    votes[1] = _softmax(_STATISTICAL_SHARPNESS * statistical)
    agreements = expected_matches(text, votes, CHARACTER_ORDER).mean(axis=0)
    return np.stack([text.lengths / _CHARACTERS_A_WORD, *agreements], dtype=np.float32)


def _softmax(scores: Floats | Vector) -> Vector:
    odds: Vector = np.exp(scores - scores.max(), dtype=np.float64)
    odds /= odds.sum()
    return odds
