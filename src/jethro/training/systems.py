"""The systems that can be trained, and what each builds on."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from jethro.errors import SettingsError

# Which stages train a system, and which search translates with it.
Kind = Literal["phrase", "unadvised", "advised"]


@dataclass(frozen=True)
class System:
    name: str
    kind: Kind
    # A network's claim on the training time, against the others of the same run.
    effort: float = 0.0
    # Without feedback attention and dropout.
    as_first_published: bool = False
    # The network that this one starts from, and the statistical system that advises it.
    pretrained: str | None = None
    advisor: str | None = None

    @property
    def is_neural(self) -> bool:
        return self.kind in ("unadvised", "advised")


# Each comes after those that it builds on.
SYSTEMS = {
    system.name: system
    for system in [
        System("phrase", "phrase"),
        System("groundhog", "unadvised", effort=1.0, as_first_published=True),
        System("rnnsearch", "unadvised", effort=1.0),
        System(
            "rnnsearch+advice", "advised", effort=1.25, pretrained="rnnsearch", advisor="phrase"
        ),
    ]
}
DEFAULT_SYSTEM = "rnnsearch+advice"
DEFAULT_MINUTES = 30


def with_foundations(names: Iterable[str]) -> list[System]:
    """The named systems and all that they build on, in the order to train them."""
    wanted = set(names)
    if unknown := sorted(wanted - SYSTEMS.keys()):
        raise SettingsError(
            f"There is no system {unknown[0]!r}. Choose from: {', '.join(SYSTEMS)}."
        )
    for system in reversed(SYSTEMS.values()):
        if system.name in wanted:
            wanted.update(filter(None, [system.pretrained, system.advisor]))
    return [system for system in SYSTEMS.values() if system.name in wanted]
