"""Word links for any pairs of text, from a new aligner or from a model's."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.corpus.pairs import Pair
from jethro.corpus.prepared import SOURCE_CODEC, TARGET_CODEC
from jethro.corpus.sources import Spelt
from jethro.errors import ModelError
from jethro.smt.alignment.aligner import Aligner
from jethro.smt.alignment.bitext import Text, Texts
from jethro.smt.alignment.links import Links
from jethro.smt.alignment.model import MAX_TOKENS
from jethro.smt.alignment.settings import AlignmentSettings
from jethro.smt.alignment.training import train_aligner
from jethro.text.codec import Codec
from jethro.text.vocabulary import Vocabulary
from jethro.training.manifest import Manifest
from jethro.training.smt_files import ALIGNER
from jethro.training.store import StageStore
from jethro.workers import Workers

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Alignment:
    """The links of each pair, and the codecs whose tokens they count."""

    links: Links
    codecs: tuple[Codec, Codec]


def align_corpus(
    pairs: Sequence[Pair],
    *,
    source: str,
    target: str,
    tokenized: bool,
    settings: AlignmentSettings,
    threads: int,
) -> Alignment:
    """Train an aligner on these pairs alone."""
    learn = partial(Codec.learn, tokenized=tokenized)
    source_codec, sources = learn([pair.source for pair in pairs], source, is_target=False)
    target_codec, targets = learn([pair.target for pair in pairs], target, is_target=True)
    codecs = source_codec, target_codec
    _, links = train_aligner(_texts(pairs, sources, targets, codecs), settings, Workers(threads))
    return Alignment(links, codecs)


def align_with_model(
    pairs: Sequence[Pair], manifest: Manifest, store: StageStore, threads: int
) -> Alignment:
    stages = next((s.stages for s in manifest.systems.values() if "alignment" in s.stages), None)
    if stages is None:
        raise ModelError(
            f"{store.folder.parent} was imported, and so has no aligner. Leave out --model."
        )
    corpus = store.open(stages["corpus"], SOURCE_CODEC, TARGET_CODEC)
    codecs = Codec.load(corpus / SOURCE_CODEC), Codec.load(corpus / TARGET_CODEC)
    sources = [codecs[0].words(pair.source) for pair in pairs]
    targets = [codecs[1].words(pair.target) for pair in pairs]
    aligner = load_aligner(store, stages["alignment"])
    return Alignment(aligner.align(_texts(pairs, sources, targets, codecs), threads), codecs)


def load_aligner(store: StageStore, stage: str) -> Aligner:
    return Aligner.load(store.open(stage, ALIGNER) / ALIGNER)


def _texts(
    pairs: Sequence[Pair], sources: Spelt, targets: Spelt, codecs: tuple[Codec, Codec]
) -> Texts:
    sides = zip(pairs, sources, targets, strict=True)
    if too_long := [pair.origin for pair, *words in sides if _is_too_long(words)]:
        log.warning(
            "%d pairs of over %d tokens get no links (%s, …)",
            len(too_long),
            MAX_TOKENS,
            too_long[0],
        )
    return texts_of(sources, targets, codecs)


def _is_too_long(sides: Spelt) -> bool:
    return max(map(len, sides)) > MAX_TOKENS


def texts_of(sources: Spelt, targets: Spelt, codecs: tuple[Codec, Codec]) -> Texts:
    """A pair that is too long is emptied, so that every pair still has its row of links."""
    pairs = [
        ((), ()) if _is_too_long(each) else each for each in zip(sources, targets, strict=True)
    ]
    sources, targets = [source for source, _ in pairs], [target for _, target in pairs]
    vocabularies = Vocabulary.by_frequency(sources), Vocabulary.by_frequency(targets)
    corpus = ParallelCorpus(
        Sentences.spelt(sources, vocabularies[0]),
        Sentences.spelt(targets, vocabularies[1]),
    )
    return plain_texts(corpus, vocabularies, codecs)


def plain_texts(
    corpus: ParallelCorpus, vocabularies: tuple[Vocabulary, Vocabulary], codecs: tuple[Codec, Codec]
) -> Texts:
    """The aligner reads words without their case and spacing marks."""
    sides = zip((corpus.source, corpus.target), vocabularies, codecs, strict=True)
    source, target = (Text.spelt(text, [*map(c.plain, words.words)]) for text, words, c in sides)
    return source, target
