import json
import random
from dataclasses import replace

import pytest
import torch
from filelock import FileLock
from toy_language import QUICK, SYSTEMS, quick, toy_pairs, write_corpus

import jethro
from jethro import InputError, ModelError, SettingsError
from jethro.neural.trainer import Trainer


@pytest.fixture
def train(tmp_path):
    def train(pairs=None, **options):
        corpus = write_corpus(tmp_path / "train", pairs or toy_pairs(120, names=0.1))
        defaults = {"source": "eo", "target": "en", "out": tmp_path / "model", "threads": 1}
        return jethro.train(corpus, **defaults | {"systems": ["phrase"], "config": QUICK} | options)

    return train


@pytest.fixture
def interrupt_networks(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Trainer, "run", interrupt)
    return monkeypatch


def stages_of(model):
    """Each stage's name, with the identity of its folder, which a rebuilt stage would change."""
    return {(path.name, path.stat().st_mtime_ns) for path in (model.folder / "stages").iterdir()}


def rebuilt(before, model):
    return {name.rpartition("-")[0] for name, _ in stages_of(model) - before} - {"beam"}


@pytest.mark.parametrize(
    ("asked", "trained"),
    [
        ((), ["phrase", "transformer", "mirror", "combined"]),
        ("rnnsearch+more", ["rnnsearch", "rnnsearch+more"]),
        ("rnnsearch+advice", ["phrase", "rnnsearch", "rnnsearch+advice"]),
        ("transformer+advice", ["phrase", "transformer", "transformer+advice"]),
    ],
)
def test_a_system_brings_those_that_it_builds_on(asked, trained, train):
    model = train(systems=asked)
    assert model.systems == trained
    scores = {name: system.dev_bleu for name, system in model.manifest.systems.items()}
    assert scores[model.default_system] == max(scores.values())


def test_the_default_leaves_out_networks_that_there_is_no_time_for(train, caplog):
    assert train(systems=(), minutes=0.01).systems == ["phrase"]
    assert "Raise --minutes" in caplog.text


def test_untrained_networks_change_nothing_that_phrase_says(train):
    model = train(systems=(), config=quick(trainer={"max_epochs": 1, "muon_rate": 1e-6}))
    lines = ["Kato", "Xyzzy", *(source for source, _ in toy_pairs(20, seed=4))]
    combined, phrase = (
        [each.text for each in model.translate(lines, system=system, exact_matches=False)]
        for system in ("combined", "phrase")
    )
    assert combined == phrase
    assert model.default_system == "phrase"


def test_a_combined_system_keeps_the_members_that_it_was_tuned_with(train):
    def best(model):
        [result] = model.translate(["La kato ruga amas la muso."], system="combined")
        return result.text, result.features

    model = train(systems="combined")
    before, first = stages_of(model), best(model)
    assert not rebuilt(before, train(systems="combined"))
    model = train(systems="transformer", seed=2)
    assert "transformer" in rebuilt(before, model)
    assert best(model) == first


def test_a_transformer_learns_from_back_translated_text(train, tmp_path):
    """Only the monolingual text has a subject that is red."""

    def is_shown(pair):
        return not pair[1].startswith("The red")

    pairs, unseen = toy_pairs(1200), [pair for pair in toy_pairs(60, seed=5) if not is_shown(pair)]
    (tmp_path / "mono").write_text("\n".join(pair[1] for pair in pairs if not is_shown(pair)))

    def right(**options):
        config = quick(trainer={"max_epochs": 6})
        model = train([*filter(is_shown, pairs)], systems="transformer", config=config, **options)
        found = model.translate([source for source, _ in unseen], system="transformer")
        return sum(each.text == pair[1] for each, pair in zip(found, unseen, strict=True))

    assert right(mono=tmp_path / "mono") > right()


def test_a_combination_borrows_the_networks_of_the_systems_that_it_brings(train):
    model = train(systems="phrase+icdm+nnjm")
    assert model.systems == ["phrase", "phrase+nnjm", "phrase+icdm", "phrase+nnjm+icdm"]
    assert len([name for name, _ in stages_of(model) if "+" in name]) == 2
    [result] = model.translate(["La kato."], system="phrase+icdm+nnjm")
    assert list(result.features)[-3:] == ["icdm", "unfamiliar_rules", "nnjm"]

    before = stages_of(model)
    again = train(systems="phrase+icdm+nnjm", config=quick(tuning={"seed": 7}))
    assert rebuilt(before, again) == {"tuning"}


@pytest.mark.parametrize("name", ["hiero+advice", "rnnsearch+icdm", "hiero+", "icdm", ""])
def test_an_unknown_system_is_refused_with_the_choices(name, train):
    with pytest.raises(SettingsError, match="Choose from: phrase or hiero"):
        train(systems=[name])


def test_a_word_that_is_often_unlinked_may_vanish_but_not_a_number_or_a_whole_line(train, tmp_path):
    pairs = [
        (f"{word} {source}", target)
        for word in ["ja", "7", "%s"]
        for source, target in [("kato", "cat"), ("hundo", "dog"), ("muso", "mouse")] * 9
    ]
    pairs += [("ja birdo", "yes bird"), ("ja fiso", "yes fish")]
    (tmp_path / "links").write_text("1-0\n" * 81 + "0-0 1-1\n" * 2)
    dev = write_corpus(tmp_path / "dev", [("muso kato", "mouse cat")])
    model = train(pairs, systems="hiero", tokenized=True, alignments=tmp_path / "links", dev=dev)

    def texts(line):
        return {each.text for each in model.translate([line], nbest=9)[0].alternatives}

    assert texts("birdo ja") == {"bird", "bird yes"}
    assert texts("birdo 7") == {"bird 7"}
    assert texts("birdo %s") == {"bird %s"}
    assert texts("ja") == {"yes"}
    assert texts("ja !") == {"yes !"}


@pytest.mark.parametrize(
    "config",
    [
        {"instances": {"forced_decoding": True}},
        {"instances": {"forced_decoding": False}, "context": {"exclusion": "exact"}},
        {"context": {"table_prior": False}},
    ],
)
def test_other_ways_to_train_a_context_network_translate_too(config, train):
    model = train(systems="hiero+icdm", config=quick(**config))
    assert model.translate(["La kato granda."], system="hiero+icdm")[0].text == "The big cat."
    [cat, *_] = model.disambiguate("La kato granda.", (3, 7)).candidates
    assert (cat.text, len(cat.context_weights), cat.context_weights[1]) == ("cat", 4, 0)


@pytest.mark.parametrize("seed", [1, 6, 7, 11])
def test_a_dev_set_of_two_pairs_does_not_ruin_the_first_weights(seed, train):
    rng, unseen = random.Random(seed), toy_pairs(100, seed=99)
    pairs = [(a, b.replace(" the ", " ", rng.random() < 0.25)) for a, b in toy_pairs(20, seed, 0.2)]

    def right(rounds):
        model = train(pairs, config={"tuning": {"max_rounds": rounds}})
        found = model.translate([source for source, _ in unseen])
        return sum(each.text == target for each, (_, target) in zip(found, unseen, strict=True))

    assert right(rounds=10) >= right(rounds=1) - 5


def test_stages_are_reused_unless_their_inputs_change(train, tmp_path):
    model = train()
    for change, expected in [
        ({"systems": ["rnnsearch"]}, {"rnnsearch"}),
        ({"systems": ["rnnsearch+advice"]}, {"rnnsearch+advice"}),
        ({"systems": ["rnnsearch+advice"]}, set()),
        ({"systems": ["rnnsearch"], "minutes": 60}, {"rnnsearch"}),
        ({"config": quick(language_model={"order": 3})}, {"language_model", "tuning"}),
    ]:
        before, model = stages_of(model), train(**change)
        assert rebuilt(before, model) == expected
    assert all(model.translate(["La kato."], system=name)[0].text for name in model.systems)


def test_the_same_seed_gives_the_same_statistical_model_at_any_thread_count(train, tmp_path):
    def checksums(threads):
        folder = train(
            toy_pairs(600, names=0.3), out=tmp_path / str(threads), threads=threads
        ).folder
        seals = folder.glob("stages/*/stage.json")
        return {seal.parent.name: json.loads(seal.read_text())["files"] for seal in seals}

    assert checksums(1) == checksums(3)


def test_monolingual_text_decides_between_equal_translations(train, tmp_path):
    pairs = toy_pairs(100) + [(f"La {word} vidas.", f"The {word} sees.") for word in "abcdef"]
    pairs += [("la besto", "the beast"), ("la besto", "the animal")] * 3
    for word in ["beast", "animal"]:
        (tmp_path / "mono").write_text(f"The {word} sees the cat.\nA new word.\n" * 30)
        [result] = train(pairs, mono=tmp_path / "mono").translate(["La besto vidas la kato."])
        assert result.text == f"The {word} sees the cat."


def test_advice_and_its_control_can_be_given_the_same_updates(train):
    model = train(
        systems=["rnnsearch+advice", "rnnsearch+more"], config=quick(advice={"updates": 7})
    )
    updates = {
        record.parent.name.rpartition("-")[0]: json.loads(record.read_text())["schedule"]["updates"]
        for record in model.folder.glob("stages/rnnsearch*/training.json")
    }
    assert updates["rnnsearch+advice"] == updates["rnnsearch+more"] == 7 != updates["rnnsearch"]


def test_a_users_stop_words_replace_the_list(train, tmp_path):
    def recall(words):
        (tmp_path / "stop").write_text("\n".join(words))
        model = train(systems=["rnnsearch+advice"], stop_words=tmp_path / "stop")
        [record] = model.folder.glob("stages/rnnsearch+advice-*/training.json")
        return json.loads(record.read_text())["recall"]["dev"]

    words = {word for _, line in toy_pairs(120, names=0.1) for word in line.rstrip(".").split()}
    assert recall(["The"]) > 0.5
    assert recall([".", *words]) == 0


def test_the_statistical_system_is_usable_early_and_the_run_resumes(
    train, interrupt_networks, tmp_path
):
    with pytest.raises(KeyboardInterrupt):
        train(systems=["rnnsearch+advice"])
    early = jethro.load(tmp_path / "model")
    assert early.systems == ["phrase"]
    before = stages_of(early)
    interrupt_networks.undo()
    assert rebuilt(before, train(systems=["rnnsearch+advice"])) == {"rnnsearch", "rnnsearch+advice"}


def test_a_model_lasts_until_its_replacement_is_complete(train, interrupt_networks, tmp_path):
    def translation():
        return jethro.load(tmp_path / "model").translate(["La kato."], system="phrase")[0].text

    old = stages_of(train())
    lions = [(source, target.replace("cat", "lion")) for source, target in toy_pairs(120)]
    with pytest.raises(KeyboardInterrupt):
        train(lions, systems=["rnnsearch+advice"])
    assert translation() == "The cat."
    interrupt_networks.undo()
    assert not old & stages_of(train(lions, systems=["rnnsearch+advice"]))
    assert translation() == "The lion."


def test_training_again_mends_a_damaged_stage(train):
    [path] = train().folder.glob("stages/language_model-*/table.npy")
    path.write_bytes(b"")
    assert train().translate(["La kato."])[0].text == "The cat."


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.json", ".hidden"])
def test_a_folder_that_holds_something_else_is_left_alone(name, train, tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    (folder / name).write_text("{}")
    with pytest.raises(ModelError, match="a model"):
        train()
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [(name, "{}")]


def test_other_data_removes_a_system_only_when_asked(train):
    train(systems=["phrase", "groundhog"])
    assert train(seed=2).systems == ["phrase", "groundhog"]
    with pytest.raises(ModelError, match="would remove groundhog"):
        train(toy_pairs(50))
    assert train(toy_pairs(50), replace=True).systems == ["phrase"]


def test_a_lack_of_time_removes_no_system_unasked(small_folder, tmp_path):
    corpus = write_corpus(tmp_path / "other", toy_pairs(50))
    options = {"source": "eo", "target": "en", "out": small_folder, "minutes": 0.001}
    manifest = jethro.load(small_folder).manifest
    kept = {name: manifest.systems[name] for name in ("phrase", "transformer")}
    replace(manifest, systems=kept).write(small_folder)
    with pytest.raises(ModelError, match="train transformer again"):
        jethro.train(corpus, **options)
    assert jethro.load(small_folder).translate(["La kato."], system="transformer")
    assert jethro.train(corpus, replace=True, **options).systems == ["phrase"]


def test_a_model_that_was_trained_again_says_so(train):
    opened = train()
    train(toy_pairs(50))
    with pytest.raises(ModelError, match="Load it again"):
        opened.translate(["La kato."])


def test_a_model_of_other_languages_is_left_alone(train):
    train()
    with pytest.raises(ModelError, match="from eo to en"):
        train(source="en", target="eo")


def test_two_runs_cannot_share_a_folder(train):
    folder = train().folder
    with FileLock(folder / ".jethro.lock"), pytest.raises(ModelError, match="Another run"):
        train()


def test_a_missing_corpus_leaves_no_folder(tmp_path):
    with pytest.raises(InputError, match="nowhere"):
        jethro.train(tmp_path / "nowhere", source="eo", target="en", out=tmp_path / "model")
    assert not (tmp_path / "model").exists()


def random_lines(seed, alphabet, count):
    rng = random.Random(seed)
    return [" ".join(rng.choices(alphabet, k=rng.randint(1, 8))) for _ in range(count)]


ODD_CORPORA = {
    "two pairs": [("a b", "x y"), ("b c", "y z")],
    "twenty pairs": toy_pairs(20),
    "no singletons": toy_pairs(15) * 4,
    "only singletons": [(f"s{i}a s{i}b", f"t{i}a t{i}b") for i in range(20)],
    "one token a character": [(line, line.upper()) for line in random_lines(0, "abc", 40)],
    "only punctuation": [(line, line) for line in random_lines(1, "|.!", 30)],
}


@pytest.mark.parametrize("tokenized", [False, True])
@pytest.mark.parametrize("pairs", ODD_CORPORA.values(), ids=ODD_CORPORA)
def test_small_and_odd_corpora_train_every_system(pairs, tokenized, train):
    model = train(pairs, systems=SYSTEMS, tokenized=tokenized)
    for system in SYSTEMS:
        results = model.translate([pairs[0][0], "unseen"], system=system, threads=1)
        assert all(result.text and "<unk>" not in result.text for result in results)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_every_system_trains_on_a_gpu_and_translates_alike_on_the_cpu(train):
    config = quick(trainer={"max_epochs": 6, "mixed_precision": True})
    on_gpu = train(toy_pairs(600), systems=SYSTEMS, config=config, device="cuda")
    on_cpu, pairs = jethro.load(on_gpu.folder), toy_pairs(20, seed=3)
    for system in on_gpu.systems:
        options = {"system": system, "exact_matches": False}
        first, second = (
            [each.text for each in model.translate([source for source, _ in pairs], **options)]
            for model in (on_gpu, on_cpu)
        )
        assert first == second
        assert any(text == target for text, (_, target) in zip(first, pairs, strict=True))


def test_no_word_is_reserved_in_training(train):
    words = ["|", "|||", "[X]", "<s>", "</s>", "<unk>", "@@", "▁", "￭", "&amp;"]
    swap = dict(zip(words, words[1:] + words[:1], strict=True))
    lines = random_lines(2, words, 300)
    pairs = [(line, " ".join(swap[word] for word in line.split())) for line in lines]
    results = train(pairs, tokenized=True).translate(words)
    assert [result.text for result in results] == list(swap.values())
