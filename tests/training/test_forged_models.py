"""Folders whose checksums are right, and whose contents are not."""

import io
import json
import os
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from forging import change_manifest, change_seal, forge, stage_file
from toy_language import QUICK, toy_pairs, write_corpus

import jethro
from jethro import ModelError, SettingsError

# For a longer search than the suite has time for.
ROUNDS = int(os.environ.get("JETHRO_FUZZ_ROUNDS", 1))
LINES = ["La kato granda vidas la muso eta.", "La leono amas la hundo ruga xyz 7."]


def translate(folder, system):
    options = {"nbest": 3, "confidence": True, "fuzzy_matches": True, "threads": 2}
    return jethro.load(folder).translate(LINES, system=system, **options)


def learn(folder, _):
    jethro.load(folder).learn(LINES[0], "The big cat sees the small mouse.")


def export(folder, system):
    for path in (folder.parent / "moses").glob("*"):
        path.unlink()
    jethro.load(folder).export_moses(folder.parent / "moses", system=system)


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def altered_array(data, rng):
    array = np.load(io.BytesIO(data))
    match rng.randrange(10) if array.size else 0:
        case 0:
            return npy(rng.choice([array.ravel(), array[None], np.zeros(3, array.dtype)]))
        case 1:
            return npy(rng.choice([array[:0], array[:-1], array[..., :1], array.view(np.uint8)]))
        case 2:
            return rng.choice([data[:-4], data[:60], b""])
    values = (array[rng.choice(array.dtype.names)] if array.dtype.names else array).flat
    size, top = array.size, np.max(values).item()
    if isinstance(top, float):
        choices = [np.nan, np.inf, -np.inf, 3e38, 0.0]
    else:  # Larger ones would have NumPy count for seconds.
        choices = [-(2**31), -3, -2, -1, 0, 1, 2, 255, top, top + 1, 2**22]
    for _ in range(rng.randint(1, 2)):
        # The commonest words and phrases come first, so a translation reads those.
        places = rng.choices(
            range(min(size, rng.choice([40, size]))), k=rng.choice([1, 9, size * 9])
        )
        value = rng.choice([*choices, values[rng.randrange(size)]])
        values[places] = np.array(value).astype(values.base.dtype)
    return npy(array)


def altered_value(value, rng):
    if isinstance(value, dict | list) and value and rng.random() < 0.9:
        key = rng.choice([*value] if isinstance(value, dict) else range(len(value)))
        if rng.random() < 0.15:
            del value[key]
        else:
            value[key] = altered_value(value[key], rng)
        return value
    return rng.choice([None, -1, 0, 3, 300, 2**70, 0.5, float("nan"), "", "../x", "\ud800", [], {}])


def altered(path, data, rng):
    if path.suffix == ".npy":
        return altered_array(data, rng)
    if path.suffix == ".json":
        return json.dumps(altered_value(json.loads(data), rng)).encode()
    at = rng.randrange(min(len(data), 2000))
    return data[:at] + rng.choice([b"", rng.randbytes(1) + data[at + 1 :]])


def is_refused(use, folder, system):
    try:
        use(folder, system)
    except (ModelError, SettingsError):  # The second is for a feature that nobody supplies.
        return True
    return False


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("system", "role", "pattern", "use", "count"),
    [
        ("phrase", "rules", "*/*", translate, 120),
        ("hiero", "rules", "table/*", translate, 120),
        ("hiero", "rules", "table/*", export, 40),
        ("phrase", "language_model", "*", translate, 30),
        ("hiero", "language_model", "*.npy", translate, 20),
        ("phrase", "language_model", "*", export, 15),
        ("phrase", "tuning", "*", translate, 10),
        ("phrase", "corpus", "**/*.*", translate, 60),
        ("phrase", "alignment", "aligner/*", learn, 40),
        ("hiero+nnjm", "nnjm", "*.npy", translate, 40),
        ("hiero+nnjm", "rules", "table/*", translate, 40),
        ("phrase+scdm", "scdm", "[sw]*", translate, 10),
        ("phrase+scdm", "instances", "familiar/*", translate, 5),
        ("rnnsearch+advice", "network", "advi[cs]*/**/*.npy", translate, 40),
        ("rnnsearch+advice", "network", "[asw]*.*", translate, 20),
        ("transformer", "network", "*.*", translate, 20),
    ],
)
def test_an_altered_file_gives_a_translation_or_a_model_error(
    system, role, pattern, use, count, small_folder
):
    files = stage_file(small_folder, role, "", system).glob(pattern)
    files = sorted(each for each in files if each.name not in ("stage.json", "training.json"))
    rng, refused = random.Random(system + role + pattern), 0
    for path in (files * count * ROUNDS)[: count * ROUNDS]:
        intact = path.read_bytes()
        forge(path, altered(path, intact, rng))
        refused += is_refused(use, small_folder, system)
        forge(path, intact)
    assert refused
    assert not is_refused(use, small_folder, system)


@pytest.mark.parametrize("system", ["phrase", "hiero+nnjm", "rnnsearch"])
def test_an_altered_manifest_gives_a_translation_or_a_model_error(system, small_folder):
    path, rng, refused = small_folder / "manifest.json", random.Random(system), 0
    intact = path.read_bytes()

    def change(model):
        model["systems"] = {system: model["systems"][system]}
        altered_value(rng.choice([model, model["systems"][system]]), rng)

    for _ in range(60 * ROUNDS):
        change_manifest(small_folder, change)
        refused += is_refused(translate, small_folder, system)
        path.write_bytes(intact)
    assert refused


@pytest.mark.parametrize("name", ["taught.jsonl", "glossary.json"])
def test_altered_lessons_or_terms_give_a_translation_or_a_model_error(name, small_folder):
    path, rng, refused = small_folder / name, random.Random(name), 0
    intact = path.read_text()
    header, stored, _ = intact.splitlines() if name == "taught.jsonl" else ("", intact, "")
    for _ in range(60 * ROUNDS):
        path.write_text(f"{header}\n{json.dumps(altered_value(json.loads(stored), rng))}\n")
        refused += is_refused(translate, small_folder, "phrase")
    assert refused


@pytest.mark.parametrize(
    ("system", "role", "name", "change"),
    [
        ("phrase", "rules", "table/first_child.npy", lambda a: a * 0),
        ("phrase", "rules", "table/first_rule.npy", lambda a: a * 1000),
        ("phrase", "rules", "table/rule_targets.npy", lambda a: a + len(a)),
        ("phrase", "rules", "table/target_words.npy", lambda a: a * 0 - 1),
        ("phrase", "rules", "table/links.npy", lambda a: a + 30),
        ("phrase", "rules", "table/reordering_scores.npy", lambda a: a * np.nan),
        ("hiero", "rules", "table/target_words.npy", lambda a: np.where(a < 0, -2, a)),
        ("hiero", "rules", "table/translation_scores.npy", lambda a: a[:-1]),
        ("hiero", "language_model", "table.npy", np.zeros_like),
        ("hiero", "language_model", "offsets.npy", lambda a: a * 2),
        ("hiero+nnjm", "nnjm", "history.npy", lambda a: a[:2]),
        ("rnnsearch+advice", "network", "advisor/candidates/scores.npy", lambda a: a[:3]),
        ("phrase", "alignment", "aligner/jumps.npy", lambda a: a[:, :5]),
    ],
)
def test_native_code_refuses_what_it_would_index_by(system, role, name, change, small_folder):
    path = stage_file(small_folder, role, name, system)
    forge(path, npy(change(np.load(path))))
    with pytest.raises(ModelError, match="do not fit together"):
        (learn if role == "alignment" else translate)(small_folder, system)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize(
    "name", ["advisor/weights.npy", "advisor/candidates/words.npy", "weights.safetensors"]
)
@pytest.mark.parametrize("pack", [pickle.dumps, lambda trap: npy(np.array([trap]))])
def test_a_pickle_is_never_run(name, pack, small_folder, tmp_path):
    forge(
        stage_file(small_folder, "network", name, "rnnsearch+advice"), pack(Trap(tmp_path / "ran"))
    )
    with pytest.raises(ModelError):
        translate(small_folder, "rnnsearch+advice")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["../../../expected.json", "/dev/zero", "table/../stage.json"])
def test_a_seal_cannot_name_another_path(name, small_folder):
    change_seal(stage_file(small_folder, "rules", ""), lambda files: files.update({name: 0}))
    with pytest.raises(ModelError, match="which is missing"):
        translate(small_folder, "phrase")


@pytest.mark.parametrize("name", ["masker.json", "source.vocabulary.json"])
def test_a_file_that_the_seal_leaves_out_is_not_read(name, small_folder):
    change_seal(stage_file(small_folder, "corpus", ""), lambda files: files.pop(name))
    with pytest.raises(ModelError, match=f"{name} is no part"):
        translate(small_folder, "phrase")


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model["systems"]["phrase"]["stages"].update(rules="../.."),
        lambda model: model["systems"]["phrase"]["stages"].update(rules="/tmp"),
        lambda model: model.update(target="en/../../secret"),
    ],
)
def test_a_manifest_cannot_name_another_path(change, small_folder):
    change_manifest(small_folder, change)
    with pytest.raises(ModelError, match="damaged"):
        translate(small_folder, "phrase")


@pytest.mark.parametrize(
    "pattern",
    [
        "manifest.json",
        "taught.jsonl",
        "glossary.json",
        "stages",
        "stages/rules-*",
        "stages/*/table",
        "stages/*/table.npy",
    ],
)
def test_a_link_is_never_followed(pattern, small_folder, tmp_path):
    path = min(small_folder.glob(pattern))
    path.symlink_to(path.rename(tmp_path / "outside"))
    with pytest.raises(ModelError, match=f"{path.name} is a link"):
        jethro.load(small_folder)


@pytest.mark.parametrize("name", ["unfinished", ".jethro.lock", ".taught.lock", ".checked.json"])
def test_nothing_is_written_through_a_link(name, small_folder, tmp_path):
    (small_folder / name).symlink_to(tmp_path / "outside")
    corpus = write_corpus(tmp_path / "train", toy_pairs(20))
    options = {"systems": "phrase", "config": QUICK, "replace": True}
    with pytest.raises(ModelError, match="is a link"):
        jethro.train(corpus, source="eo", target="en", out=small_folder, **options)
    assert not (tmp_path / "outside").exists()


def test_a_pipe_is_not_waited_for(small_folder):
    (small_folder / "taught.jsonl").unlink()
    os.mkfifo(small_folder / "taught.jsonl")
    with pytest.raises(ModelError, match="special file"):
        jethro.load(small_folder)
