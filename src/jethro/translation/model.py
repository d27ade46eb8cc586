"""A trained model folder, opened for use."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from jethro.errors import InputError, ModelError, SettingsError
from jethro.files import replacing_bytes
from jethro.hardware import check_device, thread_count
from jethro.neural.settings import Switches
from jethro.smt.stateless import Feature
from jethro.text.tokens import Span
from jethro.training.manifest import Manifest
from jethro.training.own_features import by_name
from jethro.training.store import StageStore
from jethro.training.systems import CONTEXT_NETWORKS, STATISTICAL, canonical_name
from jethro.translation.disambiguation import Disambiguation
from jethro.translation.documents import translate_document
from jethro.translation.engines import Request
from jethro.translation.results import Translation
from jethro.translation.translator import Translator

if TYPE_CHECKING:
    from jethro.evaluation.scores import Evaluation

MAX_LINE_CHARACTERS = 100_000
MAX_NBEST = 1_000
_PAIRS_TO_TRUST_A_NETWORK = 100

AnyPath = str | PathLike[str]


def check_line(line: str, number: int) -> None:
    if len(line) > MAX_LINE_CHARACTERS:
        raise InputError(
            f"Line {number} has {len(line):,} characters, and the limit is "
            f"{MAX_LINE_CHARACTERS:,}. Split it into paragraphs."
        )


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
        exact_matches: bool = True,
        fuzzy_matches: bool = False,
        threads: int | None = None,
    ) -> list[Translation]:
        """One translation for each line, in order. `nbest` fills their `alternatives`.

        With `exact_matches`, a source that training had gets its stored translation.
        `fuzzy_matches` fills each result's `match`.
        """
        if isinstance(lines, str):
            raise TypeError("translate takes a list of lines: write translate([text])")
        if nbest is not None and not 1 <= nbest <= MAX_NBEST:
            raise SettingsError(f"nbest must be from 1 to {MAX_NBEST}, not {nbest}.")
        request = Request(
            thread_count(threads), nbest, exact_matches=exact_matches, fuzzy_matches=fuzzy_matches
        )
        return self._translate(list(lines), system, request)

    def translate_document(
        self,
        path: AnyPath,
        out: AnyPath | None = None,
        *,
        system: str | None = None,
        encoding: str = "utf-8",
        exact_matches: bool = True,
        threads: int | None = None,
    ) -> bytes:
        """Fill in a PO, XLIFF, HTML or SRT file. `out` is written atomically: it may be `path`."""

        def translate(texts: list[str]) -> list[str]:
            found = self.translate(
                texts, system=system, exact_matches=exact_matches, threads=threads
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
        with self._loading():
            evaluator = Evaluator(self.store, self.manifest)
        switches = Switches(keep_unknown, gate, pseudo_advice)
        request = Request(thread_count(threads), switches=switches, exact_matches=exact_matches)
        results = {name: self._translate(sources, name, request) for name in names}
        outputs = {name: [each.text for each in found] for name, found in results.items()}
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
                return self._translator(name).disambiguate(line, span, network, limit)
        raise SettingsError(
            f"{system or self.folder} has no ICDM or SCDM. Train a system such as hiero+icdm."
        )

    def export_moses(self, out: AnyPath, *, system: str | None = None) -> Path:
        """Write `phrase` or `hiero` into a new folder, and return the path of its `moses.ini`."""
        from jethro.training.exporting import export_system

        name = self._known(system or next((s for s in STATISTICAL if s in self.systems), "phrase"))
        if name not in STATISTICAL:
            raise SettingsError(f"Moses cannot run {name}. Export phrase or hiero.")
        return export_system(self.store, self.manifest.systems[name], Path(out))

    def _translate(
        self, lines: list[str], system: str | None, request: Request
    ) -> list[Translation]:
        for number, line in enumerate(lines, start=1):
            check_line(line, number)
        return self._translator(self._known(system or self.default_system)).translate(
            lines, request
        )

    def _translator(self, system: str) -> Translator:
        if system not in self._translators:
            with self._loading():
                self._translators[system] = Translator(
                    self.store, self.manifest.systems[system], self._features, self._device
                )
        return self._translators[system]

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except ModelError:
            if Manifest.read(self.store.folder.parent) == self.manifest:
                raise
            raise ModelError(f"{self.folder} has been trained again. Load it again.") from None

    def _known(self, system: str) -> str:
        if canonical_name(system) not in self.manifest.systems:
            raise SettingsError(
                f"{self.folder} has no system {system!r}. It has: {', '.join(self.systems)}."
            )
        return canonical_name(system)
