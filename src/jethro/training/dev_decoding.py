"""Decoding the dev set for tuning, in shards that any worker can take."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Lock

from jethro.corpus.encoded import Sentences
from jethro.smt.decoder import Decoder, Search, Vector
from jethro.smt.kbest import KBestList
from jethro.smt.stateless import Feature
from jethro.smt.tuning.candidates import Candidates
from jethro.training.decoders import load_decoder
from jethro.training.manifest import SystemRecord
from jethro.training.store import StageStore
from jethro.workers import Workers

_SENTENCES_A_SHARD = 16
# A user's feature need not be safe for threads.
_preparing = Lock()


@dataclass(frozen=True, eq=False)
class DevSearch:
    """A process loads the decoder once, and scores a shard's stateless features once."""

    folder: Path
    system: SystemRecord
    features: Mapping[str, Feature]
    device: str
    sources: Sentences
    copy_ids: Sentences

    def decode(self, workers: Workers, weights: Vector, nbest: int) -> Candidates:
        shards = workers.map(self._k_best, ((start, weights, nbest) for start in self._starts))
        return Candidates.of_lists([each for lists in shards for each in lists])

    def digest(self, workers: Workers) -> str:
        """Of what the stateless features say."""
        return hashlib.sha256(b"".join(workers.map(self._values, self._starts))).hexdigest()

    @property
    def _starts(self) -> range:
        return range(0, len(self.sources), _SENTENCES_A_SHARD)

    def _k_best(self, shard: tuple[int, Vector, int]) -> list[KBestList]:
        start, weights, nbest = shard
        return self._search(start).k_best(weights, nbest)

    def _values(self, start: int) -> bytes:
        return b"".join(each.tobytes() for each in self._search(start).given)

    def _search(self, start: int) -> Search:
        with _preparing:
            if start not in self._searches:
                rows = start, start + _SENTENCES_A_SHARD
                sources, copy_ids = self.sources.between(*rows), self.copy_ids.between(*rows)
                self._searches[start] = Search(self._decoder, sources, copy_ids, threads=1)
            return self._searches[start]

    @cached_property
    def _searches(self) -> dict[int, Search]:
        return {}

    @cached_property
    def _decoder(self) -> Decoder:
        return load_decoder(StageStore(self.folder), self.system, self.features, self.device)
