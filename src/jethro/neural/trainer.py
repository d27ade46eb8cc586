"""The one trainer, for any network."""

import logging
import math
import time
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Generic

import numpy as np
import torch

from jethro.errors import SettingsError
from jethro.neural.averaging import Average
from jethro.neural.batches import Rows
from jethro.neural.checkpoint import Checkpoint, Weights, read_checkpoint, save_checkpoint
from jethro.neural.interface import B, Examples, Learner
from jethro.neural.ranks import ALONE, Ranks, current_ranks
from jethro.neural.schedule import Schedule
from jethro.neural.settings import TrainerSettings
from jethro.neural.updating import Updater

log = logging.getLogger(__name__)

# Dev is checked after each epoch, within these bounds.
_MIN_UPDATES_PER_CHECK, _MIN_CHECKS, _MAX_SECONDS_PER_CHECK = 50, 15, 600
# A large corpus has many checks an epoch, and their losses rise and fall by chance.
_MIN_STALL_EPOCHS = 2
_SECONDS_PER_REPORT = 30


class Trainer(Generic[B]):
    """Trains within a time limit, and keeps the weights that did best on dev."""

    def __init__(
        self,
        network: Learner[B],
        train: Examples[B],
        dev: Examples[B],
        settings: TrainerSettings,
        *,
        seconds: float,
        seed: int,
        early: Examples[B] | None = None,
        updates: int | None = None,
    ) -> None:
        """`early` takes the place of `train` until the rate starts to fall, and `updates` that
        of the limit on epochs.
        """
        self._network, self._dev, self._settings, self._seed = network, dev, settings, seed
        self._train, self._early = train, early or train
        self._epoch_updates = math.ceil(
            len(self._epoch(train, 0)) / network.habits.batches_per_update
        )
        self._best: Weights = {}
        most = updates or settings.max_epochs * self._epoch_updates
        self._schedule = Schedule(seconds, most, network.habits.falls_from)

    def run(self, checkpoint: Path) -> Schedule:
        """Train, from `checkpoint` if it exists, and leave the best weights in the network."""
        saved = read_checkpoint(checkpoint)
        if saved and not saved.fits(self._network):
            log.warning("%s is damaged or of another plan, so training starts again.", checkpoint)
            saved = None
        if saved:
            log.info("Resuming after %d updates", saved.schedule.updates)
        device, ranks = self._network.device.type, current_ranks()
        if ranks.size > 1:
            log.info("  Each update is made on %d ranks", ranks.size)
        self._network.cpu()  # Each rank moves its copy to a device of its own.
        ranks.call_on_all(partial(self._run_as_rank, device, saved, checkpoint))
        self._network.load_state_dict(self._best)
        return self._schedule

    def _run_as_rank(
        self, device: str, saved: Checkpoint | None, checkpoint: Path, ranks: Ranks
    ) -> None:
        """All ranks read the first one's clock and one dev loss, so their schedules stay equal."""
        network = self._network.to(device)
        updater = Updater(network, self._settings, ranks)
        optimizers = updater.optimizers
        is_averaged = network.habits.is_averaged and self._settings.optimizer == "adam"
        average = Average([*network.parameters()] if is_averaged else [])
        if saved:
            self._best, self._schedule = saved.restore(network, average, optimizers), saved.schedule
        schedule = self._schedule
        started = time.monotonic() - schedule.elapsed
        checked = reported = schedule.elapsed
        with updater.side_by_side():
            for examples, batches in self._updates():
                seed = hash((self._seed, schedule.updates))
                schedule.words += updater.update(examples, batches, schedule.rate, seed)
                schedule.updates += 1
                average.add(schedule.updates)
                schedule.elapsed = ranks.from_first(time.monotonic() - started)
                if schedule.finished or self._check_is_due(schedule.elapsed - checked):
                    with average.in_place():
                        self._check(ranks)
                    if ranks.is_first:
                        state = network, self._best, average, optimizers, schedule
                        save_checkpoint(checkpoint, *state)
                    checked = schedule.elapsed
                is_due = schedule.finished or schedule.elapsed - reported >= _SECONDS_PER_REPORT
                if is_due and ranks.is_first:
                    self._report()
                    reported = schedule.elapsed

    def _updates(self) -> Iterator[tuple[Examples[B], list[Rows]]]:
        """The batches of each update that is still to come."""
        schedule, size = self._schedule, self._network.habits.batches_per_update
        for examples, is_early in ((self._early, True), (self._train, False)):
            stream = (rows for number in count() for rows in self._epoch(examples, number))
            batches = islice(stream, size * schedule.updates, None)
            while not (schedule.is_falling if is_early else schedule.finished):
                yield examples, [*islice(batches, size)]

    def _epoch(self, examples: Examples[B], number: int) -> list[Rows]:
        return examples.epoch(np.random.default_rng([self._seed, number]))

    def _check_is_due(self, seconds_since: float) -> bool:
        schedule = self._schedule
        updates_since = schedule.updates - (schedule.checks[-1][0] if schedule.checks else 0)
        overdue = seconds_since >= min(schedule.seconds / _MIN_CHECKS, _MAX_SECONDS_PER_CHECK)
        return updates_since >= _MIN_UPDATES_PER_CHECK and (
            overdue or updates_since >= self._epoch_updates
        )

    def _check(self, ranks: Ranks) -> None:
        network, schedule = self._network, self._schedule
        loss = mean_loss(network, self._dev, ranks)
        if not math.isfinite(loss):
            raise SettingsError("Training diverged. Lower the learning_rate in the config.")
        if loss < schedule.best_loss:
            self._best = {name: each.clone() for name, each in network.state_dict().items()}
        schedule.checks.append((schedule.updates, loss))
        if schedule.has_stalled(self._settings.patience, _MIN_STALL_EPOCHS * self._epoch_updates):
            if self._settings.optimizer == "adam":
                schedule.wind_down()
            else:
                schedule.stop()

    def _report(self) -> None:
        schedule = self._schedule
        parts = [
            f"epoch {schedule.updates / self._epoch_updates:.1f}",
            f"{schedule.words / schedule.elapsed:,.0f} words/s",
            f"{timedelta(seconds=round(schedule.seconds_left))} left",
        ]
        if schedule.checks:
            parts.insert(1, f"dev perplexity {math.exp(schedule.checks[-1][1]):.2f}")
        log.info("  %s", ", ".join(parts))


@torch.inference_mode()
def mean_loss(network: Learner[B], examples: Examples[B], ranks: Ranks = ALONE) -> float:
    """The negative log-likelihood per target word."""
    network.eval()
    scores = [
        network.score(examples.batch(rows, network.device)).reference
        for rows in examples.epoch(np.random.default_rng(0))[ranks.rank :: ranks.size]
    ]
    own = float(sum(each.sum(dtype=torch.float64) for each in scores)), sum(map(len, scores))
    total, words = ranks.totals(own)
    return -total / words
