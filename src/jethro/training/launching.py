"""Training in a process that may be one of several that `torchrun` started."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from jethro.errors import SettingsError
from jethro.hardware import thread_count

P = ParamSpec("P")
T = TypeVar("T")

_VARIABLES = ("RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT")


def is_first_rank() -> bool:
    return _place()[0] == 0


def on_first_rank(load: Callable[..., T]) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Only the first rank trains. The others help with its networks, and then `load` its model."""

    def decorate(train: Callable[P, T]) -> Callable[P, T]:
        @wraps(train)
        def launch(*args: P.args, **kwargs: P.kwargs) -> T:
            if _place()[1] == 1:
                return train(*args, **kwargs)
            from jethro.neural.team import joining_team  # imports torch

            options: dict[str, Any] = kwargs
            device = options.get("device", "cpu")
            with joining_team(device, thread_count(options.get("threads"))) as team:
                if team.is_first:
                    with team.leading():
                        return train(*args, **kwargs)
                team.follow()
            return load(options["out"], features=options.get("features", ()), device=device)

        return launch

    return decorate


def _place() -> tuple[int, int]:
    """This process's rank, and the number of ranks."""
    if not all(os.environ.get(name) for name in _VARIABLES):
        return 0, 1
    rank, size = os.environ["RANK"], os.environ["WORLD_SIZE"]
    if not (rank.isdecimal() and size.isdecimal() and int(rank) < int(size)):
        raise SettingsError(
            f"RANK={rank} and WORLD_SIZE={size} name no rank. Unset them, or let torchrun set them."
        )
    return int(rank), int(size)
