"""Altering a model as someone would who then mends its checksums."""

import json
import zlib

from jethro.training.manifest import digest


def stage_file(folder, role, name, system="phrase"):
    stages = json.loads((folder / "manifest.json").read_bytes())["model"]["systems"][system][
        "stages"
    ]
    return folder / "stages" / stages[role] / name


def change_seal(stage, change):
    seal = json.loads((stage / "stage.json").read_bytes())
    del seal["checksum"]
    change(seal["files"])
    (stage / "stage.json").write_text(json.dumps(seal | {"checksum": digest(seal)}))


def forge(path, data):
    """The file is a new one, since an open model may still map the old."""
    stage = next(each for each in path.parents if each.parent.name == "stages")
    path.unlink(missing_ok=True)
    path.write_bytes(data)
    change_seal(
        stage, lambda files: files.update({path.relative_to(stage).as_posix(): zlib.crc32(data)})
    )


def change_manifest(folder, change):
    stored = json.loads((folder / "manifest.json").read_bytes())
    change(stored["model"])
    (folder / "manifest.json").write_text(
        json.dumps(stored | {"checksum": digest(stored["model"])})
    )
