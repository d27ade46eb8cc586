"""Guided alignment (Chen et al. 2016): SMT's word links tell a network where to attend."""

import numpy as np
import torch
from torch import Tensor

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.neural.batches import Pairs
from jethro.smt.alignment.links import Links

_WEIGHT = 0.1


def guide_of(corpus: ParallelCorpus, links: Links) -> Sentences:
    """For each target word, the position of the first source word that it is linked to, or -1."""
    source, target = links.pairs.T
    words = np.repeat(corpus.target.offsets[:-1], np.diff(links.offsets)) + target
    linked, first = np.unique(words, return_index=True)
    guide = np.full_like(corpus.target.ids, -1)
    guide[linked] = source[first]
    return Sentences(guide, corpus.target.offsets)


def guidance_penalty(attention: Tensor, pairs: Pairs) -> Tensor | float:
    """`attention` has a row for each target unit and EOS. That is to attend to the source's EOS."""
    if pairs.guide is None:
        return 0.0
    guide = np.insert(pairs.guide.ids, pairs.guide.offsets[1:], pairs.words.source.lengths)
    positions = torch.from_numpy(guide).to(attention.device, torch.long)[:, None]
    logs = (attention.gather(1, positions.clamp(min=0)) + 1e-6).log()
    return -_WEIGHT * (logs * (positions >= 0)).sum()
