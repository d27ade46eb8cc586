"""The models that a server holds, and which of them a request means."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from babel import Locale

from jethro.errors import InputError, ModelError, SettingsError
from jethro.memory.glossary import Glossary
from jethro.text.languages import base_language, best_matches, script_of
from jethro.training.corpus_files import load_numbering
from jethro.training.faults import reading_stages
from jethro.training.manifest import FILE_NAME
from jethro.translation.model import Model

_DETECTED_CHARACTERS = 500


class Options(NamedTuple):
    system: str | None = None
    glossary: Path | None = None
    encoding: str = "utf-8"
    threads: int | None = None
    device: str = "cpu"


class Served:
    """One model folder. It is loaded again when it has been trained again."""

    def __init__(self, folder: Path, options: Options) -> None:
        self._folder, self._options, self.tag = folder, options, folder.resolve().name
        # A thread that has run a network keeps OpenMP's helpers for life. With more of those than
        # cores, all of them sleep between operations, and a lone sentence takes twice as long.
        with ThreadPoolExecutor(1) as passing:
            passing.submit(self._load).result()

    @property
    def model(self) -> Model:
        if self._version() != self._loaded:
            self._load()
        return self._model

    def options(self, glossary: Glossary | None = None) -> dict[str, Any]:
        """For a call of the model. A request's own glossary adds to the server's."""
        system, file, encoding, threads, _ = self._options
        glossaries = [glossary] if glossary else []
        try:
            glossaries += [self._model.read_glossary(file, encoding=encoding)] if file else []
        except InputError as error:  # It is no client's fault.
            raise ModelError(str(error)) from None
        return {"system": system, "glossary": glossaries, "threads": threads}

    def familiarity(self, text: str) -> float:
        """The share of the text's letters that are in words which the model was trained on."""
        tokens = self._numbering.source_codec.encode(text[:_DETECTED_CHARACTERS])
        letters = [(sum(map(str.isalpha, token.surface)), token.word) for token in tokens]
        known = sum(count for count, word in letters if word in self._numbering.source_vocabulary)
        return known / max(sum(count for count, _ in letters), 1)

    def _load(self) -> None:
        version, model = self._version(), Model(self._folder, device=self._options.device)
        self._model, self._loaded = model, version
        self.source, self.target = model.manifest.source, model.manifest.target
        with reading_stages(model.store, model.manifest):
            system = model.manifest.systems[model.default_system]
            self._numbering = load_numbering(model.store, system)
            word = next(filter(str.isalpha, self._numbering.source_vocabulary.words), "a")
        # Any mistake shows now, and the first request waits for no loading.
        model.translate([word], exact_matches=False, **self.options())

    def _version(self) -> tuple[int, int] | None:
        manifest = self._folder / FILE_NAME
        return ((s := manifest.stat()).st_ino, s.st_mtime_ns) if manifest.is_file() else None


class Catalogue:
    def __init__(self, folders: Sequence[Path], options: Options) -> None:
        self.models = [Served(folder, options) for folder in folders]
        if len({(each.source, each.target, each.tag) for each in self.models}) < len(folders):
            raise SettingsError("Two models have the same languages and name. Rename a folder.")

    def find(self, source: str | None, target: str | None, tag: str = "") -> list[Served]:
        """Those that fit best, in the order that they were named. None stands for any language."""
        found = [each for each in self.models if tag in ("", each.tag)]
        if source is not None:
            found = [found[at] for at in _matches(source, [each.source for each in found])]
        if target is not None:
            found = [found[at] for at in _matches(target, [each.target for each in found])]
        if not found:
            held = ", ".join(f"{each.source} to {each.target} ({each.tag})" for each in self.models)
            wanted = f"{source or 'any language'} to {target or 'any'}" + f" ({tag})" * bool(tag)
            raise InputError(f"There is no model for {wanted}. The server has: {held}.")
        return found

    def languages(self) -> list[dict[str, object]]:
        """A variety is also listed under its language, which is all that some clients look for."""
        targets: dict[str, dict[str, None]] = {}
        for each in self.models:
            for code in _names(each.source):
                targets.setdefault(code, {}).update(_names(each.target))
            targets |= {code: targets.get(code, {}) for code in _names(each.target)}
        names = Locale("en").languages
        return [
            {"code": code, "name": names.get(base_language(code), code), "targets": [*own]}
            for code, own in targets.items()
        ]


def _matches(code: str, held: list[str]) -> list[int]:
    """Another region's model will do, but not another script's."""
    alike = [
        at
        for at, each in enumerate(held)
        if (base_language(each), script_of(each)) == (base_language(code), script_of(code))
    ]
    return best_matches(code, held) or alike


def _names(code: str) -> dict[str, None]:
    return dict.fromkeys([code, base_language(code)])
