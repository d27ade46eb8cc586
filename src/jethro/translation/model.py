"""A trained model folder, opened for use."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import product
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from jethro.corpus.pairs import Pair
from jethro.errors import InputError, ModelError, SettingsError
from jethro.files import replacing_bytes
from jethro.hardware import check_device, thread_count
from jethro.memory.glossary import Glossary
from jethro.neural.settings import Switches
from jethro.smt.stateless import Feature
from jethro.text.tokens import Span
from jethro.training.faults import reading_stages, retrained
from jethro.training.manifest import Manifest
from jethro.training.own_features import by_name
from jethro.training.store import StageStore
from jethro.training.systems import CONTEXT_NETWORKS, STATISTICAL, canonical_name
from jethro.translation.disambiguation import Disambiguation, disambiguate
from jethro.translation.documents import translate_document
from jethro.translation.explaining.results import Explanation
from jethro.translation.glossaries import Given, Glossaries, GlossarySource
from jethro.translation.requests import Request
from jethro.translation.results import Translation
from jethro.translation.teacher import Teacher, teachable, unteachable
from jethro.translation.translator import Translator

if TYPE_CHECKING:
    from jethro.evaluation.scores import Evaluation

MAX_LINE_CHARACTERS = 100_000
MAX_NBEST = 1_000
MAX_EXPLAINED_CHARACTERS = 5_000
_PAIRS_TO_TRUST_A_NETWORK = 100

AnyPath = str | PathLike[str]


def check_line(line: str, number: int, limit: int = MAX_LINE_CHARACTERS) -> None:
    if not isinstance(line, str):
        raise TypeError(f"line {number} is {type(line).__name__}, and must be str")
    if len(line) > limit:
        raise InputError(
            f"Line {number} has {len(line):,} characters, and the limit is {limit:,}. "
            "Split it into paragraphs."
        )


def corpus_paths(paths: AnyPath | Sequence[AnyPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]


class Model:
    """The systems of one folder. Each is loaded when it is first used."""

    def __init__(
        self, folder: AnyPath, *, features: Iterable[Feature] = (), device: str = "cpu"
    ) -> None:
        self._features = by_name(features)
        self.folder = Path(folder)
        self.manifest = Manifest.read(self.folder)
        if not self.manifest.systems:
            raise ModelError(
                f"{folder} has no finished system yet. "
                "If its training was stopped, run the same command again."
            )
        check_device(device)
        self._device = device
        self.store = StageStore(self.folder.absolute())
        self._translators: dict[str, Translator] = {}
        self._teacher = Teacher(self.folder.absolute(), self.store, self.manifest)
        self._glossaries = Glossaries(
            self.folder.absolute(), self.manifest.source, self.manifest.target
        )

    def __reduce__(self) -> tuple[Callable[..., "Model"], tuple[object, ...]]:
        """Another process opens the same folder, and so shares its pages."""
        features = [*self._features.values()]
        return _opened_again, (self.store.folder.parent, self.manifest, features, self._device)

    @property
    def systems(self) -> list[str]:
        return list(self.manifest.systems)

    @property
    def default_system(self) -> str:
        """The best on dev of those that can run. A tie goes to the one that was trained first."""
        systems = self.manifest.systems
        # On a few pairs a poor network can win by chance. A good one wins through its pool.
        pooled = {
            name
            for system in systems.values()
            for name in [*system.members][1:]
            if system.dev_pairs < _PAIRS_TO_TRUST_A_NETWORK
        }
        rivals = [name for name in self._usable if name not in pooled]
        if not rivals:
            raise ModelError(f"{self.folder} has no system that runs without features of your own.")
        return max(rivals, key=lambda name: systems[name].dev_bleu or 0)

    @property
    def _usable(self) -> list[str]:
        systems = self.manifest.systems.items()
        return [name for name, each in systems if {*each.own_features} <= self._features.keys()]

    def translate(
        self,
        lines: Iterable[str],
        *,
        system: str | None = None,
        nbest: int | None = None,
        glossary: Given = None,
        exact_matches: bool = True,
        fuzzy_matches: bool = False,
        confidence: bool = False,
        threads: int | None = None,
    ) -> list[Translation]:
        """One translation for each line, in order. `nbest` fills their `alternatives`.

        With `exact_matches`, a source that was taught or trained on gets its stored translation.
        `fuzzy_matches` fills each result's `match`, and `confidence` that of each word.
        """
        if isinstance(lines, str):
            raise TypeError("translate takes a list of lines: write translate([text])")
        request = self._request(threads, glossary, exact_matches, nbest)
        request = replace(request, fuzzy_matches=fuzzy_matches, confidence=confidence)
        return self._translate(list(lines), system, request)

    def translate_in_turns(
        self,
        line: str,
        characters: int,
        *,
        system: str | None = None,
        nbest: int | None = None,
        glossary: Given = None,
        threads: int | None = None,
    ) -> Iterator[Translation | None]:
        """None after each turn of up to `characters`, and last what `translate` gives for the line.

        Between turns the model may be used, and taught. The line is not changed by that.
        """
        check_line(line, 1)
        request = self._request(threads, glossary, exact_matches=True, nbest=nbest)
        with self._reading_stages():
            yield from self._translator(system).translate_in_turns(line, request, characters)

    def complete(
        self,
        line: str,
        prefix: str,
        *,
        system: str | None = None,
        nbest: int = 1,
        glossary: Given = None,
        exact_matches: bool = True,
        threads: int | None = None,
    ) -> list[str]:
        """Up to `nbest` translations that start with `prefix`, which may end in mid-word."""
        from jethro.translation.completing import complete

        for number, text in enumerate((line, prefix), start=1):
            check_line(text, number, MAX_EXPLAINED_CHARACTERS)
        request = self._request(threads, glossary, exact_matches, nbest)
        with self._reading_stages(), self._translator(system).pipeline(request) as pipeline:
            return complete(pipeline, line, prefix)

    def explain(
        self,
        line: str,
        *,
        system: str | None = None,
        glossary: Given = None,
        exact_matches: bool = True,
        examples: int = 2,
        threads: int | None = None,
    ) -> Explanation:
        """Why each word was chosen. Each phrase comes with up to `examples` pairs that have it."""
        from jethro.translation.explaining.explainer import RIVALS, explain

        check_line(line, 1, MAX_EXPLAINED_CHARACTERS)
        if examples < 0:
            raise SettingsError(f"examples must be at least 0, not {examples}.")
        request = self._request(threads, glossary, exact_matches, RIVALS)
        name, translator = self._known(system), self._translator(system)
        with (
            self._reading_stages(),
            translator.pipeline(replace(request, confidence=True, derivations=True)) as pipeline,
        ):
            return explain(pipeline, translator.concordance, name, line, examples)

    def learn(self, source: str, target: str) -> None:
        """Teach a pair, in place of any with that source. It is on the disk when this returns."""
        if fault := unteachable(pair := Pair(source, target)):
            raise InputError(f"This pair cannot be taught: it has {fault}.")
        with self._reading_stages():
            self._teacher.learn([pair], threads=1)

    def learn_corpus(
        self,
        corpus: AnyPath | Sequence[AnyPath],
        *,
        encoding: str = "utf-8",
        threads: int | None = None,
    ) -> int:
        """Teach all the pairs of a corpus, in order. Returns how many were fit to be taught."""
        from jethro.corpus.reading import read_corpus

        threads, languages = thread_count(threads), (self.manifest.source, self.manifest.target)
        pairs = teachable(
            [p for path in corpus_paths(corpus) for p in read_corpus(path, *languages, encoding)]
        )
        with self._reading_stages():
            self._teacher.learn(pairs, threads)
        return len(pairs)

    @property
    def taught(self) -> list[Pair]:
        """Oldest first."""
        return self._teacher.pairs()

    def forget(self, sources: str | Iterable[str]) -> int:
        """Remove the taught pairs with these sources. Returns how many there were."""
        return self._teacher.forget([sources] if isinstance(sources, str) else [*sources])

    def realign_taught(self, threads: int | None = None) -> None:
        """Training does this last, so that no reader has to."""
        with self._reading_stages():
            self._teacher.save_alignments(thread_count(threads))

    @property
    def glossary(self) -> Glossary:
        """The stored one, which every translation follows."""
        return self._glossaries.stored()

    def read_glossary(self, glossary: GlossarySource, *, encoding: str = "utf-8") -> Glossary:
        return self._glossaries.read(glossary, encoding)

    def store_glossary(self, glossary: GlossarySource) -> None:
        """It takes the place of the stored one."""
        self._glossaries.store(self._glossaries.read(glossary))

    def translate_document(
        self,
        path: AnyPath,
        out: AnyPath | None = None,
        *,
        system: str | None = None,
        glossary: Given = None,
        encoding: str = "utf-8",
        exact_matches: bool = True,
        threads: int | None = None,
    ) -> bytes:
        """Fill in a PO, XLIFF, HTML or SRT file. `out` is written atomically: it may be `path`."""

        def translate(texts: list[str]) -> list[str]:
            found = self.translate(
                texts,
                system=system,
                glossary=glossary,
                exact_matches=exact_matches,
                threads=threads,
            )
            return [each.text for each in found]

        source, target = self.manifest.source, self.manifest.target
        filled = translate_document(
            Path(path), translate, source=source, target=target, encoding=encoding
        )
        if out is not None:
            with replacing_bytes(Path(out)) as file:
                file.write(filled)
        return filled

    def evaluate(
        self,
        corpus: AnyPath,
        *,
        systems: str | Sequence[str] = (),
        references: Sequence[AnyPath] = (),
        glossary: Given = None,
        encoding: str = "utf-8",
        exact_matches: bool = True,
        keep_unknown: bool = False,
        gate: float | None = None,
        pseudo_advice: bool = False,
        threads: int | None = None,
    ) -> "Evaluation":
        """Score systems, by default all, on a corpus. P-values are against the first.

        `references` are files of further translations. With `keep_unknown`, networks write UNK
        as the advice paper's baselines do. As in its Table 2, `gate` fixes the share that advice
        gets, and `pseudo_advice` recommends random frequent words.
        """
        # It loads slowly, and translating does not need it.
        from jethro.translation.evaluating import Evaluator, read_test_set

        if gate is not None and not 0 <= gate < 1:
            raise SettingsError(f"gate must be at least 0 and below 1, not {gate}.")
        asked = [systems] if isinstance(systems, str) else systems or self._usable
        names = list(dict.fromkeys(map(self._known, asked)))
        sources, translations = read_test_set(
            Path(corpus), self.manifest, [*map(Path, references)], encoding
        )
        with self._reading_stages():
            evaluator = Evaluator(self.store, self.manifest)
        switches = Switches(keep_unknown, gate, pseudo_advice)
        request = replace(self._request(threads, glossary, exact_matches), switches=switches)
        results = {name: self._translate(sources, name, request) for name in names}
        outputs = {name: [each.text for each in found] for name, found in results.items()}
        with self._reading_stages():
            evaluation = evaluator.score(outputs, sources, translations)
        return replace(
            evaluation, exact_matches=sum(each.exact_match for each in results[names[0]])
        )

    def disambiguate(
        self, line: str, span: Span, *, system: str | None = None, limit: int = 10
    ) -> Disambiguation:
        """Rank the translations of `line[span[0]:span[1]]` in their context (Wu et al., Table 2).

        It asks the system's ICDM, or else its SCDM. By default that is the first with an ICDM.
        """
        check_line(line, 1)
        if limit < 1:
            raise SettingsError(f"limit must be at least 1, not {limit}.")
        names = [self._known(system)] if system else self._usable
        for network, name in product(reversed(CONTEXT_NETWORKS), names):
            if network in self.manifest.systems[name].features:
                with (
                    self._reading_stages(),
                    self._translator(name).pipeline(Request(1)) as pipeline,
                ):
                    return disambiguate(pipeline, line, span, network, limit)
        raise SettingsError(
            f"{system or self.folder} has no ICDM or SCDM. Train a system such as hiero+icdm."
        )

    def export_moses(self, out: AnyPath, *, system: str | None = None) -> Path:
        """Write `phrase` or `hiero` into a new folder, and return the path of its `moses.ini`."""
        from jethro.training.exporting import export_system

        name = self._known(system or next((s for s in STATISTICAL if s in self.systems), "phrase"))
        if name not in STATISTICAL:
            raise SettingsError(f"Moses cannot run {name}. Export phrase or hiero.")
        with self._reading_stages():
            return export_system(self.store, self.manifest.systems[name], Path(out))

    def _translate(
        self, lines: list[str], system: str | None, request: Request
    ) -> list[Translation]:
        for number, line in enumerate(lines, start=1):
            check_line(line, number)
        with self._reading_stages():
            return self._translator(system).translate(lines, request)

    def _request(
        self,
        threads: int | None,
        glossary: Given,
        exact_matches: bool,
        nbest: int | None = None,
    ) -> Request:
        if nbest is not None and not 1 <= nbest <= MAX_NBEST:
            raise SettingsError(f"nbest must be from 1 to {MAX_NBEST}, not {nbest}.")
        threads, glossaries = thread_count(threads), self._glossaries.for_call(glossary)
        with self._reading_stages():
            lessons = self._teacher.lessons(threads)
        return Request(
            threads, nbest, exact_matches=exact_matches, glossaries=glossaries, lessons=lessons
        )

    def _translator(self, system: str | None) -> Translator:
        name, systems = self._known(system), self.manifest.systems
        if name not in self._translators:
            statistical = next((systems[each] for each in STATISTICAL if each in systems), None)
            with self._reading_stages():
                self._translators[name] = Translator(
                    self.store, systems[name], self._features, self._device, statistical
                )
        return self._translators[name]

    def _reading_stages(self) -> AbstractContextManager[None]:
        return reading_stages(self.store, self.manifest, runs_own_code=bool(self._features))

    def _known(self, system: str | None) -> str:
        if not system:
            return self.default_system
        if canonical_name(system) not in self.manifest.systems:
            raise SettingsError(
                f"{self.folder} has no system {system!r}. It has: {', '.join(self.systems)}."
            )
        return canonical_name(system)


def _opened_again(folder: Path, manifest: Manifest, features: list[Feature], device: str) -> Model:
    if (model := Model(folder, features=features, device=device)).manifest != manifest:
        raise retrained(folder)
    return model
