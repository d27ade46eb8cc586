"""Words as pieces: byte-pair encoding (Sennrich et al. 2016), shared by both languages."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from jethro.arrays import Flags
from jethro.corpus.encoded import Sentences
from jethro.text.vocabulary import FIRST_WORD, UNK

# SentencePiece's mark, here on the last piece of each word.
_END = "▁"
# Where a word itself holds that mark, or the private character that stands in for it.
_ESCAPES = {"\ue000": "\ue000\ue000", _END: "\ue000_"}
_ESCAPING, _UNESCAPING = str.maketrans(_ESCAPES), {code: sign for sign, code in _ESCAPES.items()}
_ESCAPED = re.compile("|".join(_UNESCAPING))
# A word of more pieces is better copied than spelt.
MAX_PIECES = 24
_MODEL, _PIECES = "subwords.model", "subwords.json"


class Subwords:
    """A word that cannot be spelt is one piece, UNK."""

    def __init__(self, model: bytes, pieces: list[str], target_size: int) -> None:
        """Ids below `target_size` are the pieces that the target's alphabet can spell."""
        self._model, self._pieces, self.target_size = model, pieces, target_size
        self._splitter = SentencePieceProcessor(model_proto=model)
        self._ids = {piece: number for number, piece in enumerate(pieces, FIRST_WORD)}
        self.ends_word: Flags = np.array([True] * FIRST_WORD + [_END in each for each in pieces])
        self.pieces_of = lru_cache(maxsize=1 << 18)(self._pieces_of)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._model, self._pieces, self.target_size)

    @classmethod
    def learn(
        cls,
        source: Mapping[str, int],
        target: Mapping[str, int],
        whole: Collection[str],
        merges: int,
    ) -> Self:
        """From each side's counts of words. Those in `whole` are one piece each."""
        counts = {
            word.translate(_ESCAPING): n for word, n in (Counter(source) + Counter(target)).items()
        }
        words = [word for word in counts if word not in whole and not {" ", "\t"} & {*word}]
        model = BytesIO()
        SentencePieceTrainer.train(
            # It refuses to learn from nothing.
            sentence_iterator=chain(["a\t1"], (f"{word}\t{counts[word]}" for word in words)),
            input_format="tsv",
            model_writer=model,
            model_type="bpe",
            vocab_size=FIRST_WORD + len({*"".join(words)}) + merges,
            hard_vocab_limit=False,
            character_coverage=0.9999,
            normalization_rule_name="identity",
            treat_whitespace_as_suffix=True,
            split_by_unicode_script=False,
            split_by_number=False,
            unk_piece="no word",  # The usual "<unk>" is plain text here.
            bos_id=-1,
            eos_id=-1,
            num_threads=1,
            minloglevel=2,
        )
        splitter = SentencePieceProcessor(model_proto=model.getvalue())
        learnt: list[str] = [splitter.id_to_piece(at) for at in range(1, len(splitter))]
        alphabet = {*"".join(target).translate(_ESCAPING), _END}
        written = [word + _END for word in whole] + [p for p in learnt if alphabet.issuperset(p)]
        pieces = list(dict.fromkeys(written + learnt))
        return cls(model.getvalue(), pieces, FIRST_WORD + len(set(written)))

    def save(self, folder: Path) -> None:
        (folder / _MODEL).write_bytes(self._model)
        stored = {"pieces": self._pieces, "target_size": self.target_size}
        (folder / _PIECES).write_text(json.dumps(stored, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls((folder / _MODEL).read_bytes(), **json.loads((folder / _PIECES).read_bytes()))

    def split(self, sentences: Iterable[Iterable[str]]) -> Sentences:
        return Sentences.of([*chain.from_iterable(map(self.pieces_of, s))] for s in sentences)

    def spell(self, pieces: Iterable[int]) -> str:
        """The word that these make up. None is a special symbol."""
        text = "".join(self._pieces[piece - FIRST_WORD] for piece in pieces).removesuffix(_END)
        return _ESCAPED.sub(lambda match: _UNESCAPING[match[0]], text)

    def words_in(self, pieces: Sequence[int], copies: Collection[int]) -> Iterator[range]:
        """The positions of each word. A copy or an UNK is one, even if it cuts another short."""
        start = 0
        for at, piece in enumerate(pieces):
            if at in copies or piece == UNK:
                yield from filter(None, (range(start, at), range(at, at + 1)))
                start = at + 1
            elif self.ends_word[piece] or at + 1 == len(pieces):
                yield range(start, at + 1)
                start = at + 1

    def _pieces_of(self, word: str) -> tuple[int, ...]:
        word = word.translate(_ESCAPING)
        if word + _END in self._ids:
            return (self._ids[word + _END],)
        # A lone surrogate has no UTF-8, and so is lost here and found wanting below.
        parts: list[str] = self._splitter.encode(word.encode(errors="ignore"), out_type=str)
        is_spelt = "".join(parts) == word + _END and len(parts) <= MAX_PIECES
        pieces = tuple(self._ids.get(part, UNK) for part in parts)
        return pieces if is_spelt and UNK not in pieces else (UNK,)
