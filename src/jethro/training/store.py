"""Stages on disk: folders of files that never change, each sealed with their checksums."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import Any

from jethro.errors import UNREADABLE, ModelError
from jethro.files import sync_folder
from jethro.training.checksums import Checksums
from jethro.training.manifest import FORMAT_VERSION, STAGES, damaged, digest

_SEAL = "stage.json"
STAGE_NAME = re.compile(r"[a-z_+]+-[0-9a-f]{16}")


def stage_name(kind: str, *inputs: Any) -> str:
    """A stage is named by all that its files depend on: earlier stages, data and settings."""
    return f"{kind}-{digest([FORMAT_VERSION, *inputs])}"


class StageStore:
    def __init__(self, model_folder: Path, *, thorough: bool = False) -> None:
        """With `thorough`, even a large file that has passed before is read in full."""
        self.folder = model_folder / STAGES
        self._checksums = Checksums(model_folder, trust_notes=not thorough)
        self._verified: set[Path] = set()

    def open(self, name: str, *parts: str) -> Path:
        """The folder of a stage, verified first.

        `parts` names the files or folders that will be read, if not all of them.
        """
        path, sealed = self.folder / name, self._read_seal(name)["files"]
        # Names come from the disk and never from the seal, so none can lead elsewhere.
        held = _files_in(path)
        if missing := sealed.keys() - held.keys():
            raise damaged(path / _SEAL, f"lists {min(missing)!r}, which is missing")
        if added := held.keys() - {_SEAL, *sealed}:
            raise damaged(held[min(added)], "is no part of its stage")
        wanted = {
            file: sealed[relative]
            for relative, file in held.items()
            if relative in sealed and file not in self._verified
            if _is_among(relative, parts)
        }
        for file, checksum in zip(wanted, self._checksums.of([*wanted]), strict=True):
            if checksum != wanted[file]:
                raise damaged(file, "does not match its checksum")
            self._verified.add(file)
        return path

    def holds(self, name: str) -> bool:
        try:
            self.open(name)
        except ModelError:
            return False
        return True

    def digest(self, name: str, *parts: str) -> str:
        """Of a stage's contents, or of some `parts`, for the name of one that reads those."""
        files = self._read_seal(name)["files"].items()
        return digest({file: checksum for file, checksum in files if _is_among(file, parts)})

    def seconds(self, name: str) -> float:
        """How long the stage took to build."""
        return float(self._read_seal(name)["seconds"])

    def add(self, name: str, built: Path, seconds: float) -> None:
        """Seal a finished folder and move it in."""
        files = _files_in(built)
        checksums = dict(zip(files, self._checksums.of([*files.values()]), strict=True))
        write_json(built / _SEAL, with_checksum({"seconds": round(seconds, 2), "files": checksums}))
        for file in [*files.values(), built / _SEAL]:
            with file.open("ab") as stream:
                os.fsync(stream.fileno())
        for folder in {built, *(file.parent for file in files.values())}:
            sync_folder(folder)
        self.folder.mkdir(exist_ok=True)
        built.rename(self.folder / name)
        sync_folder(self.folder)
        self._verified.update(self.folder / name / file for file in files)

    def remove(self, name: str, scratch: Path) -> None:
        """It is moved away first, so that a reader finds all of its files or none."""
        if (self.folder / name).is_dir():
            shutil.rmtree(retired := scratch / "retired", ignore_errors=True)
            (self.folder / name).rename(retired)
            shutil.rmtree(retired, ignore_errors=True)
        (self.folder / name).unlink(missing_ok=True)

    def _read_seal(self, name: str) -> dict[str, Any]:
        if not STAGE_NAME.fullmatch(name):
            raise damaged(self.folder, f"cannot have a stage {name!r}", rebuilds=False)
        path = self.folder / name / _SEAL
        try:
            if seal := read_checked(path):
                return {"seconds": float(seal["seconds"]), "files": {**seal["files"]}}
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            raise damaged(path, "is missing") from None
        except UNREADABLE:
            raise damaged(path, "cannot be read") from None
        raise damaged(path, "does not match its checksum")


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=2, default=vars), encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def with_checksum(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"checksum": digest(fields)}


def read_checked(path: Path) -> dict[str, Any] | None:
    """The fields that `with_checksum` was given, or None if they have changed."""
    fields: dict[str, Any] = read_json(path)
    return fields if fields.pop("checksum") == digest(fields) else None


def _files_in(folder: Path) -> dict[str, Path]:
    """By their paths within it. Hidden ones, left by file managers or shards, are never read."""
    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = (name for name in folders if name[0] != ".")
        files += (Path(parent, name) for name in names if name[0] != ".")
    return {file.relative_to(folder).as_posix(): file for file in sorted(files)}


def _is_among(file: str, parts: tuple[str, ...]) -> bool:
    """No parts stand for all."""
    return not parts or file.partition("/")[0] in parts
