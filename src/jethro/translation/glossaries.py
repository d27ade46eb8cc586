"""The glossaries of a call: the one that it names, and the one that the model holds."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path

from jethro.corpus.pairs import Pair
from jethro.memory.glossary import FILE_NAME, Glossary

# A file, or from each source term to its target, or to its forms.
GlossarySource = str | PathLike[str] | Mapping[str, str | Sequence[str]] | Glossary
# Of several, the first that has a term wins.
Given = GlossarySource | list[GlossarySource] | None


def glossary_of(terms: Mapping[str, str | Sequence[str]]) -> Glossary:
    return Glossary.of(
        Pair(source, form)
        for source, forms in terms.items()
        for form in ([forms] if isinstance(forms, str) else forms or [""])
    )


class Glossaries:
    """A file is read again only when it has changed."""

    def __init__(self, folder: Path, source: str, target: str) -> None:
        self._folder, self._languages = folder, (source, target)
        self._files: dict[Path, tuple[object, Glossary]] = {}

    def for_call(self, given: Given) -> list[Glossary]:
        named = given if isinstance(given, list) else [] if given is None else [given]
        return [*filter(None, [*map(self.read, named), self.stored()])]

    def read(self, given: GlossarySource, encoding: str = "utf-8") -> Glossary:
        if isinstance(given, Glossary):
            return given
        if isinstance(given, Mapping):
            return glossary_of(given)
        from jethro.corpus.termbases import read_termbase  # Slow to import.

        return self._file(
            Path(given), lambda path: Glossary.of(read_termbase(path, *self._languages, encoding))
        )

    def stored(self) -> Glossary:
        path = self._folder / FILE_NAME
        return self._file(path, Glossary.load) if path.exists() else Glossary({})

    def store(self, glossary: Glossary) -> None:
        glossary.save(self._folder)

    def _file(self, path: Path, read: Callable[[Path], Glossary]) -> Glossary:
        if not path.is_file():  # The reader knows what to say, and a pipe has no version.
            return read(path)
        status = path.stat()
        version = status.st_ino, status.st_size, status.st_mtime_ns
        if (held := self._files.get(path)) is None or held[0] != version:
            self._files[path] = held = version, read(path)
        return held[1]
