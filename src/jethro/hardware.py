"""The processors that a command may use."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from jethro.errors import SettingsError

_MAX_THREADS = 1024
# From glibc's malloc.h, with the bytes that each is set to.
_MALLOC_OPTIONS = {
    -1: 1 << 29,  # M_TRIM_THRESHOLD
    -2: 1 << 26,  # M_TOP_PAD
    -3: 1 << 25,  # M_MMAP_THRESHOLD
}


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


def use_processor(threads: int) -> None:
    """Get ready to run networks."""
    import torch

    torch.set_num_threads(threads)
    _keep_freed_memory()


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    """As `use_processor`, until the block ends."""
    import torch

    earlier = torch.get_num_threads()
    use_processor(count)
    try:
        yield
    finally:
        use_processor(earlier)


@cache
def _keep_freed_memory() -> None:
    """glibc gives a freed tensor's pages back at once. Fetching them again takes a fifth of
    an update.
    """
    if platform.libc_ver()[0] == "glibc":
        for option, size in _MALLOC_OPTIONS.items():
            ctypes.CDLL(None).mallopt(option, size)


def check_device(device: str) -> None:
    if device not in ("cpu", "cuda"):
        raise SettingsError(f"There is no device {device!r}. Choose cpu or cuda.")
    if device == "cuda":
        import torch

        if not torch.cuda.is_available():
            raise SettingsError("PyTorch finds no CUDA device. Use cpu, or install a CUDA build.")
