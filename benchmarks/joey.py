"""JoeyNMT's models and search, on sentences of Jethro's ids.

Its data loading, logging and dev checks are left out, which is in its favour.
"""

import time
from types import SimpleNamespace

import numpy as np
import torch
from joeynmt.batch import Batch
from joeynmt.model import build_model
from joeynmt.search import search
from joeynmt.vocabulary import Vocabulary
from torch.nn.utils.rnn import pad_sequence

from jethro.corpus.encoded import ParallelCorpus, Sentences

_UNK, _PAD, _BOS, _EOS = range(4)
_SYMBOLS = SimpleNamespace(
    unk_token="<unk>",
    pad_token="<pad>",
    bos_token="<s>",
    eos_token="</s>",
    unk_id=_UNK,
    pad_id=_PAD,
    bos_id=_BOS,
    eos_id=_EOS,
    sep_token=None,
    lang_tags=[],
)
_TRAINING_BATCH, _TRANSLATING_BATCH, _WARM_UP = 64, 32, 50


def recurrent(width: int) -> dict:
    """One-layer GRUs, with additive attention and input feeding."""
    side = {"type": "recurrent", "rnn_type": "gru", "hidden_size": width, "num_layers": 1}
    side |= {"dropout": 0.3, "embeddings": {"embedding_dim": width}}
    decoder = side | {"attention": "bahdanau", "hidden_dropout": 0.3}
    return {"encoder": side | {"bidirectional": True}, "decoder": decoder, "tied_softmax": True}


def transformer(width: int, encoder_layers: int, decoder_layers: int) -> dict:
    side = {"type": "transformer", "hidden_size": width, "ff_size": 2 * width, "layer_norm": "pre"}
    side |= {"num_heads": width // 64, "dropout": 0.1}
    side |= {"embeddings": {"embedding_dim": width, "scale": True}}
    return {
        "encoder": side | {"num_layers": encoder_layers},
        "decoder": side | {"num_layers": decoder_layers},
        "tied_softmax": True,
        "tied_embeddings": True,
        "embed_initializer": "xavier_uniform",
    }


class Joey:
    def __init__(self, config: dict, source_size: int, target_size: int) -> None:
        torch.manual_seed(1)
        sizes = source_size, target_size
        self._model = build_model(
            config, *(Vocabulary([*map(str, range(3, n))], _SYMBOLS) for n in sizes)
        )
        self._model.loss_function = "crossentropy", 0.1
        self.weights = sum(each.numel() for each in self._model.parameters())

    def train(self, corpus: ParallelCorpus, seconds: float) -> float:
        """Target units trained on a second. Its batches are random, as its own are."""
        model, rng = self._model.train(), np.random.default_rng(1)
        optimizer = torch.optim.Adam(model.parameters())
        units = spent = updates = 0
        while spent < seconds:
            pairs = corpus.select(rng.choice(len(corpus), _TRAINING_BATCH, replace=False))
            batch, started = _batch(pairs.source, pairs.target), time.perf_counter()
            updates += 1
            optimizer.param_groups[0]["lr"] = 0.002 * min(1, updates / _WARM_UP)
            loss, *_ = model(return_type="loss", **vars(batch))
            (loss / batch.ntokens).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            units, spent = units + batch.ntokens, spent + time.perf_counter() - started
        return units / spent

    @torch.no_grad()
    def translate(self, sources: Sentences, beam: int, steps: int) -> float:
        """Sentences a second, if every search takes just that many steps."""
        model, started = self._model.eval(), time.perf_counter()
        for start in range(0, len(sources), _TRANSLATING_BATCH):
            rows = np.arange(start, min(start + _TRANSLATING_BATCH, len(sources)))
            search(model, _batch(sources.select(rows)), steps, beam, 1.0, min_output_length=steps)
        return len(sources) / (time.perf_counter() - started)


def _batch(sources: Sentences, targets: Sentences | None = None) -> Batch:
    def padded(text: Sentences, first: list[int]) -> torch.Tensor:
        # It has one special symbol more.
        rows = [
            torch.tensor([*first, *np.where(ids, ids + 1, _UNK).tolist(), _EOS]) for ids in text
        ]
        return pad_sequence(rows, batch_first=True, padding_value=_PAD)

    batch = Batch(
        src=padded(sources, []),
        src_length=torch.from_numpy(sources.lengths + 1),
        src_prompt_mask=None,
        trg=None if targets is None else padded(targets, [_BOS]),
        trg_prompt_mask=None,
        indices=torch.arange(len(sources)),
        device=torch.device("cpu"),
        pad_index=_PAD,
        eos_index=_EOS,
    )
    batch.sort_by_src_length()
    return batch
