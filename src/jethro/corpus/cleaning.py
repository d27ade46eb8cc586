"""Which pairs are unfit to train on, and the account of all that were dropped."""

import json
from collections.abc import Iterator, Sequence, Sized
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Self

from annotated_types import Ge

from jethro.settings import Positive, Section

_ORIGINS_SHOWN = 3


@dataclass(frozen=True)
class CorpusSettings(Section):
    # In tokens, on either side.
    max_length: Positive = 100
    max_length_ratio: Annotated[float, Ge(1)] = 9.0
    # The most pairs held out when no dev set is given.
    dev_size: Positive = 1000
    # Without them, a placeholder or a number is a word like any other, and may be lost.
    masks: bool = True


def fault_of(source: Sized, target: Sized, settings: CorpusSettings, *, is_dev: bool) -> str | None:
    """Why a pair of tokenised sentences is dropped, if it is."""
    shorter, longer = sorted((len(source), len(target)))
    if shorter == 0:
        return "an empty side"
    if longer > settings.max_length:
        return f"over {settings.max_length} tokens"
    if longer > settings.max_length_ratio * shorter and not is_dev:
        return f"a length ratio over {settings.max_length_ratio:g}"
    return None


@dataclass
class CleaningReport:
    """Every pair that was read, dev pairs included, is in `train`, `dev` or `dropped`."""

    read: int
    train: int = 0
    dev: int = 0
    # The origins of the dropped pairs, by reason.
    dropped: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Of shards, before any pair is given to `train` or `dev`."""
        whole = cls(sum(part.read for part in parts))
        for part in parts:
            for reason, origins in part.dropped.items():
                whole.dropped.setdefault(reason, []).extend(origins)
        return whole

    def drop(self, origin: str, reason: str) -> None:
        self.dropped.setdefault(reason, []).append(origin)

    def summary(self) -> str:
        head = f"Read {self.read:,} pairs: {self.train:,} to train on, {self.dev:,} for dev"
        return "\n".join([head, *self.drops()])

    def drops(self) -> Iterator[str]:
        for reason, origins in self.dropped.items():
            shown = origins[:_ORIGINS_SHOWN] + ["…"] * (len(origins) > _ORIGINS_SHOWN)
            yield f"  dropped {len(origins):,} for {reason} ({', '.join(shown)})"

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_bytes()))
