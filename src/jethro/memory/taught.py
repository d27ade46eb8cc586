"""What was taught, as an overlay on one system's rules, language model and advice."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, count

import numpy as np

from jethro import _native
from jethro.arrays import Flags, Floats, Ids, rows_of_values
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.corpus.sources import Sources, Spelt
from jethro.memory.lessons import Lesson, Lessons
from jethro.memory.taught_rules import TaughtRules
from jethro.memory.word_links import WEIGHT
from jethro.smt.alignment.links import Links
from jethro.smt.amendments import AddedRules
from jethro.smt.rules.table import DIRECT
from jethro.smt.rules.word_translations import WordTranslations
from jethro.text.terms import Form, Term, folded
from jethro.text.vocabulary import Vocabulary

_NGRAM_DISCOUNT = 0.75
# The most that a sentence's language model takes from the lessons, and the least that is worth it.
_MAX_SHARE, _MIN_SHARE = 0.7, 0.02
_SHARE_ITERATIONS = 10
# A network chooses among this many translations of a new word, each half as likely as the best.
_FORMS, _FORM_MARGIN = 3, np.log(2.01)
# It copes with this many new words in a sentence, or with this share of them.
_NEW_WORDS, _NEW_SHARE = 2, 0.25


class Taught:
    def __init__(
        self, rules: TaughtRules, target_vocabulary: Vocabulary, frequencies: Ids, order: int
    ) -> None:
        """`frequencies` are those of the source's words in training, by id."""
        self._rules, self._frequencies = rules, frequencies
        self._trained_size = len(target_vocabulary)
        self._trained_words = max(int(frequencies.sum(dtype=np.int64)), 1)
        self.target_vocabulary = Vocabulary(target_vocabulary.words)
        self._source_vocabulary = Vocabulary()
        self.ngrams = _native.NgramCounts(order, _NGRAM_DISCOUNT)
        # How often the lessons' sources have each word.
        self.source_words: Counter[str] = Counter()
        self._lessons: Lessons = {}
        self._numbers: dict[str, int] = {}
        self._serial = count()

    def follow(self, lessons: Lessons) -> None:
        """Become what these lessons would make of a new overlay."""
        if lessons is self._lessons:
            return
        # A lesson is newer than those before it, so one that has moved is taken out and put in.
        kept, earlier = set(), iter(self._lessons.items())
        for entry in lessons.items():
            if entry not in earlier:
                break
            kept.add(entry[0])
        if gone := [key for key in self._lessons if key not in kept]:
            self._rules.remove(np.array([self._numbers.pop(key) for key in gone], dtype=np.int32))
            self._count([self._lessons[key] for key in gone], -1)
        if new := {key: lesson for key, lesson in lessons.items() if key not in kept}:
            self._numbers.update(zip(new, self._serial, strict=False))
            numbers = np.array([self._numbers[key] for key in new], dtype=np.int32)
            links = Links.of(lesson.links for lesson in new.values())
            self._rules.add(self._count([*new.values()], 1), links, numbers)
        self._lessons = lessons

    def rules_for(self, sources: Sources) -> AddedRules:
        own = Sentences.spelt(sources.spelt, self._source_vocabulary)
        return self._rules.matching(own, sources.words.ids)

    def shares(self, sources: Sources) -> Floats:
        """How far each sentence is like the lessons rather than the training text, by its words."""
        taught = self._counts(sources.spelt) / max(self.source_words.total(), 1)
        trained = self._frequencies[sources.words.ids] / self._trained_words
        is_known = (taught > 0) | (trained > 0)
        rows = rows_of_values(sources.words.lengths)[is_known]
        taught, trained = taught[is_known], trained[is_known]
        sizes = np.bincount(rows, minlength=len(sources)).clip(min=1)
        shares = np.full(len(sources), 0.5)
        for _ in range(_SHARE_ITERATIONS):  # EM, for a mixture of two unigram models.
            own = shares[rows] * taught
            shares = (
                np.bincount(rows, own / (own + (1 - shares[rows]) * trained), len(sizes)) / sizes
            )
        return np.where(shares < _MIN_SHARE, 0, _MAX_SHARE * shares).astype(np.float32)

    def word_translations(self, sources: Sources, rules: AddedRules) -> WordTranslations:
        """Those of the rules that join two words of the model's own vocabularies."""
        rules = rules.select(np.flatnonzero((rules.sizes == 1) & (rules.targets.lengths == 1)))
        source = sources.words.ids[sources.words.offsets[rules.sentences] + rules.records["start"]]
        target = rules.targets.ids
        rows = np.unique(np.column_stack([source, target]), axis=0, return_index=True)[1]
        rows = rows[(self._frequencies[source[rows]] > 0) & (target[rows] < self._trained_size)]
        return WordTranslations(source[rows], target[rows], rules.records["translation"][rows])

    def new_words(self, sources: Sources, rules: AddedRules) -> list[list[Term]]:
        """A network knows nothing of lessons. Words that those outweigh training on are terms."""
        is_new = self._is_new(sources)
        starts = sources.words.offsets[rules.sentences] + rules.records["start"]
        # A target that takes in unlinked neighbours has more than the word's translation.
        is_tight = np.diff(rules.links.offsets) == rules.targets.lengths
        rules = rules.select(np.flatnonzero(is_new[starts] & is_tight & (rules.sizes == 1)))
        offers: defaultdict[tuple[int, int], list[tuple[float, Form]]] = defaultdict(list)
        for sentence, record, ids in zip(
            rules.sentences, rules.records, rules.targets, strict=True
        ):
            words = tuple(map(self.target_vocabulary.word, ids.tolist()))
            if any(folded(word).isalnum() for word in words):
                offer = record["translation"][DIRECT], Form("", words)
                offers[int(sentence), int(record["start"])].append(offer)
        terms: list[list[Term]] = [[] for _ in range(len(sources))]
        for (sentence, start), offered in offers.items():
            least = max(score for score, _ in offered) - _FORM_MARGIN
            forms = [form for score, form in offered if score > least][:_FORMS]
            terms[sentence].append(Term(range(start, start + 1), tuple(forms)))
        return terms

    def mostly_new(self, sources: Sources) -> Flags:
        """The sentences that have too many new words for a network to be of use."""
        lengths = sources.words.lengths
        new = np.bincount(rows_of_values(lengths), self._is_new(sources), len(sources))
        return np.asarray(new > np.maximum(_NEW_SHARE * lengths, _NEW_WORDS))

    def _is_new(self, sources: Sources) -> Flags:
        return np.asarray(
            WEIGHT * self._counts(sources.spelt) > self._frequencies[sources.words.ids]
        )

    def _counts(self, sentences: Spelt) -> Ids:
        return np.array([self.source_words[word] for word in chain(*sentences)], dtype=np.int32)

    def _count(self, lessons: Sequence[Lesson], change: int) -> ParallelCorpus:
        """Returns their words as ids."""
        sources = [lesson.source_words for lesson in lessons]
        corpus = ParallelCorpus(
            _numbered(sources, self._source_vocabulary),
            _numbered([lesson.target_words for lesson in lessons], self.target_vocabulary),
        )
        (self.source_words.update if change > 0 else self.source_words.subtract)(chain(*sources))
        self.ngrams.count(corpus.target.select(np.flatnonzero(corpus.target.lengths)).rows, change)
        return corpus


def _numbered(sentences: Spelt, vocabulary: Vocabulary) -> Sentences:
    vocabulary.extend(chain(*sentences))
    return Sentences.spelt(sentences, vocabulary)
