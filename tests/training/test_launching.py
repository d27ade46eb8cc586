import json
import os
import subprocess
import sys

import pytest
import torch
from other_ranks import LOOPBACK
from safetensors.torch import load_file
from toy_language import quick, toy_pairs, write_corpus

import jethro

SYSTEMS = ["phrase+icdm", "rnnsearch+advice"]
# Adam would blow the rounding of a gradient that is nearly zero up to a whole step.
CONFIG = quick(trainer={"max_epochs": 1, "optimizer": "adadelta"})
TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
ON_LOOPBACK = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
needs_gpus = pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two GPUs")


def write_config(path):
    lines = (
        f"{table}.{name} = {json.dumps(value)}\n"
        for table, values in CONFIG.items()
        for name, value in values.items()
    )
    path.write_text("".join(lines))
    return path


def network_of(model, system):
    stage = model.folder / "stages" / model.manifest.systems[system].stages["network"]
    [(_, loss)] = json.loads((stage / "training.json").read_text())["schedule"]["checks"]
    return loss, load_file(stage / "weights.safetensors")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpus)])
def test_torchrun_trains_the_networks_that_one_process_does_and_logs_once(device, tmp_path):
    corpus = write_corpus(tmp_path / "train", toy_pairs(120, names=0.1))
    command = [*TORCHRUN, *ON_LOOPBACK, "-m", "jethro", "train", corpus, "--from=eo", "--to=en"]
    command += ["--out", tmp_path / "two", "--config", write_config(tmp_path / "config.toml")]
    command += ["--threads=2", f"--device={device}", *(f"--system={name}" for name in SYSTEMS)]
    run = subprocess.run(command, env=os.environ | LOOPBACK, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert [run.stderr.count(each) for each in ("Read 120", "words/s", "is ready")] == [1, 3, 1]
    assert run.stderr.count("on 2 ranks") == 3

    options = {"source": "eo", "target": "en", "config": CONFIG, "threads": 1, "device": device}
    one = jethro.train(corpus, out=tmp_path / "one", systems="rnnsearch+advice", **options)
    two = jethro.load(tmp_path / "two")
    assert "phrase+icdm" in two.systems
    for system in ("rnnsearch", "rnnsearch+advice"):
        torch.testing.assert_close(*(network_of(m, system) for m in (two, one)), atol=1e-4, rtol=0)


@pytest.mark.parametrize(("rank", "size"), [("2", "2"), ("first", "2"), ("0", "-1")])
def test_variables_that_name_no_rank_are_refused(rank, size, monkeypatch, tmp_path):
    variables = {"RANK": rank, "WORLD_SIZE": size, "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "0"}
    monkeypatch.setattr(os, "environ", os.environ | variables)
    with pytest.raises(jethro.SettingsError, match="name no rank"):
        jethro.train(tmp_path / "train", source="eo", target="en", out=tmp_path / "model")
