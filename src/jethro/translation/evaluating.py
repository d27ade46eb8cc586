"""Scoring translations in a model's terms: its words, its masks and its training frequencies."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from jethro.advice.stop_words import find_stop_words
from jethro.corpus.encoded import Sentences
from jethro.corpus.lines import read_lines
from jethro.corpus.numbering import words_of
from jethro.corpus.reading import read_corpus
from jethro.errors import InputError
from jethro.evaluation.adequacy import Expected, count_adequacy
from jethro.evaluation.scores import Evaluation, score_systems
from jethro.text.languages import base_language
from jethro.text.vocabulary import Vocabulary
from jethro.training.corpus_files import load_numbering, load_training_text
from jethro.training.manifest import Manifest
from jethro.training.store import StageStore
from jethro.translation.writing import UNKNOWN_MARK


class Evaluator:
    """Scores any lines as `Model.evaluate` does its systems'. It loads no system."""

    def __init__(self, store: StageStore, manifest: Manifest) -> None:
        self._manifest = manifest
        # A model's systems all have the same corpus.
        system = next(iter(manifest.systems.values()))
        self._numbering = load_numbering(store, system)
        self._frequencies: Counter[str] | None = None
        self._stop_words: set[str] | None = None
        if not system.is_imported:
            text = load_training_text(store, system).target
            counts = text.word_counts().tolist()
            # The vocabulary goes on with words that the parallel text lacks.
            spellings = self._plain(self._numbering.target_vocabulary.words[: len(counts)])
            self._stop_words = find_stop_words(text, spellings, base_language(manifest.target))
            self._frequencies = Counter()
            for spelling, count in zip(spellings, counts, strict=True):
                self._frequencies[spelling] += count

    def score(
        self,
        outputs: Mapping[str, Sequence[str]],
        sources: Sequence[str],
        references: Sequence[Sequence[str]],
    ) -> Evaluation:
        """Each output and each reference has a line for each source. P-values are against the
        first output.
        """
        manifest, codec = self._manifest, self._numbering.target_codec
        evaluation = score_systems(
            outputs, references, language=manifest.target, tokenized=manifest.tokenized
        )
        if len(sources) != len(references[0]):
            raise InputError(
                f"There are {len(sources):,} source lines and {len(references[0]):,} translations. "
                "Give one translation for each source line."
            )
        rows = [[words_of(codec, line) for line in row] for row in zip(*references, strict=True)]
        expected = [
            Expected.of([*map(self._plain, row)], self._masked(source, row))
            for source, row in zip(sources, rows, strict=True)
        ]
        stop_words = self._stop_words
        if stop_words is None:
            stop_words = self._stop_words_of([self._plain(words) for row in rows for words in row])
        systems = {}
        for name, lines in outputs.items():
            adequacy = count_adequacy(
                [self._plain(words_of(codec, line)) for line in lines],
                expected,
                stop_words=stop_words,
                frequencies=self._frequencies,
                unknown_mark=UNKNOWN_MARK,
            )
            systems[name] = replace(evaluation.systems[name], adequacy=adequacy)
        return replace(evaluation, systems=systems)

    def _plain(self, words: Sequence[str]) -> list[str]:
        return [*map(self._numbering.target_codec.plain, words)]

    def _masked(self, source: str, references: Sequence[Sequence[str]]) -> set[str]:
        """The words of a line's references that training would not have counted as words."""
        if not (masker := self._numbering.masker):
            return set()
        words, masked = words_of(self._numbering.source_codec, source), set[str]()
        for reference in references:
            kept = masker.mask_pair(words, reference).target
            masked.update(self._plain([*(Counter(reference) - Counter(kept))]))
        return masked

    def _stop_words_of(self, sentences: Sequence[Sequence[str]]) -> set[str]:
        """Without training text, the references are the only sample of the language."""
        vocabulary = Vocabulary.by_frequency(sentences)
        text = Sentences.spelt(sentences, vocabulary)
        return find_stop_words(text, vocabulary.words, base_language(self._manifest.target))


def read_test_set(
    corpus: Path, manifest: Manifest, references: Sequence[Path] = (), encoding: str = "utf-8"
) -> tuple[list[str], list[list[str]]]:
    """The sources, and the references: first the corpus's own, then one for each file."""
    pairs = read_corpus(corpus, manifest.source, manifest.target, encoding)
    others = [_read_reference(path, len(pairs), encoding) for path in references]
    return [pair.source for pair in pairs], [[pair.target for pair in pairs], *others]


def _read_reference(path: Path, expected: int, encoding: str) -> list[str]:
    lines = read_lines(path, encoding=encoding)
    if len(lines) < expected or any(map(str.strip, lines[expected:])):
        raise InputError(
            f"{path} has {len(lines):,} lines, and the corpus has {expected:,}. "
            "A reference needs one line for each source line."
        )
    return lines[:expected]
