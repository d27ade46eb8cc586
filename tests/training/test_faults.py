"""Full disks, read-only folders and other processes: a clear message, and the model intact."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from toy_language import QUICK, toy_pairs, write_corpus

import jethro
from jethro import ModelError
from jethro.training.store import StageStore

COMMAND = [sys.executable, "-m", "jethro"]
LINE, CATS, LIONS = "La kato amas la birdo.", "The cat likes the bird.", "The lion likes the bird."
NOBODY = 65534


@pytest.fixture
def lions(tmp_path):
    pairs = [(source, target.replace("cat", "lion")) for source, target in toy_pairs(100)]
    return write_corpus(tmp_path / "lions", pairs)


def train(corpus, folder, systems="phrase"):
    options = {"systems": systems, "config": QUICK, "replace": True, "threads": 1}
    return jethro.train(corpus, source="eo", target="en", out=folder, **options)


def translate(model):
    return model.translate([LINE], system="phrase", exact_matches=False)[0].text


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


@contextmanager
def room_for(size):
    """No file can grow beyond this, and a write that tries is cut short as by a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_training_on_a_disk_that_fills_at_any_point(small_folder, lions):
    before, reached = contents(small_folder), set()
    for size in (0, 100, 3000, 10_000, 14_000, 20_000, 60_000):
        with (
            room_for(size),
            pytest.raises(ModelError, match=r"Cannot write to .*too large. Make room"),
        ):
            train(lions, small_folder, ["phrase", "rnnsearch"])
        assert before.items() <= contents(small_folder).items()
        assert not [*small_folder.glob("unfinished/*/*"), *small_folder.rglob("*.partial")]
        reached.add(len([*small_folder.glob("stages/*")]))
    assert len(reached) > 2
    assert translate(jethro.load(small_folder)) == CATS
    assert translate(train(lions, small_folder, ["phrase", "rnnsearch"])) == LIONS


CHANGES = {
    "learn": lambda model, corpus: model.learn_corpus(corpus),
    "forget": lambda model, _: model.forget("Bonan tagon!"),
    "glossary": lambda model, _: model.store_glossary({"kato": "feline"}),
    "train": lambda model, corpus: train(corpus, model.folder),
}


@pytest.mark.parametrize(("change", "size"), [("learn", 2000), ("forget", 50), ("glossary", 5)])
def test_a_change_that_does_not_fit_the_disk_changes_nothing(change, size, small_folder, lions):
    before, model = contents(small_folder), jethro.load(small_folder)
    with room_for(size), pytest.raises(ModelError, match="Make room"):
        CHANGES[change](model, lions)
    assert contents(small_folder) == before
    assert translate(model) == CATS


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ("translate --system phrase", "standard output"),
        ("translate --system phrase -o /dev/full", "/dev/full"),
        ("glossary", "standard output"),
    ],
)
def test_output_to_a_full_disk_gets_one_message(arguments, name, small_folder):
    buffered = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
    with Path("/dev/full").open("w") as full:
        command = [*COMMAND, *arguments.split(), small_folder]
        done = subprocess.run(
            command, input=LINE, stdout=full, stderr=subprocess.PIPE, text=True, env=buffered
        )
    message = (
        f"jethro: {name}: No space left on device. Make room on the disk, and run this again.\n"
    )
    assert (done.returncode, done.stderr) == (1, message)


@pytest.fixture
def read_only(small_folder, lions):
    """The model and a corpus, where any user can read them and none can write."""
    with tempfile.TemporaryDirectory() as name:
        shutil.copytree(small_folder.parent, name, dirs_exist_ok=True)
        for path in [Path(name), *Path(name).rglob("*")]:
            path.chmod(0o555 if path.is_dir() else 0o444)
        yield Path(name, small_folder.name), Path(name, lions.name)


@contextmanager
def unprivileged():
    """Permissions do not bind root. Python's own files may be closed to the other user."""
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)


def test_a_read_only_model_translates(read_only, small_folder):
    translate(jethro.load(small_folder))  # For its imports.
    with unprivileged():
        assert translate(jethro.load(read_only[0])) == CATS


@pytest.mark.parametrize("change", CHANGES)
def test_a_read_only_model_refuses_a_change(change, read_only, small_folder, lions):
    folder, corpus = read_only
    CHANGES[change](jethro.load(small_folder), lions)  # For its imports.
    before = contents(folder)
    with unprivileged(), pytest.raises(ModelError, match=r"denied\. Make it writable"):
        CHANGES[change](jethro.load(folder), corpus)
    assert contents(folder) == before


def train_command(corpus, folder):
    options = "--from eo --to en --system phrase --replace --threads 1"
    return [*COMMAND, "train", corpus, *options.split(), "--out", folder]


def test_a_second_run_is_refused_and_disturbs_nothing(lions, tmp_path, monkeypatch):
    add, second = StageStore.add, []

    def add_after_a_second_run(*arguments):
        command = train_command(lions, tmp_path / "new")
        second[:] = second or [subprocess.run(command, capture_output=True, text=True)]
        add(*arguments)

    monkeypatch.setattr(StageStore, "add", add_after_a_second_run)
    assert translate(train(lions, tmp_path / "new")) == LIONS
    message = f"jethro: Another run is training {tmp_path / 'new'}. Wait for it to end.\n"
    assert (second[0].returncode, second[0].stderr) == (1, message)


def test_translating_while_it_trains_gives_the_old_answer_and_then_the_new(small_folder, lions):
    answers = [translate(jethro.load(small_folder))]
    with subprocess.Popen(train_command(lions, small_folder)) as process:
        while process.poll() is None:
            try:
                answers.append(translate(jethro.load(small_folder)))
            except ModelError as error:
                answers.append(str(error))
    assert process.returncode == 0
    answers.append(translate(jethro.load(small_folder)))
    again = f"{small_folder} has been trained again. Load it again."
    assert [*dict.fromkeys(answers)] in ([CATS, LIONS], [CATS, again, LIONS])


@pytest.mark.parametrize(
    "use",
    [
        lambda model: model.translate([LINE], system="hiero"),
        lambda model: model.translate([LINE], system="transformer"),
        lambda model: model.explain("La birdo amas.", system="phrase"),
        lambda model: model.disambiguate(LINE, (3, 7)),
        lambda model: model.learn("La tigro.", "The tiger."),
        lambda model: model.export_moses(model.folder.parent / "moses"),
    ],
)
@pytest.mark.parametrize("was_verified", [False, True])
def test_an_open_model_whose_stages_are_gone_says_so(use, was_verified, small_folder, lions):
    model = jethro.load(small_folder)
    model.forget([each.source for each in model.taught])
    assert translate(model) == CATS
    # Training may also remove a stage between its check and its reading.
    checked = {stage: model.store.open(stage) for stage in model.manifest.stages}
    if was_verified:
        model.store.open = lambda stage, *_: checked[stage]
    train(lions, small_folder)
    with pytest.raises(ModelError, match="has been trained again"):
        use(model)
    assert translate(model) == CATS
