"""Where a training run stands, and the learning rate that follows from it."""

import math
from dataclasses import dataclass, field

_WARM_UP = 0.03
# After a stall, the rate falls to zero over this share of the training done so far.
_COOL_DOWN = 0.25


@dataclass
class Schedule:
    """A run's progress goes from 0 to 1 by the clock or by updates, whichever is faster.

    The rate rises, holds, then falls in a line to zero. Much of a network's quality comes from
    that fall, so a run whose dev loss stalls is not cut off: its fall is brought forward.
    """

    seconds: float
    max_updates: int
    fall_starts: float = 0.5
    ends: float = 1.0

    elapsed: float = 0.0
    updates: int = 0
    words: int = 0
    # The number of updates and the dev loss at each check.
    checks: list[tuple[int, float]] = field(default_factory=list)

    @property
    def progress(self) -> float:
        return max(self.elapsed / self.seconds, self.updates / self.max_updates)

    @property
    def finished(self) -> bool:
        return self.progress >= self.ends

    @property
    def is_falling(self) -> bool:
        return self.progress >= self.fall_starts

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.elapsed * (self.ends / self.progress - 1))

    @property
    def rate(self) -> float:
        """The share of the peak learning rate to use now."""
        rising = max(self.progress, 1 / self.max_updates) / _WARM_UP
        falling = (self.ends - self.progress) / (self.ends - self.fall_starts)
        return max(0.0, min(rising, 1.0, falling))

    @property
    def best_loss(self) -> float:
        return min((loss for _, loss in self.checks), default=math.inf)

    def has_stalled(self, checks: int, updates: int) -> bool:
        """Whether the dev loss has not fallen for that many checks, and that many updates too."""
        checks_since = [loss for _, loss in reversed(self.checks)].index(self.best_loss)
        best_at, _ = self.checks[-1 - checks_since]
        return checks_since >= checks and self.updates - best_at >= updates

    def wind_down(self) -> None:
        """Start the fall now, unless it has started."""
        if not self.is_falling:
            self.fall_starts = self.progress
            self.ends = self.progress * (1 + _COOL_DOWN)

    def stop(self) -> None:
        self.fall_starts = self.ends = self.progress
