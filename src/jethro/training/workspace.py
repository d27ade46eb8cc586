"""A model folder while it is trained. Readers see only what the manifest has published."""

import logging
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from jethro.errors import ModelError
from jethro.files import PARTIAL_SUFFIX
from jethro.training import manifest as manifest_file
from jethro.training.manifest import Manifest, SystemRecord
from jethro.training.store import STAGE_NAME, StageStore

log = logging.getLogger(__name__)

_LOCK = ".jethro.lock"


def check_destination(folder: Path, source: str, target: str) -> None:
    """Training may write into a new or empty folder, or a model of the same languages."""
    if (folder / manifest_file.FILE_NAME).exists():
        held = Manifest.read(folder)
        if held.systems and (held.source, held.target) != (source, target):
            raise ModelError(
                f"{folder} holds a model from {held.source} to {held.target}. "
                "Choose another folder, or remove that one first."
            )
    elif folder.exists() and (not folder.is_dir() or any(map(_is_foreign, folder.iterdir()))):
        raise ModelError(f"{folder} holds something other than a model. Choose a new folder.")


def _is_foreign(path: Path) -> bool:
    """A run that was killed before its first manifest can have left these two files."""
    return path.name != _LOCK and not path.match(f".{manifest_file.FILE_NAME}.*{PARTIAL_SUFFIX}")


@contextmanager
def open_workspace(folder: Path, blank: Manifest, corpus_stage: str) -> Iterator["Workspace"]:
    """Hold the folder for one training run, on the corpus that `corpus_stage` names."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise ModelError(f"Another run is training {folder}. Wait for it to end.") from None
    with lock:
        check_destination(folder, blank.source, blank.target)
        if not (folder / manifest_file.FILE_NAME).exists():
            blank.write(folder)
        workspace = Workspace(folder, blank, corpus_stage)
        yield workspace
        workspace.finish()


class Workspace:
    def __init__(self, folder: Path, blank: Manifest, corpus_stage: str) -> None:
        self.folder = folder
        self.store = StageStore(folder)
        # What a killed run resumes from.
        self.scratch = folder / "unfinished"
        self.scratch.mkdir(exist_ok=True)

        earlier = Manifest.read(folder)
        self._replaces_model = bool(earlier.systems) and corpus_stage not in earlier.stages
        self.manifest = earlier if corpus_stage in earlier.stages else blank
        if self._replaces_model:
            log.warning(
                "%s was trained on other data. When this run ends, it replaces all of: %s",
                folder,
                ", ".join(earlier.systems),
            )

    def stage(self, name: str, build: Callable[[Path], None]) -> Path:
        """The folder of a stage. Unless it exists, `build` fills it first."""
        if not self.store.holds(name):
            started = time.monotonic()
            folder = self.scratch / name
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            shutil.rmtree(self.store.folder / name, ignore_errors=True)  # a damaged one
            self.store.add(name, folder, time.monotonic() - started)
        return self.store.open(name)

    def publish(self, name: str, system: SystemRecord) -> None:
        """Make a system usable now, unless that would retire a model which is still whole."""
        self.manifest = replace(self.manifest, systems=self.manifest.systems | {name: system})
        if not self._replaces_model:
            self.manifest.write(self.folder)

    def finish(self) -> None:
        self.manifest.write(self.folder)
        shutil.rmtree(self.scratch)
        for stage in self.store.folder.iterdir():
            if STAGE_NAME.fullmatch(stage.name) and stage.name not in self.manifest.stages:
                shutil.rmtree(stage)
