"""From raw pairs to lessons, with the words and the links that one model gives them."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from jethro.corpus.cleaning import CorpusSettings, fault_of
from jethro.corpus.encoded import Sentences
from jethro.corpus.pairs import Pair
from jethro.memory.lessons import Lesson
from jethro.smt.alignment.aligner import Aligner, Counts
from jethro.smt.alignment.links import Links
from jethro.smt.alignment.model import first_jumps
from jethro.smt.alignment.new_words import with_gaps_filled, with_partners
from jethro.smt.alignment.settings import AlignmentSettings
from jethro.smt.alignment.training import align_and_adapt
from jethro.smt.alignment.wordlist import Wordlist
from jethro.smt.rules.table import DIRECT, RuleTable
from jethro.smt.rules.word_translations import one_word_rules
from jethro.text.masking import MaskedPair
from jethro.training.aligning import load_aligner, texts_of
from jethro.training.corpus_files import load_numbering
from jethro.training.manifest import SystemRecord
from jethro.training.smt_files import TABLE
from jethro.training.store import StageStore

# A word that training had less often than this is aligned beside a few earlier lessons with it.
_FAMILIAR, _EARLIER_A_WORD = 20, 8
# How many links each source word of an imported table is taken to have had.
_IMPORTED_LINKS = 10


class LessonAligner:
    def __init__(self, store: StageStore, system: SystemRecord, stage: str) -> None:
        self._store, self._system, self._stage = store, system, stage
        self._numbering = load_numbering(store, system)

    def lessons(
        self, pairs: Sequence[Pair], earlier: Sequence[Lesson], threads: int
    ) -> list[Lesson]:
        """A pair that training would drop gets no words, and so gives no rules."""
        lessons = [Lesson(pair.source.strip(), pair.target.strip(), self._stage) for pair in pairs]
        masked = {
            row: words
            for row, words in enumerate(map(self._numbering.masked, pairs))
            if not fault_of(words.source, words.target, CorpusSettings(), is_dev=False)
        }
        for row, links in zip(
            masked, self._links([*masked.values()], earlier, threads), strict=True
        ):
            source, target = tuple(masked[row].source), tuple(masked[row].target)
            lessons[row] = replace(
                lessons[row], source_words=source, target_words=target, links=links
            )
        return lessons

    def _links(
        self, pairs: list[MaskedPair], earlier: Sequence[Lesson], threads: int
    ) -> list[tuple[tuple[int, int], ...]]:
        if not pairs:
            return []
        witnesses = self._witnesses({word for pair in pairs for word in pair.source}, earlier)
        texts = texts_of(
            [*(pair.source for pair in pairs), *(each.source_words for each in witnesses)],
            [*(pair.target for pair in pairs), *(each.target_words for each in witnesses)],
            self._numbering.codecs,
        )
        links = align_and_adapt(self._aligner, texts, threads).select(np.arange(len(pairs)))
        return _listed(links.pinned(Sentences.of(map(self._partners, pairs, _listed(links)))))

    def _partners(self, pair: MaskedPair, links: Sequence[tuple[int, int]]) -> list[int]:
        source, target = (
            [*map(codec.plain, words)]
            for codec, words in zip(self._numbering.codecs, (pair.source, pair.target), strict=True)
        )
        sources, targets = self._aligner.source.frequencies, self._aligner.target.frequencies
        partners = with_gaps_filled(
            pair.partners, links, [*map(_is_word, source)], [*map(_is_word, target)]
        )
        new = [at for at, word in enumerate(source) if word not in sources and _is_word(word)]
        frequencies = [targets.get(word, 0) if _is_word(word) else math.inf for word in target]
        return with_partners(partners, new, links, frequencies)

    def _witnesses(self, words: Iterable[str], earlier: Sequence[Lesson]) -> list[Lesson]:
        """The newest lessons that have the rare ones of these words."""
        plain, seen = self._numbering.source_codec.plain, self._aligner.source.frequencies
        rare = {word for word in words if seen.get(plain(word), 0) < _FAMILIAR}
        found, counts = [], Counter[str]()
        for lesson in reversed(earlier):
            if not rare:
                break
            if not rare.isdisjoint(lesson.source_words):
                found.append(lesson)
                counts.update(shared := rare.intersection(lesson.source_words))
                rare -= {word for word in shared if counts[word] == _EARLIER_A_WORD}
        return found

    @cached_property
    def _aligner(self) -> Aligner:
        stages = self._system.stages
        if "alignment" in stages:
            return load_aligner(self._store, stages["alignment"])
        return self._from_table(RuleTable.load(self._store.open(stages["rules"], TABLE) / TABLE))

    def _from_table(self, table: RuleTable) -> Aligner:
        """An imported model has no aligner, but its one-word rules say much of what one knows."""
        numbering, rules = self._numbering, one_word_rules(table)
        links = _IMPORTED_LINKS * np.exp(table.translation_scores[rules, DIRECT])
        wordlists, ids = [], []
        for codec, vocabulary, words in (
            (
                numbering.source_codec,
                numbering.source_vocabulary,
                table.node_words[table.nodes_of(rules)],
            ),
            (numbering.target_codec, numbering.target_vocabulary, table.targets(rules).ids),
        ):
            spelt = [codec.plain(vocabulary.word(word)) for word in words.tolist()]
            wordlists.append(Wordlist(dict(Counter(spelt))))
            ids.append(wordlists[-1].stems_of(spelt)[-1])
        counts = Counts(ids[0], ids[1], links.astype(np.float32), first_jumps())
        return Aligner(wordlists[0], wordlists[1], counts, AlignmentSettings())


def _listed(links: Links) -> list[tuple[tuple[int, int], ...]]:
    return [tuple(map(tuple, links[row].tolist())) for row in range(len(links))]


def _is_word(text: str) -> bool:
    return any(map(str.isalpha, text))
