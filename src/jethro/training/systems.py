"""The systems that can be trained, and what each builds on."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from jethro.errors import SettingsError

# Which stages train a system, and which search translates with it.
Kind = Literal["phrase", "hiero", "unadvised", "advised", "combined"]
STATISTICAL: tuple[Kind, ...] = ("phrase", "hiero")

# The networks that can be features of a statistical system.
JOINT_NETWORK = "nnjm"
CONTEXT_NETWORKS = ("scdm", "icdm")
FEATURE_NETWORKS = (JOINT_NETWORK, *CONTEXT_NETWORKS)


@dataclass(frozen=True)
class System:
    name: str
    kind: Kind
    # The claim of its own network on the training time, against the others of the same run.
    effort: float = 0.0
    # Without feedback attention and dropout.
    as_first_published: bool = False
    # A Transformer learns from `phrase`'s links. A mirrored one writes from the last word back.
    is_transformer: bool = False
    is_mirrored: bool = False
    # The network that this one starts from.
    pretrained: str | None = None
    # What a combined system pools: a statistical system, then networks.
    members: tuple[str, ...] = ()
    # What a statistical system adds to the one that its kind names: networks, then the user's own.
    features: tuple[str, ...] = ()

    @property
    def is_neural(self) -> bool:
        return self.kind not in STATISTICAL

    @property
    def network_role(self) -> str:
        """Under which its record names the stage of its own network."""
        return "network" if self.is_neural else self.features[0]

    @property
    def foundations(self) -> list[str]:
        if self.pretrained:
            return ["phrase", self.pretrained] if self.kind == "advised" else [self.pretrained]
        if self.is_neural:
            return ["phrase"] if self.is_transformer else [*self.members]
        lenders = [f"{self.kind}+{name}" for name in self.features if name in FEATURE_NETWORKS]
        return [name for name in (self.kind, *lenders) if name != self.name]


# Each comes after those that it builds on. A system with several features borrows their networks.
SYSTEMS = {
    system.name: system
    for system in [
        *(System(kind, kind) for kind in STATISTICAL),
        *(
            System(f"{kind}+{network}", kind, effort=1.0, features=(network,))
            for kind in STATISTICAL
            for network in FEATURE_NETWORKS
        ),
        System("groundhog", "unadvised", effort=1.0, as_first_published=True),
        System("rnnsearch", "unadvised", effort=1.0),
        System("rnnsearch+advice", "advised", effort=1.25, pretrained="rnnsearch"),
        System("rnnsearch+more", "unadvised", effort=1.25, pretrained="rnnsearch"),
        System("transformer", "unadvised", effort=1.0, is_transformer=True),
        System("transformer+advice", "advised", effort=0.5, pretrained="transformer"),
        System("mirror", "unadvised", effort=1.0, is_transformer=True, is_mirrored=True),
        System("combined", "combined", members=("phrase", "transformer", "mirror")),
    ]
}
DEFAULT_SYSTEM = "combined"
DEFAULT_MINUTES = 30
CHOICES = (
    "phrase or hiero, either with any of +nnjm, +scdm and +icdm; "
    "groundhog; rnnsearch or transformer, either with +advice; rnnsearch+more; mirror; combined"
)


def canonical_name(name: str) -> str:
    """Features may be named in any order."""
    base, *features = name.split("+")
    networks = [each for each in FEATURE_NETWORKS if each in features]
    return "+".join([base, *networks, *sorted(set(features) - set(networks))])


def with_foundations(names: Iterable[str], own_features: Collection[str] = ()) -> list[System]:
    """The named systems and all that they build on, in the order to train them."""
    wanted: dict[str, System] = {}
    pending = [_system(canonical_name(name), own_features) for name in names]
    for system in pending:
        wanted[system.name] = system
        pending += [SYSTEMS[name] for name in system.foundations]
    return [wanted.pop(name) for name in SYSTEMS if name in wanted] + list(wanted.values())


def _system(name: str, own_features: Collection[str]) -> System:
    if name in SYSTEMS:
        return SYSTEMS[name]
    base, *features = name.split("+")
    if base not in STATISTICAL or not set(features) <= {*FEATURE_NETWORKS, *own_features}:
        raise SettingsError(f"There is no system {name!r}. Choose from: {CHOICES}.")
    return System(name, SYSTEMS[base].kind, features=tuple(features))
