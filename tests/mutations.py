"""Damage for fuzzing readers: most results are nearly right, so they get deep into the parser."""

import random

_PIECES = [
    *b"nan inf -inf 1e999 1e-999 -1 0 7 99999999999999999999 0-0 9-0 0-999 -0-0 300-300".split(),
    *b"||| | [X] <s> </s> <unk> \\data\\ \\end\\ \\1-grams: \\3-grams: \\ ngram = # [ ]".split(),
    *[b"", b" ", b"\t", b"\n", b"\r", b"\0", b"\xff", b"\xef\xbb\xbf", "猫٣".encode(), b"a " * 300],
]


def mutants(text, count):
    rng = random.Random(0)
    for _ in range(count):
        mutant = text
        for _ in range(rng.randint(1, 3)):
            mutant = _mutate(mutant, rng)
        yield mutant


def _mutate(text, rng):
    separator = rng.choice([b"\n", b" ", b" ", b"\t"])
    parts = text.split(separator)
    at = rng.randrange(len(parts))
    match rng.randrange(6):
        case 0:
            del parts[at]
        case 1:
            parts.insert(at, rng.choice(parts))
        case 2:
            parts[at] = rng.choice(parts)
        case 3:
            parts[at] = rng.choice(_PIECES)
        case 4:
            parts.insert(at, rng.choice(_PIECES))
        case 5:
            parts[at] = parts[at][: rng.randint(0, len(parts[at]))]
    return separator.join(parts)
