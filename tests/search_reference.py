"""Random added features for the decoders, and slow, literal readings of their definitions."""

import zlib

import numpy as np

from jethro.smt.decoder import Additions
from jethro.smt.joint_model import HISTORY, LANES, JointModel
from jethro.smt.stateless import Spellings
from jethro.text.vocabulary import BOS, EOS, UNK

# The joint model reads the ids from here on as UNK.
KNOWN = 7
WINDOW = 3


def arbitrary_value(sentence, positions, target):
    key = repr((tuple(map(int, sentence)), tuple(positions), tuple(map(int, target))))
    return zlib.crc32(key.encode()) % 64 / 16


class Arbitrary:
    """Depends on the sentence, the place and the rule."""

    name = "arbitrary"

    def score(self, candidates):
        return [arbitrary_value(candidates.source, c.positions, c.target) for c in candidates]


def random_additions(rng, ranking):
    shapes = (
        (KNOWN, 2),
        (2 * WINDOW, LANES),
        (LANES,),
        (HISTORY, KNOWN, LANES),
        (KNOWN, LANES),
        (KNOWN,),
    )
    joint = JointModel(*(rng.normal(0, 0.4, shape).astype(np.float32) for shape in shapes))
    return Additions(ranking, Spellings(str, str), [Arbitrary()], joint)


def affiliation(links, target):
    """Devlin et al., section 2."""
    if not links:
        return 0
    nearest = min((j for _, j in links), key=lambda j: (abs(j - target), -j))
    sources = sorted(i for i, j in links if j == nearest)
    return sources[(len(sources) - 1) // 2]


def joint_score(model, source, words, affiliated):
    def known(sentence):
        return [word if word < KNOWN else UNK for word in sentence]

    padded = [BOS] * (WINDOW // 2) + known(source) + [EOS] * WINDOW
    written, total = [BOS] * HISTORY, 0.0
    for word, position in zip([*known(words), EOS], [*affiliated, len(source)], strict=True):
        window = model.source_embeddings[padded[position : position + WINDOW]].ravel()
        hidden = window @ model.source_layer + model.hidden_biases
        hidden += sum(model.history[age, written[-1 - age]] for age in range(HISTORY))
        total += float(np.maximum(hidden, 0) @ model.output[word] + model.output_biases[word])
        written.append(word)
    return total
