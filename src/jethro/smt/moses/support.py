"""Which parts of a `moses.ini` Jethro supports."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from jethro.smt.moses.features import SIMPLE
from jethro.smt.moses.ini import Feature, Ini

TABLE, REORDERING_TABLE, LANGUAGE_MODEL = "PhraseDictionaryMemory", "LexicalReordering", "KENLM"
# mert-moses.pl copies these switches into a moses.ini, where Moses does not read them.
ABBREVIATIONS = {"s": "stack", "dl": "distortion-limit", "cbp": "cube-pruning-pop-limit"}

# Both read ARPA files, and score alike.
_SAME_KIND = {"SRILM": LANGUAGE_MODEL}
# The options of each kind of feature, with the values that are supported. None allows any.
_OF_ANY_FEATURE = dict.fromkeys(["num-features", "tuneable", "tuneable-components", "verbosity"])
_FACTORS = {"input-factor": "0", "output-factor": "0"}
_OPTIONS: dict[str, Mapping[str, str | None]] = {
    TABLE: {"path": None, "table-limit": None, **_FACTORS},
    REORDERING_TABLE: {
        "path": None,
        "type": "((wbe|phrase)-)?msd-(bidirectional|backward|forward)-fe(-allff)?",
        **_FACTORS,
    },
    LANGUAGE_MODEL: {"path": None, "factor": "0", "order": None, "lazyken": None, "load": None},
    **{kind: {} for kind in SIMPLE},
}
# A hierarchical system's second table is its glue.
_HIERARCHICAL_COUNTS = {TABLE: 2, REORDERING_TABLE: 0, "Distortion": 0}
# The sections, with the values that are supported. The last ones change no translation.
_SECTIONS: dict[str, str | None] = {
    "input-factors": "0",
    "output-factors": "0",
    "inputtype": "0",
    "mapping": "(0 )?T 0",
    "search-algorithm": "[01]",
    **dict.fromkeys(["feature", "weight", "distortion-limit", "stack", "cube-pruning-pop-limit"]),
    "max-phrase-length": "20",
    **dict.fromkeys(ABBREVIATIONS),
    **dict.fromkeys(["description", "threads", "th", "verbose", "v"]),
    **dict.fromkeys(["n-best-list", "n-best-factor", "print-alignment-info"]),
}
_HIERARCHICAL_SECTIONS = _SECTIONS | {
    "inputtype": "[03]",
    "mapping": "0 T 0|1 T 1",
    "search-algorithm": "3",
    "non-terminals": "X",
    "max-chart-span": None,
}


def is_hierarchical(ini: Ini) -> bool:
    return any(line.text == "3" for line in ini.sections.get("search-algorithm", []))


def kind_of(feature: Feature) -> str:
    return _SAME_KIND.get(feature.kind, feature.kind)


def unsupported(ini: Ini) -> Iterator[str]:
    """Each such part, with its line."""
    sections = _HIERARCHICAL_SECTIONS if is_hierarchical(ini) else _SECTIONS
    for name, heading in ini.headings.items():
        if name not in sections:
            yield f"[{name}] (line {heading.number})"
        for line in ini.sections[name] if name in sections else ():
            if not _allows(sections[name], line.text):
                yield f"[{name}] {line.text} (line {line.number})"
    yield from _unsupported_features(ini)
    for name, (line, _) in ini.weights().items():
        if all(feature.name != name for feature in ini.features()):
            yield f"weights for {name}, which is no feature (line {line.number})"


def _unsupported_features(ini: Ini) -> Iterator[str]:
    most = dict.fromkeys(_OPTIONS, 1) | (_HIERARCHICAL_COUNTS if is_hierarchical(ini) else {})
    seen = Counter[str]()
    for feature in ini.features():
        kind, place = kind_of(feature), f"(line {feature.line.number})"
        if seen[kind] == most.get(kind, 0):
            yield f"{['', 'a second ', 'a third '][seen[kind]]}{feature.kind} {place}"
            continue
        seen[kind] += 1
        allowed = {**_OF_ANY_FEATURE, **_OPTIONS[kind]}
        for option, value in feature.options.items():
            if option not in allowed or not _allows(allowed[option], value):
                yield f"{feature.kind} {option}={value} {place}"


def _allows(pattern: str | None, value: str) -> bool:
    return pattern is None or bool(re.fullmatch(pattern, value))
