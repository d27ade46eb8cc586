"""A trained model folder, opened for use."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from jethro.corpus.lines import read_lines
from jethro.errors import InputError, ModelError, SettingsError
from jethro.hardware import check_device, thread_count
from jethro.training.manifest import Manifest
from jethro.training.store import StageStore
from jethro.translation.engines import Request
from jethro.translation.results import Translation
from jethro.translation.translator import Translator

if TYPE_CHECKING:
    from jethro.evaluation.scores import Evaluation

MAX_LINE_CHARACTERS = 100_000
MAX_NBEST = 1_000

AnyPath = str | PathLike[str]


def check_line(line: str, number: int) -> None:
    if len(line) > MAX_LINE_CHARACTERS:
        raise InputError(
            f"Line {number} has {len(line):,} characters, and the limit is "
            f"{MAX_LINE_CHARACTERS:,}. Split it into paragraphs."
        )


class Model:
    """The systems of one folder. Each is loaded when it is first used."""

    def __init__(self, folder: AnyPath, *, device: str = "cpu") -> None:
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
        return self.manifest.best_system

    def translate(
        self,
        lines: Iterable[str],
        *,
        system: str | None = None,
        nbest: int | None = None,
        threads: int | None = None,
    ) -> list[Translation]:
        """One translation for each line, in order. `nbest` fills their `alternatives`."""
        if isinstance(lines, str):
            raise TypeError("translate takes a list of lines: write translate([text])")
        if nbest is not None and not 1 <= nbest <= MAX_NBEST:
            raise SettingsError(f"nbest must be from 1 to {MAX_NBEST}, not {nbest}.")
        return self._translate(list(lines), system, Request(thread_count(threads), nbest))

    def evaluate(
        self,
        corpus: AnyPath,
        *,
        systems: str | Sequence[str] = (),
        references: Sequence[AnyPath] = (),
        keep_unknown: bool = False,
        threads: int | None = None,
    ) -> "Evaluation":
        """Score systems, by default all, on a corpus. P-values are against the first.

        `references` are files of further translations. With `keep_unknown`, networks write UNK
        as the advice paper's baselines do.
        """
        # These load slowly, and translating needs neither.
        from jethro.corpus.reading import read_corpus
        from jethro.evaluation.scores import score_systems

        manifest = self.manifest
        asked = [systems] if isinstance(systems, str) else systems or self.systems
        names = list(dict.fromkeys(map(self._known, asked)))
        pairs = read_corpus(Path(corpus), manifest.source, manifest.target)
        translations = [[pair.target for pair in pairs]]
        translations += [_read_reference(Path(path), len(pairs)) for path in references]
        sources = [pair.source for pair in pairs]
        request = Request(thread_count(threads), keep_unknown=keep_unknown)
        outputs = {
            name: [result.text for result in self._translate(sources, name, request)]
            for name in names
        }
        return score_systems(
            outputs, translations, language=manifest.target, tokenized=manifest.tokenized
        )

    def export_moses(self, out: AnyPath) -> Path:
        """Write `phrase` into a new folder for Moses, and return the path of its `moses.ini`."""
        from jethro.training.exporting import export_system

        return export_system(self.store, self.manifest.systems[self._known("phrase")], Path(out))

    def _translate(
        self, lines: list[str], system: str | None, request: Request
    ) -> list[Translation]:
        for number, line in enumerate(lines, start=1):
            check_line(line, number)
        name = self._known(system or self.default_system)
        if name not in self._translators:
            self._translators[name] = self._load(name)
        return self._translators[name].translate(lines, request)

    def _load(self, system: str) -> Translator:
        try:
            return Translator(self.store, self.manifest.systems[system], self._device)
        except ModelError:
            if Manifest.read(self.store.folder.parent) == self.manifest:
                raise
            raise ModelError(f"{self.folder} has been trained again. Load it again.") from None

    def _known(self, system: str) -> str:
        if system not in self.manifest.systems:
            raise SettingsError(
                f"{self.folder} has no system {system!r}. It has: {', '.join(self.systems)}."
            )
        return system


def _read_reference(path: Path, expected: int) -> list[str]:
    lines = read_lines(path)
    if len(lines) < expected or any(map(str.strip, lines[expected:])):
        raise InputError(
            f"{path} has {len(lines):,} lines, and the corpus has {expected:,}. "
            "A reference needs one line for each source line."
        )
    return lines[:expected]
