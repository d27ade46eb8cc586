"""A training run's whole state in one safetensors file."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn

from jethro.files import replacing_bytes
from jethro.neural.averaging import Average
from jethro.neural.schedule import Schedule

Weights = dict[str, Tensor]


def save_checkpoint(
    path: Path,
    network: nn.Module,
    best: Weights,
    average: Average,
    optimizers: Sequence[torch.optim.Optimizer],
    schedule: Schedule,
) -> None:
    groups = {"current": network.state_dict(), "best": best}
    groups["average"] = {str(at): mean for at, mean in enumerate(average.means)}
    for number, optimizer in enumerate(optimizers):
        groups |= {f"{number}.{at}": each for at, each in optimizer.state_dict()["state"].items()}
    tensors = {
        f"{group}/{name}": tensor
        for group, members in groups.items()
        for name, tensor in members.items()
    }
    # `save_file` would not raise OSError on a full disk.
    with replacing_bytes(path) as file:
        file.write(save(tensors, metadata={"schedule": json.dumps(asdict(schedule))}))


def load_checkpoint(
    path: Path, network: nn.Module, average: Average, optimizers: Sequence[torch.optim.Optimizer]
) -> tuple[Weights, Schedule]:
    """Restores what it is given, and returns the best weights so far and the schedule."""
    groups: dict[str, Weights] = defaultdict(dict)
    for key, tensor in load_file(path).items():
        group, name = key.split("/")
        groups[group][name] = tensor.clone()
    network.load_state_dict(groups.pop("current"))
    best = groups.pop("best")
    for name, mean in groups.pop("average", {}).items():
        average.means[int(name)].copy_(mean)
    states: list[dict[int, Weights]] = [{} for _ in optimizers]
    for key, moments in groups.items():
        number, at = map(int, key.split("."))
        states[number][at] = moments
    for optimizer, state in zip(optimizers, states, strict=True):
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    with safe_open(path, framework="pt") as file:
        return best, Schedule(**json.loads(file.metadata()["schedule"]))
