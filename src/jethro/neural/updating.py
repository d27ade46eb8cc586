"""One update of a network's weights."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Generic

import torch
from torch import Tensor

from jethro.neural.batches import Rows
from jethro.neural.cores import dividing_cores
from jethro.neural.dropout import seed_dropout
from jethro.neural.interface import B, Examples, Learner
from jethro.neural.muon import Muon
from jethro.neural.settings import TrainerSettings


class Updater(Generic[B]):
    """Descends the negative log-likelihood (Wang et al., Eq. 14)."""

    def __init__(self, network: Learner[B], settings: TrainerSettings) -> None:
        self._network, self._settings = network, settings
        self._weights = list(network.parameters())
        self._is_mixed = (
            settings.mixed_precision
            and network.habits.gains_from_mixed_precision
            and _has_bfloat16(network.device)
        )
        self.optimizers = self._make_optimizers()
        self._pool: ThreadPoolExecutor | None = None

    @contextmanager
    def side_by_side(self) -> Iterator[None]:
        """Give each batch of an update its own cores."""
        threads, batches = torch.get_num_threads(), self._network.habits.batches_per_update
        if self._network.device.type != "cpu" or batches == 1 or threads < batches:
            yield
            return
        with dividing_cores(batches) as self._pool:
            yield
        self._pool = None

    def update(self, examples: Examples[B], batches: Sequence[Rows], rate: float, seed: int) -> int:
        """`rate` is a share of the peak rates. Returns the number of words that were scored."""
        self._network.train()
        # Dropout then depends on the seed alone, so a resumed run goes on as it would have.
        torch.manual_seed(seed)

        def differentiate(number: int) -> tuple[int, tuple[Tensor, ...]]:
            seed_dropout(seed + number)
            return self._differentiate(examples, batches[number], 1 / len(batches))

        each = self._pool.map if self._pool else map
        words, gradients = zip(*each(differentiate, range(len(batches))), strict=True)
        for weight, first, *others in zip(self._weights, *gradients, strict=True):
            weight.grad = sum(others, first).contiguous()
        torch.nn.utils.clip_grad_norm_(self._weights, self._settings.max_gradient_norm)
        for optimizer in self.optimizers:
            if self._settings.optimizer == "adam":
                optimizer.param_groups[0]["lr"] = rate * optimizer.defaults["lr"]
            optimizer.step()
        return sum(words)

    def _differentiate(
        self, examples: Examples[B], rows: Rows, share: float
    ) -> tuple[int, tuple[Tensor, ...]]:
        network, settings = self._network, self._settings
        batch = examples.batch(rows, network.device)
        # Threads would share the cache of short weights.
        with torch.autocast(network.device.type, torch.bfloat16, self._is_mixed, not self._pool):
            scores = network.score(batch)
        likelihood = torch.lerp(scores.reference, scores.mean, settings.label_smoothing).sum()
        # Eq. 14 averages over examples; batches that are sized in words average over words.
        size = len(rows) if settings.batch_sentences else len(scores.reference)
        loss = (scores.penalty - likelihood) * (share / size)
        gradients = torch.autograd.grad(loss, self._weights, materialize_grads=True)
        return len(scores.reference), gradients

    def _make_optimizers(self) -> list[torch.optim.Optimizer]:
        network, settings = self._network, self._settings
        if settings.optimizer == "adadelta":
            return [torch.optim.Adadelta(self._weights, rho=0.95, eps=1e-6)]
        matrices = network.hidden_matrices() if settings.muon_rate else []
        taken = set(matrices)
        adam = torch.optim.AdamW(
            [weight for weight in self._weights if weight not in taken],
            settings.learning_rate,
            betas=(0.9, 0.98),
            weight_decay=network.habits.weight_decay,
            fused=True,
        )
        dtype = torch.bfloat16 if self._is_mixed else torch.float32
        return [adam, Muon(matrices, settings.muon_rate, dtype)] if matrices else [adam]


def _has_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
