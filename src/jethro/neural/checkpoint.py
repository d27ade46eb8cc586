"""A training run's whole state in one safetensors file."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from zlib_ng import zlib_ng

from jethro.errors import UNREADABLE
from jethro.files import remove_abandoned, replacing_bytes
from jethro.neural.averaging import Average
from jethro.neural.schedule import Schedule

log = logging.getLogger(__name__)

Weights = dict[str, Tensor]


@dataclass(frozen=True)
class Checkpoint:
    """The place in the data and every random draw follow from the schedule's count of updates."""

    groups: dict[str, Weights]
    schedule: Schedule

    def fits(self, network: nn.Module) -> bool:
        """A network is sized by the clock, so under another plan it may have another shape."""
        shapes = _shapes(network.state_dict())
        return all(_shapes(self.groups.get(group, {})) == shapes for group in ("current", "best"))

    def restore(
        self, network: nn.Module, average: Average, optimizers: Sequence[torch.optim.Optimizer]
    ) -> Weights:
        """Returns the best weights so far. It is emptied, so as not to hold on to its memory."""
        groups = self.groups
        network.load_state_dict(groups.pop("current"))
        best = groups.pop("best")
        for name, mean in groups.pop("average", {}).items():
            average.means[int(name)].copy_(mean)
        states: list[dict[int, Weights]] = [{} for _ in optimizers]
        for key in [*groups]:
            number, at = map(int, key.split("."))
            states[number][at] = groups.pop(key)
        for optimizer, state in zip(optimizers, states, strict=True):
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        return best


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
    progress = json.dumps(asdict(schedule))
    metadata = {"schedule": progress, "checksum": _checksum(tensors, progress)}
    remove_abandoned(path)
    # `save_file` would not raise OSError on a full disk.
    with replacing_bytes(path) as file:
        file.write(save(tensors, metadata))


def read_checkpoint(path: Path) -> Checkpoint | None:
    """None if there is none to go on from."""
    if not path.exists():
        return None
    try:
        return _read(path)
    except (SafetensorError, *UNREADABLE):
        log.warning("%s is damaged, so this network's training starts again.", path)
        return None


def _read(path: Path) -> Checkpoint:
    with safe_open(path, framework="pt") as file:
        metadata, keys = file.metadata(), file.keys()
        tensors = {key: file.get_tensor(key).clone() for key in keys}
    if _checksum(tensors, metadata["schedule"]) != metadata["checksum"]:
        raise ValueError("it does not match its checksum")
    groups: dict[str, Weights] = {}
    for key, tensor in tensors.items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = tensor
    return Checkpoint(groups, Schedule(**json.loads(metadata["schedule"])))


def _checksum(tensors: Weights, schedule: str) -> str:
    """It is kept in the file, so that the two are replaced at one stroke."""
    checksum = zlib_ng.crc32(schedule.encode())
    for key, tensor in sorted(tensors.items()):
        checksum = zlib_ng.crc32(f"{key} {tensor.dtype} {[*tensor.shape]}".encode(), checksum)
        checksum = zlib_ng.crc32(tensor.cpu().flatten().view(torch.uint8).numpy().data, checksum)
    return str(checksum)


def _shapes(weights: Weights) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in weights.items()}
