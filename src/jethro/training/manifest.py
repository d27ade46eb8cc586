"""The manifest, which names a model's systems and the stages that each one reads."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self, get_args

from jethro.errors import UNREADABLE, ModelError
from jethro.files import replacing
from jethro.training.systems import FEATURE_NETWORKS, Kind

FILE_NAME = "manifest.json"
STAGES, SCRATCH = "stages", "unfinished"
FORMAT = "jethro-model"
FORMAT_VERSION = 1
NOTICE = (
    "This folder holds the text that the model was trained on. Share it as you would that text."
)


def digest(value: Any) -> str:
    """A short, stable hash of JSON data, in which dataclasses may stand."""
    encoded = json.dumps(value, sort_keys=True, default=vars).encode()
    return hashlib.sha256(encoded).hexdigest()[:16]


def damaged(path: Path, problem: str, *, rebuilds: bool = True) -> ModelError:
    """`rebuilds` says that training would mend it, as it does a stage that fails its checksums."""
    remedy = "run its training again" if rebuilds else "train into a new folder"
    return ModelError(f"The model is damaged: {path} {problem}. Restore it, or {remedy}.")


@dataclass(frozen=True)
class SystemRecord:
    kind: Kind
    # From a role, such as "corpus" or "rules", to the name of a stage.
    stages: dict[str, str]
    # The settings of the decoder or of the beam search.
    search: dict[str, Any]
    # Longer sentences are translated in parts.
    max_words: int
    # On the dev pairs that no tuning saw. An imported system has none.
    dev_bleu: float | None = None
    dev_pairs: int = 0
    # What a statistical system adds to the one that its kind names.
    features: list[str] = field(default_factory=list)
    # The systems that a combined one pools, as they were when it was tuned.
    members: dict[str, "SystemRecord"] = field(default_factory=dict)

    @classmethod
    def of(cls, stored: dict[str, Any]) -> Self:
        members = {name: cls.of(member) for name, member in stored.get("members", {}).items()}
        record = replace(cls(**stored), members={**members})
        if not record._is_sound:
            raise ValueError
        return record

    @property
    def _is_sound(self) -> bool:
        return (
            self.kind in get_args(Kind)
            and "corpus" in self.stages
            and all(isinstance(name, str) for name in [*self.stages.values(), *self.features])
            and isinstance(self.dev_bleu, int | float | None)
            and isinstance(self.dev_pairs, int)
            and isinstance(self.max_words, int)
            and self.max_words > 0
        )

    @property
    def own_features(self) -> list[str]:
        """Those that the user wrote, and has to supply."""
        return [name for name in self.features if name not in FEATURE_NETWORKS]

    @property
    def is_imported(self) -> bool:
        return "rules" in self.stages and "alignment" not in self.stages


@dataclass(frozen=True)
class Manifest:
    source: str
    target: str
    tokenized: bool
    systems: dict[str, SystemRecord] = field(default_factory=dict)

    @property
    def stages(self) -> list[str]:
        """In the order in which they are built."""
        systems = (each for top in self.systems.values() for each in (*top.members.values(), top))
        return list(dict.fromkeys(stage for system in systems for stage in system.stages.values()))

    def write(self, folder: Path) -> None:
        model = asdict(self)
        header = {"format": FORMAT, "version": FORMAT_VERSION, "notice": NOTICE}
        with replacing(folder / FILE_NAME) as file:
            json.dump(header | {"checksum": digest(model), "model": model}, file, indent=2)

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / FILE_NAME
        if not path.is_file():
            problem = f"it has no {FILE_NAME}" if folder.is_dir() else "there is no such folder"
            raise ModelError(f"{folder} is not a model: {problem}. Make one with `jethro train`.")
        try:
            _refuse_links(folder)
            stored = json.loads(path.read_bytes())
            if stored.get("format") != FORMAT:
                raise ModelError(f"{folder} is not a model: another program wrote its {FILE_NAME}.")
            if stored["version"] > FORMAT_VERSION:
                raise ModelError(
                    f"{folder} was saved by a newer Jethro, in format {stored['version']}. "
                    f"This one reads up to format {FORMAT_VERSION}: upgrade Jethro."
                )
            model = stored["model"]
            if digest(model) != stored["checksum"]:
                raise damaged(path, "does not match its checksum", rebuilds=False)
            systems = {name: SystemRecord.of(record) for name, record in model["systems"].items()}
            manifest = cls(**model | {"systems": systems})
            if not (is_language_name(manifest.source) and is_language_name(manifest.target)):
                raise ValueError
            return manifest
        except UNREADABLE:
            raise damaged(path, "cannot be read as a manifest", rebuilds=False) from None


def is_language_name(name: str) -> bool:
    """It becomes the suffix of a corpus' files, so it may lead to no other folder."""
    return isinstance(name, str) and not {*name} & {*"/\\\0"}


def _refuse_links(folder: Path, part: str = "") -> None:
    """A link would be read, or written, outside the model. A pipe would never answer."""
    # Training may be removing what is listed here.
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            within = part or entry.name
            if entry.is_dir(follow_symlinks=False):
                # Another user's unfinished work may be closed to us, and then is never touched.
                if within == STAGES or (within == SCRATCH and os.access(entry, os.X_OK)):
                    _refuse_links(Path(entry), within)
            elif not entry.is_file(follow_symlinks=False) and os.path.lexists(entry):
                raise ModelError(
                    f"{entry.path} is a link or a special file, which a model may not hold. "
                    "Put a plain file or folder in its place."
                )
