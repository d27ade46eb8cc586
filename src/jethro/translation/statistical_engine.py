"""The search of `phrase` and `hiero`, with what was taught and with terms."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from jethro.corpus.encoded import Sentences
from jethro.corpus.hypothesis import COPIED, Hypothesis
from jethro.reranking.posteriors import word_posteriors
from jethro.smt.amendments import AddedRules, Amendments
from jethro.smt.decoder import Decoder, Search
from jethro.smt.features import Weights
from jethro.text.vocabulary import UNK, Vocabulary
from jethro.translation.requests import Request, Task

# How many translations vote on a word's confidence, and how many a typed start is sought in.
_VOTERS, _CONTINUED = 100, 200
# The powers of a word's two probabilities in its confidence, and the log of a copied word's first.
_LEXICAL_SAY, _FLUENCY_SAY, _COPY_LEXICAL = 0.2, 0.07, np.log(0.1)
# The words of terms that no vocabulary has are numbered from here.
_FIRST_COINED = 1 << 30


@dataclass
class StatisticalEngine:
    decoder: Decoder
    weights: Weights
    vocabulary: Vocabulary

    @property
    def rule_weights(self) -> Weights:
        return self.weights

    def search(self, task: Task, request: Request) -> list[list[Hypothesis]]:
        wanted = request.nbest or 1
        if not request.confidence:
            return self.k_best(task, wanted, request.threads, wanted * request.derivations)
        lists = self.k_best(task, max(wanted, _VOTERS), request.threads, wanted)
        return [
            [*self._judged(found[:wanted], found[:_VOTERS], copies)]
            for found, copies in zip(lists, task.sources.spelt_copies, strict=True)
        ]

    def k_best(
        self, task: Task, count: int, threads: int, with_steps: int
    ) -> list[list[Hypothesis]]:
        sources, words = (
            task.sources,
            _Words(task.taught.target_vocabulary if task.taught else self.vocabulary),
        )
        amendments = self._amendments(task, words.encode)
        copy_ids = sources.copy_ids
        if task.taught:
            copy_ids = Sentences.spelt(sources.spelt_copies, words.known)
        search = Search(self.decoder, sources.words, copy_ids, threads)
        found = search.k_best(
            np.array([*self.weights.values()]),
            _CONTINUED if task.typed else count,
            amendments,
            with_steps=with_steps,
        )
        lists = [each.hypotheses() for each in found]
        if amendments:
            lists = [[words.coining(each, len(self.vocabulary)) for each in own] for own in lists]
        if task.typed:
            return [
                task.typed.continued(
                    lists[0], task.terms[0], self.vocabulary, sources.spelt_copies[0]
                )
            ]
        return lists

    def writer_for(self, task: Task) -> None:
        return None

    def _judged(
        self, judged: list[Hypothesis], voters: list[Hypothesis], copies: Sequence[str]
    ) -> Iterator[Hypothesis]:
        """A list agrees on most words, so their rules and the language model have a say too."""
        lexical = [*self.weights].index("lexical_direct")
        for each, shares in zip(
            judged, word_posteriors(judged, voters, self.vocabulary, copies), strict=True
        ):
            logs = self.decoder.language_model.log_probabilities(Sentences.of([each.words]))[:-1]
            logs *= _FLUENCY_SAY
            for step in each.steps:
                if words := [at for at in step.target if at >= 0]:
                    own = (
                        _COPY_LEXICAL
                        if step.rule == COPIED
                        else step.features[lexical] / len(words)
                    )
                    logs[words] += _LEXICAL_SAY * own
            yield replace(each, confidences=tuple((np.exp(logs) * shares).clip(max=1).tolist()))

    def _amendments(
        self, task: Task, encode: Callable[[Sequence[str]], list[int]]
    ) -> Amendments | None:
        forms = [
            (row, term.positions, encode(form.words))
            for row, terms in enumerate(task.terms)
            for term in terms
            for form in term.forms
        ]
        if not (forms or task.taught):
            return None
        rules = AddedRules.joined([task.taught_rules, AddedRules.of_terms(forms)])
        if task.taught:
            return Amendments(rules, task.taught.shares(task.sources), task.taught.ngrams)
        return Amendments(rules, np.zeros(len(task.sources), dtype=np.float32))


class _Words:
    """Ids for any target word, during one search."""

    def __init__(self, known: Vocabulary) -> None:
        self.known, self._coined = known, Vocabulary()

    def encode(self, words: Sequence[str]) -> list[int]:
        self._coined.extend(word for word in words if word not in self.known)
        ids = zip(self.known.encode(words), self._coined.encode(words), strict=True)
        return [known or _FIRST_COINED + coined for known, coined in ids]

    def coining(self, hypothesis: Hypothesis, vocabulary_size: int) -> Hypothesis:
        """In the ids of the model's own vocabulary."""
        if max(hypothesis.words, default=UNK) < vocabulary_size:
            return hypothesis
        coined = {
            at: self.known.word(word)
            if word < _FIRST_COINED
            else self._coined.word(word - _FIRST_COINED)
            for at, word in enumerate(hypothesis.words)
            if word >= vocabulary_size
        }
        words = tuple(UNK if at in coined else word for at, word in enumerate(hypothesis.words))
        return replace(hypothesis, words=words, coined=coined)
