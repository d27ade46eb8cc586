"""Random linked corpora, and a slow, literal reading of how rules are extracted and scored."""

from collections import Counter, defaultdict
from itertools import product
from math import log
from random import Random
from statistics import mean
from typing import NamedTuple

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.smt.alignment.links import Links
from jethro.smt.rules.building import build_table
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.settings import RuleSettings
from jethro.smt.rules.sides import GAPS
from jethro.workers import Workers

VOCABULARY = 40
MONOTONE, SWAP, DISCONTINUOUS = range(3)


class Occurrence(NamedTuple):
    source: tuple
    target: tuple
    links: tuple
    previous: int
    next: int


def random_pairs(seed, count, words=5, longest=7):
    """(source, target, links) triples, from unlinked to densely linked, some with an empty side."""
    random = Random(seed)

    def pair():
        source, target = (
            random.choices(range(3, 3 + words), k=random.randint(0, longest)) for _ in range(2)
        )
        density = random.choice([0.05, 0.15, 0.3])
        cells = product(range(len(source)), range(len(target)))
        return source, target, [cell for cell in cells if random.random() < density]

    return [pair() for _ in range(count)]


def encode(pairs):
    sources, targets, links = ([pair[column] for pair in pairs] for column in range(3))
    return ParallelCorpus(Sentences.of(sources), Sentences.of(targets)), Links.of(links)


def build(pairs, workers=None, **settings):
    corpus, links = encode(pairs)
    lexicon = Lexicon.count(corpus, links, VOCABULARY, VOCABULARY)
    return build_table(
        corpus, links, lexicon, RuleSettings(**settings), workers or Workers()
    ), lexicon


def occurrences(source, target, links, max_length):
    """Tries every pair of spans against the definition of consistency."""
    corners = {*links, (-1, -1), (len(source), len(target))}

    def spans(words):
        ends = range(len(words) + 1)
        return [range(a, b) for a, b in product(ends, ends) if 0 < b - a <= max_length]

    def orientation(monotone, swap):
        touches = (monotone in corners, swap in corners)
        return {(True, False): MONOTONE, (False, True): SWAP}.get(touches, DISCONTINUOUS)

    for f, e in product(spans(source), spans(target)):
        inner = tuple((i - f.start, j - e.start) for i, j in links if i in f and j in e)
        if inner and all((i in f) == (j in e) for i, j in links):
            yield Occurrence(
                tuple(source[f.start : f.stop]),
                tuple(target[e.start : e.stop]),
                inner,
                orientation((f.start - 1, e.start - 1), (f.stop, e.start - 1)),
                orientation((f.stop, e.stop), (f.start - 1, e.stop)),
            )


class Reference:
    """The scores of a corpus, from dictionaries of counts. None is the NULL word."""

    def __init__(self, pairs, max_length=7):
        self.rules = defaultdict(list)
        self.linked = Counter()
        for source, target, links in pairs:
            for found in occurrences(source, target, links, max_length):
                self.rules[found.source, found.target].append(found)
            self.linked.update((source[i], target[j]) for i, j in links)
            sources, targets = {i for i, _ in links}, {j for _, j in links}
            self.linked.update((f, None) for i, f in enumerate(source) if i not in sources)
            self.linked.update((None, e) for j, e in enumerate(target) if j not in targets)

        self.counts = {rule: len(found) for rule, found in self.rules.items()}
        self.totals = [Counter(), Counter()]
        for (rule, count), side in product(self.counts.items(), range(2)):
            self.totals[side][rule[side]] += count
        self.types = [Counter(rule[side] for rule in self.rules) for side in range(2)]
        n = Counter(self.counts.values())
        self.discount = (n[1] + 1) / (n[1] + 2 * n[2] + 2)

    def word_probability(self, pair, given):
        total = sum(n for other, n in self.linked.items() if other[given] == pair[given])
        return self.linked[pair] / total

    def phrase_score(self, rule, given):
        total = self.totals[given][rule[given]]
        freed = self.discount * self.types[given][rule[given]] / total
        continuation = self.types[1 - given][rule[1 - given]] / len(self.rules)
        return log((self.counts[rule] - self.discount) / total + freed * continuation)

    def lexical_score(self, rule, links, given):
        score = 0
        for position, word in enumerate(rule[1 - given]):
            if word in GAPS:
                continue
            pairs = [(rule[0][i], rule[1][j]) for i, j in links if (i, j)[1 - given] == position]
            null = (word, None) if given else (None, word)
            score += log(mean(self.word_probability(pair, given) for pair in pairs or [null]))
        return score

    def translation_scores(self, rule, links):
        return [
            self.phrase_score(rule, given=1),
            self.lexical_score(rule, links, given=1),
            self.phrase_score(rule, given=0),
            self.lexical_score(rule, links, given=0),
        ]

    def reordering_scores(self, rule, smoothing=0.5):
        found = self.rules[rule]
        return [
            log((side.count(orientation) + smoothing) / (len(found) + 3 * smoothing))
            for side in ([one.previous for one in found], [one.next for one in found])
            for orientation in (MONOTONE, SWAP, DISCONTINUOUS)
        ]
