import logging

import pytest
from toy_language import QUICK, toy_pairs, write_corpus

import jethro
from jethro.neural import trainer


def test_a_command_that_is_stopped_in_each_network_ends_with_the_same_files(
    tmp_path, monkeypatch, caplog
):
    caplog.set_level(logging.INFO, "jethro")
    monkeypatch.setattr(trainer, "_MIN_UPDATES_PER_CHECK", 1)
    corpus, stopped = write_corpus(tmp_path / "train", toy_pairs(60, names=0.1)), set()

    def weights(out):
        options = {"systems": "transformer+advice", "config": QUICK, "threads": 1}
        model = jethro.train(corpus, source="eo", target="en", out=tmp_path / out, **options)
        files = model.folder.glob("stages/*/weights.safetensors")
        return {file.parent.name: file.read_bytes() for file in files}

    def save_then_stop_once(path, *state, save=trainer.save_checkpoint):
        save(path, *state)
        if path not in stopped:
            assert not state[-1].finished
            stopped.add(path)
            raise KeyboardInterrupt

    unbroken = weights("unbroken")
    monkeypatch.setattr(trainer, "save_checkpoint", save_then_stop_once)
    for _ in unbroken:
        with pytest.raises(KeyboardInterrupt):
            weights("stopped")
    assert weights("stopped") == unbroken
    assert caplog.text.count("Resuming after") == 2
