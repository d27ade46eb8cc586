import json
import shutil

import pytest

import jethro
from jethro import ModelError

LINE = "La kato vidas la hundo granda."


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model.folder, tmp_path / "moved")


def translate_with_all(folder):
    model = jethro.load(folder)
    return [model.translate([LINE], system=system, threads=1) for system in model.systems]


def test_a_moved_folder_translates_the_same(model, copy):
    assert translate_with_all(copy) == translate_with_all(model.folder)


def test_a_folder_is_data_and_says_that_it_holds_the_text(model):
    files = [path for path in model.folder.rglob("[!.]*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".jsonl", ".npy", ".safetensors", ".model"}
    assert len({path.stat().st_mode for path in files}) == 1
    assert "holds the text" in (model.folder / "manifest.json").read_text()


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: data[:-9] + b"7" + data[-8:], None],
    ids=["truncated", "altered", "missing"],
)
def test_damage_to_any_file_is_named(damage, copy):
    for path in [path for path in (copy / "stages").rglob("*") if path.is_file()]:
        intact = path.read_bytes()
        path.unlink()
        if damage:
            path.write_bytes(damage(intact) if damage(intact) != intact else b"")
        model = jethro.load(copy)
        with pytest.raises(ModelError, match=rf"damaged.*{path.name}"):
            list(map(model.store.open, model.manifest.stages))
        path.write_bytes(intact)


@pytest.mark.parametrize(
    "pattern",
    [
        "rules-*/table/counts.npy",
        "*+*/weights.*",
        "*+nnjm-*/output.npy",
        "instances-*/familiar/rules.npy",
    ],
)
def test_translating_never_reads_a_damaged_file(pattern, copy):
    path = min((copy / "stages").glob(pattern))
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(ModelError, match="damaged"):
        translate_with_all(copy)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:100], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace('"eo"', '"de"'), "damaged"),
        (lambda text: json.dumps(json.loads(text) | {"version": 2}), "newer Jethro"),
        (lambda text: '{"name": "an app"}', "not a model"),
    ],
)
def test_a_wrong_manifest_is_explained(change, message, copy):
    path = copy / "manifest.json"
    path.write_text(change(path.read_text()))
    with pytest.raises(ModelError, match=message):
        jethro.load(copy)
