"""Moses' usual glue grammar, which Jethro's search has built in."""

import math
from pathlib import Path

from jethro.corpus.lines import read_lines
from jethro.errors import InputError
from jethro.smt.formats.reading import line_error

_START = "<s> [X] ||| <s> [S]"
_END = "[X][S] </s> [X] ||| [X][S] </s> [S]"
_JOIN = "[X][S] [X][X] [X] ||| [X][S] [X][X] [S]"
_LINKS = {_START: "0-0", _END: "0-0 1-1", _JOIN: "0-0 1-1"}

# The log of a join's score is 1, so Moses counts joins as Jethro does.
GLUE_GRAMMAR = "".join(
    f"{rule} ||| {score:.9g} ||| {_LINKS[rule]}\n"
    for rule, score in {_START: 1, _END: 1, _JOIN: math.e}.items()
)


def read_join_score(path: Path) -> float:
    """The log of what one join scores."""
    scores = {}
    for number, line in enumerate(read_lines(path), start=1):
        if not line.strip():
            continue
        fields = [" ".join(field.split()) for field in f"{line}||| ||| |||".split("|||")]
        rule, score = " ||| ".join(fields[:2]), _number(fields[2])
        if rule not in _LINKS or rule in scores or (rule != _START and fields[3] != _LINKS[rule]):
            raise line_error(path, number, "only the three rules of Moses' own glue are supported")
        if not (0 < score < math.inf if rule == _JOIN else score == 1):
            raise line_error(path, number, f"{fields[2]!r} is not supported as this rule's score")
        scores[rule] = score
    if missing := [rule for rule in _LINKS if rule not in scores]:
        raise InputError(f"{path} has no rule in the glue for {missing[0]}.")
    return math.log(scores[_JOIN])


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
