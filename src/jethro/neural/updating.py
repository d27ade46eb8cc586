"""One update of a network's weights."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Generic

import torch
from torch import Tensor

from jethro.neural.batches import WHOLE, Rows
from jethro.neural.cores import dividing_cores
from jethro.neural.dropout import seed_dropout
from jethro.neural.interface import B, Examples, Learner
from jethro.neural.muon import Muon
from jethro.neural.ranks import ALONE, Ranks
from jethro.neural.settings import TrainerSettings
from jethro.neural.sharing import averaging_gradients, shares_of


class Updater(Generic[B]):
    """Descends the negative log-likelihood (Wang et al., Eq. 14)."""

    def __init__(
        self, network: Learner[B], settings: TrainerSettings, ranks: Ranks = ALONE
    ) -> None:
        self._network, self._settings, self._ranks = network, settings, ranks
        self._weights = list(network.parameters())
        # Each rank takes its own optimiser's steps, so all have to round alike.
        [able_ranks] = ranks.totals([_has_bfloat16(network.device)])
        self._is_mixed = (
            settings.mixed_precision
            and network.habits.gains_from_mixed_precision
            and able_ranks == ranks.size
        )
        self.optimizers = self._make_optimizers()
        self._pool: ThreadPoolExecutor | None = None
        self._averaging = averaging_gradients(network) if ranks.size > 1 else None

    @contextmanager
    def side_by_side(self) -> Iterator[None]:
        """Give each batch of an update its own cores, unless ranks share the batches out."""
        threads, batches = torch.get_num_threads(), self._network.habits.batches_per_update
        if self._network.device.type != "cpu" or self._averaging or not 1 < batches <= threads:
            yield
            return
        with dividing_cores(batches) as self._pool:
            yield
        self._pool = None

    def update(self, examples: Examples[B], batches: Sequence[Rows], rate: float, seed: int) -> int:
        """`rate` is a share of the peak rates. Returns the number of words that were scored."""
        self._network.train()
        # Dropout then depends on the seed alone, so a resumed run goes on as it would have.
        torch.manual_seed(seed + self._ranks.rank)
        differentiate = self._differentiate_together if self._averaging else self._differentiate
        words = differentiate(examples, batches, seed)
        torch.nn.utils.clip_grad_norm_(self._weights, self._settings.max_gradient_norm)
        for optimizer in self.optimizers:
            if self._settings.optimizer == "adam":
                optimizer.param_groups[0]["lr"] = rate * optimizer.defaults["lr"]
            optimizer.step()
        return words

    def _differentiate(self, examples: Examples[B], batches: Sequence[Rows], seed: int) -> int:
        def of_batch(number: int) -> tuple[int, tuple[Tensor, ...]]:
            words, loss = self._summed_loss(examples, batches[number], WHOLE, seed + number)
            loss = loss * (1 / len(batches) / self._size(batches[number], words))
            return words, torch.autograd.grad(loss, self._weights, materialize_grads=True)

        each = self._pool.map if self._pool else map
        words, gradients = zip(*each(of_batch, range(len(batches))), strict=True)
        for weight, first, *others in zip(self._weights, *gradients, strict=True):
            weight.grad = sum(others, first).contiguous()
        return sum(words)

    def _differentiate_together(
        self, examples: Examples[B], batches: Sequence[Rows], seed: int
    ) -> int:
        ranks, words = self._ranks, [0] * len(batches)

        def own_loss() -> Tensor:
            losses = []
            for number, part in shares_of([len(rows) for rows in batches], ranks):
                count, loss = self._summed_loss(examples, batches[number], part, seed + number)
                words[number] += count
                losses.append((number, loss))
            # Shares differ in their words, so each is weighed by the size of its whole batch.
            words[:] = map(int, ranks.totals(words))
            sizes = [*map(self._size, batches, words)]
            nothing = torch.zeros((), device=self._network.device)
            scale = ranks.size / len(batches)  # The ranks' gradients are averaged, not added.
            return sum((loss * (scale / sizes[number]) for number, loss in losses), nothing)

        assert self._averaging
        self._network.zero_grad()
        self._averaging(own_loss).backward()
        return sum(words)

    def _summed_loss(
        self, examples: Examples[B], rows: Rows, part: slice, seed: int
    ) -> tuple[int, Tensor]:
        """The number of words that were scored, and their loss."""
        network = self._network
        seed_dropout(seed)
        batch = examples.batch(rows, network.device, part)
        # Threads would share the cache of short weights.
        with torch.autocast(network.device.type, torch.bfloat16, self._is_mixed, not self._pool):
            scores = network.score(batch)
        likelihood = torch.lerp(scores.reference, scores.mean, self._settings.label_smoothing).sum()
        return len(scores.reference), scores.penalty - likelihood

    def _size(self, rows: Rows, words: int) -> int:
        """Eq. 14 averages over examples; batches that are sized in words average over words."""
        return len(rows) if self._settings.batch_sentences else words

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
