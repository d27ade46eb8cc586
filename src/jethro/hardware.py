"""The processors that a command may use."""

import os

from jethro.errors import SettingsError

_MAX_THREADS = 1024


def thread_count(requested: int | None) -> int:
    """By default, one for each core that this process may run on."""
    if requested is None:
        return (
            len(os.sched_getaffinity(0))
            if hasattr(os, "sched_getaffinity")
            else os.cpu_count() or 1
        )
    if not 1 <= requested <= _MAX_THREADS:
        raise SettingsError(f"threads must be from 1 to {_MAX_THREADS}, not {requested}.")
    return requested


def check_device(device: str) -> None:
    if device not in ("cpu", "cuda"):
        raise SettingsError(f"There is no device {device!r}. Choose cpu or cuda.")
    if device == "cuda":
        import torch

        if not torch.cuda.is_available():
            raise SettingsError("PyTorch finds no CUDA device. Use cpu, or install a CUDA build.")
