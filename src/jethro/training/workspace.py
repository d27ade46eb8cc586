"""A model folder while it is trained. Readers see only what the manifest has published."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from jethro import _native
from jethro.errors import ModelError, SettingsError
from jethro.files import PARTIAL_SUFFIX, remove_abandoned, sync_folder, writing_model
from jethro.memory import glossary, lessons
from jethro.text.languages import base_language, normal_code
from jethro.training import manifest as manifest_file
from jethro.training.faults import inconsistent
from jethro.training.manifest import SCRATCH, Manifest, SystemRecord, is_language_name
from jethro.training.store import STAGE_NAME, StageStore

_LOCK = ".jethro.lock"


@dataclass(frozen=True)
class Purpose:
    """What a run is to make of a folder."""

    source: str
    target: str
    tokenized: bool
    corpus_stage: str
    # The systems that it trains. An import trains none.
    systems: list[str]
    # Whether it may drop systems that came from other data.
    replace: bool


def check_destination(folder: Path) -> None:
    """Training may write only into a new folder, an empty one or a model."""
    # Listed first, because another run writes its manifest before anything that would be foreign.
    is_taken = folder.exists() and (not folder.is_dir() or any(map(_is_foreign, folder.iterdir())))
    if (folder / manifest_file.FILE_NAME).exists():
        Manifest.read(folder)
    elif is_taken:
        raise ModelError(f"{folder} holds something other than a model. Choose a new folder.")


def _is_foreign(path: Path) -> bool:
    """A run that was killed before its first manifest can have left these two files."""
    is_ours = path.name == _LOCK or path.match(f".{manifest_file.FILE_NAME}.*{PARTIAL_SUFFIX}")
    return not is_ours or path.is_symlink()


@contextmanager
def open_workspace(folder: Path, purpose: Purpose) -> Iterator["Workspace"]:
    """Hold the folder for one training run."""
    for language in (purpose.source, purpose.target):
        if not is_language_name(language):
            raise SettingsError(f"{language!r} cannot name a language. Use a code, such as zh.")
    with writing_model(folder), _locked(folder):
        check_destination(folder)
        remove_abandoned(folder / manifest_file.FILE_NAME)
        if not (folder / manifest_file.FILE_NAME).exists():
            _blank(purpose).write(folder)
        workspace = Workspace(folder, purpose)
        try:
            yield workspace
        except _native.InconsistentData as error:
            raise inconsistent(folder) from error
        workspace.finish()


def _locked(folder: Path) -> AbstractContextManager[object]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise ModelError(f"Another run is training {folder}. Wait for it to end.") from None


def _blank(purpose: Purpose) -> Manifest:
    return Manifest(purpose.source, purpose.target, purpose.tokenized)


def _languages(model: Manifest | Purpose) -> tuple[str, str]:
    return base_language(model.source), base_language(model.target)


def _check_replacement(folder: Path, earlier: Manifest, purpose: Purpose) -> None:
    """Systems of other data cannot stay, and only those that are trained again go unasked."""
    held = normal_code(earlier.source), normal_code(earlier.target)
    if held != (normal_code(purpose.source), normal_code(purpose.target)) or not purpose.systems:
        raise ModelError(
            f"{folder} holds a model from {earlier.source} to {earlier.target}. "
            "Choose another folder, or pass --replace to lose that model."
        )
    if any(system.is_imported for system in earlier.systems.values()):
        raise ModelError(
            f"{folder} holds a model imported from Moses, to which nothing can be added. "
            "Choose another folder, or pass --replace to lose that model."
        )
    if lost := [name for name in earlier.systems if name not in purpose.systems]:
        raise ModelError(
            f"{folder} was trained with another corpus, --dev, --tokenized or [corpus] setting, "
            f"so this run would remove {', '.join(lost)}. Name them with --system to train them "
            "again, choose another folder, or pass --replace to lose them."
        )


class Workspace:
    def __init__(self, folder: Path, purpose: Purpose) -> None:
        earlier = Manifest.read(folder)
        same_data = purpose.corpus_stage in earlier.stages
        self._replaces_model = bool(earlier.systems) and not same_data
        if self._replaces_model and not purpose.replace:
            _check_replacement(folder, earlier, purpose)

        # Those that the run has to train again before it may replace them.
        self._owed = [] if purpose.replace or same_data else [*earlier.systems]
        self._changes_languages = _languages(earlier) != _languages(purpose)
        self.folder = folder
        self.manifest = earlier if same_data else _blank(purpose)
        self.store = StageStore(folder, thorough=True)
        # What a killed run resumes from.
        self.scratch = folder / SCRATCH
        self.scratch.mkdir(exist_ok=True)

    def stage(self, name: str, build: Callable[[Path], None]) -> Path:
        """The folder of a stage. Unless it exists, `build` fills it first."""
        if not self.store.holds(name):
            started = time.monotonic()
            folder = self.scratch / name
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            try:
                build(folder)
                self.store.remove(name, self.scratch)  # a damaged one
                self.store.add(name, folder, time.monotonic() - started)
            except OSError:  # A disk that is full gets its room back.
                shutil.rmtree(folder, ignore_errors=True)
                raise
        return self.store.open(name)

    def stage_of(self, system: str, role: str) -> Path:
        """The folder of one of a published system's stages."""
        return self.store.open(self.manifest.systems[system].stages[role])

    def publish(self, name: str, system: SystemRecord) -> None:
        """Make a system usable now, unless that would retire a model which is still whole."""
        self.manifest = replace(self.manifest, systems=self.manifest.systems | {name: system})
        if not self._replaces_model:
            self.manifest.write(self.folder)

    def finish(self) -> None:
        if lost := [name for name in self._owed if name not in self.manifest.systems]:
            raise ModelError(
                f"Too little time was left to train {', '.join(lost)} again, so {self.folder} "
                "keeps its earlier model. Raise --minutes, or pass --replace to lose them."
            )
        if self._changes_languages:  # Only --replace gets here, which gives that model up.
            for name in (lessons.FILE_NAME, glossary.FILE_NAME):
                (self.folder / name).unlink(missing_ok=True)
        self.manifest.write(self.folder)
        sync_folder(self.folder)
        for stage in [*self.store.folder.iterdir()]:
            if STAGE_NAME.fullmatch(stage.name) and stage.name not in self.manifest.stages:
                self.store.remove(stage.name, self.scratch)
        shutil.rmtree(self.scratch, ignore_errors=True)  # A late worker may still be writing there.
