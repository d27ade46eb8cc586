"""Stages on disk: folders of files that never change, each sealed with their checksums."""

import json
import os
import re
from pathlib import Path
from typing import Any

from zlib_ng import zlib_ng

from jethro.errors import ModelError
from jethro.training.manifest import FORMAT_VERSION, damaged, digest

_SEAL = "stage.json"
STAGE_NAME = re.compile(r"[a-z_+]+-[0-9a-f]{16}")


def stage_name(kind: str, *inputs: Any) -> str:
    """A stage is named by all that its files depend on: earlier stages, data and settings."""
    return f"{kind}-{digest([FORMAT_VERSION, *inputs])}"


class StageStore:
    def __init__(self, model_folder: Path) -> None:
        self.folder = model_folder / "stages"
        self._verified: set[Path] = set()

    def open(self, name: str, *parts: str) -> Path:
        """The folder of a stage, verified first, because native code trusts what it maps.

        `parts` names the files or folders that will be read, if not all of them.
        """
        path = self.folder / name
        for file, checksum in self._read_seal(name)["files"].items():
            if (parts and file.partition("/")[0] not in parts) or path / file in self._verified:
                continue
            if not (path / file).is_file():
                raise damaged(path / file, "is missing")
            if _checksum(path / file) != checksum:
                raise damaged(path / file, "does not match its checksum")
            self._verified.add(path / file)
        return path

    def holds(self, name: str) -> bool:
        try:
            self.open(name)
        except ModelError:
            return False
        return True

    def seconds(self, name: str) -> float:
        """How long the stage took to build."""
        return float(self._read_seal(name)["seconds"])

    def add(self, name: str, built: Path, seconds: float) -> None:
        """Seal a finished folder and move it in."""
        # Hidden files are what is left of spilling, and may vanish at any time.
        files = sorted(
            path
            for path in built.rglob("*")
            if path.is_file() and not path.relative_to(built).parts[0].startswith(".")
        )
        seal = {
            "seconds": round(seconds, 1),
            "files": {file.relative_to(built).as_posix(): _checksum(file) for file in files},
        }
        write_json(built / _SEAL, seal | {"checksum": digest(seal)})
        for file in [*files, built / _SEAL]:
            with file.open("ab") as stream:
                os.fsync(stream.fileno())
        self.folder.mkdir(exist_ok=True)
        built.rename(self.folder / name)
        self._verified.update(self.folder / name / file.relative_to(built) for file in files)

    def _read_seal(self, name: str) -> dict[str, Any]:
        if not STAGE_NAME.fullmatch(name):
            raise damaged(self.folder, f"cannot have a stage {name!r}")
        path = self.folder / name / _SEAL
        try:
            seal: dict[str, Any] = read_json(path)
            if seal.pop("checksum") == digest(seal):
                return seal
        except FileNotFoundError:
            raise damaged(path, "is missing") from None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise damaged(path, "cannot be read") from None
        raise damaged(path, "does not match its checksum")


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=2, default=vars), encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _checksum(path: Path) -> int:
    """zlib-ng's CRC-32 is zlib's, several times faster, and every start of a model waits for it."""
    checksum, block = 0, memoryview(bytearray(1 << 18))
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(block):
            checksum = zlib_ng.crc32(block[:size], checksum)
    return checksum
