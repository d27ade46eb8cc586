"""The one trainer, for any network."""

import logging
import math
import time
from collections.abc import Iterator
from copy import deepcopy
from datetime import timedelta
from itertools import count, islice
from pathlib import Path
from typing import Generic

import numpy as np
import torch

from jethro.errors import SettingsError
from jethro.neural.batches import Rows
from jethro.neural.checkpoint import Weights, load_checkpoint, save_checkpoint
from jethro.neural.interface import B, Examples, Learner
from jethro.neural.schedule import Schedule
from jethro.neural.settings import TrainerSettings

log = logging.getLogger(__name__)

# Dev is checked after each epoch, within these bounds.
_MIN_UPDATES_PER_CHECK, _MIN_CHECKS, _MAX_SECONDS_PER_CHECK = 50, 15, 600
# A large corpus has many checks an epoch, and their losses rise and fall by chance.
_MIN_STALL_EPOCHS = 2
_SECONDS_PER_REPORT = 30
# An average of the weights leans on about the last one in this many updates.
_RECENCY = 6


class Trainer(Generic[B]):
    """Minimises the negative log-likelihood (Wang et al., Eq. 14) within a time limit."""

    def __init__(
        self,
        network: Learner[B],
        train: Examples[B],
        dev: Examples[B],
        settings: TrainerSettings,
        *,
        seconds: float,
        seed: int,
    ) -> None:
        self._network, self._dev, self._settings, self._seed = network, dev, settings, seed
        self._train = train
        self._epoch_updates = len(self._epoch(0))
        self._optimizer = _make_optimizer(network, settings)
        self._mixed_precision = (
            settings.mixed_precision
            and network.gains_from_mixed_precision
            and _has_bfloat16(network.device)
        )
        self._best: Weights = {}
        self._schedule = Schedule(seconds, settings.max_epochs * self._epoch_updates)

    def run(self, checkpoint: Path) -> Schedule:
        """Train, from `checkpoint` if it exists, and leave the best weights in the network."""
        if checkpoint.exists():
            self._best, self._schedule = load_checkpoint(checkpoint, self._network, self._optimizer)
            log.info("Resuming after %d updates", self._schedule.updates)
        is_averaged = self._network.is_averaged and self._settings.optimizer == "adam"
        checked_network = deepcopy(self._network) if is_averaged else self._network
        schedule = self._schedule
        started = time.monotonic() - schedule.elapsed
        checked = reported = schedule.elapsed
        batches = self._batches_from(schedule.updates)
        while not schedule.finished:
            self._update(next(batches))
            if is_averaged:
                _average(checked_network, self._network, schedule.updates)
            schedule.elapsed = time.monotonic() - started
            if schedule.finished or self._check_is_due(schedule.elapsed - checked):
                self._check(checked_network)
                save_checkpoint(checkpoint, self._network, self._best, self._optimizer, schedule)
                checked = schedule.elapsed
            if schedule.finished or schedule.elapsed - reported >= _SECONDS_PER_REPORT:
                self._report()
                reported = schedule.elapsed
        self._network.load_state_dict(self._best)
        return schedule

    def _epoch(self, number: int) -> list[Rows]:
        return self._train.epoch(np.random.default_rng([self._seed, number]))

    def _batches_from(self, update: int) -> Iterator[Rows]:
        return islice((rows for number in count() for rows in self._epoch(number)), update, None)

    def _update(self, rows: Rows) -> None:
        settings, network = self._settings, self._network.train()
        batch = self._train.batch(rows, network.device)
        # Dropout then depends on the update alone, so a resumed run goes on as it would have.
        torch.manual_seed(hash((self._seed, self._schedule.updates)))
        if settings.optimizer == "adam":
            self._optimizer.param_groups[0]["lr"] = settings.learning_rate * self._schedule.rate
        with torch.autocast(network.device.type, torch.bfloat16, enabled=self._mixed_precision):
            scores = network.score(batch)
        likelihood = torch.lerp(scores.reference, scores.mean, settings.label_smoothing).sum()
        # Eq. 14 averages over examples; batches that are sized in words average over words.
        size = len(rows) if settings.batch_sentences else len(scores.reference)
        self._optimizer.zero_grad()
        torch.autograd.backward((scores.penalty - likelihood) / size)
        torch.nn.utils.clip_grad_norm_(network.parameters(), settings.max_gradient_norm)
        self._optimizer.step()
        self._schedule.updates += 1
        self._schedule.words += len(scores.reference)

    def _check_is_due(self, seconds_since: float) -> bool:
        schedule = self._schedule
        updates_since = schedule.updates - (schedule.checks[-1][0] if schedule.checks else 0)
        overdue = seconds_since >= min(schedule.seconds / _MIN_CHECKS, _MAX_SECONDS_PER_CHECK)
        return updates_since >= _MIN_UPDATES_PER_CHECK and (
            overdue or updates_since >= self._epoch_updates
        )

    def _check(self, network: Learner[B]) -> None:
        schedule = self._schedule
        loss = mean_loss(network, self._dev)
        if not math.isfinite(loss):
            raise SettingsError("Training diverged. Lower trainer.learning_rate in the config.")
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
def mean_loss(network: Learner[B], examples: Examples[B]) -> float:
    """The negative log-likelihood per target word."""
    network.eval()
    scores = [
        network.score(examples.batch(rows, network.device)).reference
        for rows in examples.epoch(np.random.default_rng(0))
    ]
    return -torch.cat(scores).mean().item()


@torch.no_grad()
def _average(mean: Learner[B], latest: Learner[B], updates: int) -> None:
    """Polynomial-decay averaging (Shamir and Zhang 2013). It does what a falling rate would."""
    for old, new in zip(mean.parameters(), latest.parameters(), strict=True):
        old.lerp_(new, _RECENCY / (updates + _RECENCY - 1))


def _make_optimizer(network: Learner[B], settings: TrainerSettings) -> torch.optim.Optimizer:
    if settings.optimizer == "adadelta":
        return torch.optim.Adadelta(network.parameters(), rho=0.95, eps=1e-6)
    return torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.98), weight_decay=network.weight_decay, fused=True
    )


def _has_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
