"""What a `moses.ini` says of a phrase-based system, in Jethro's terms, and the other way."""

import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from jethro.errors import InputError
from jethro.smt.features import PHRASE_FEATURES
from jethro.smt.moses.features import REORDERING, SIMPLE, TRANSLATION, grouped, labelled
from jethro.smt.moses.ini import Feature, Ini
from jethro.smt.phrase_decoder import MAX_EXTRA_SCORES, MAX_SOURCE_WORDS, SearchSettings

log = logging.getLogger(__name__)

_TABLE, _REORDERING, _LANGUAGE_MODEL = "PhraseDictionaryMemory", "LexicalReordering", "KENLM"
# Both read ARPA files, and score alike.
_SAME_KIND = {"SRILM": _LANGUAGE_MODEL}
# The options of each kind of feature, with the values that are supported. None allows any.
_OF_ANY_FEATURE = dict.fromkeys(["num-features", "tuneable", "tuneable-components", "verbosity"])
_FACTORS = {"input-factor": "0", "output-factor": "0"}
_OPTIONS: dict[str, Mapping[str, str | None]] = {
    _TABLE: {"path": None, "table-limit": None, **_FACTORS},
    _REORDERING: {
        "path": None,
        "type": "((wbe|phrase)-)?msd-(bidirectional|backward|forward)-fe(-allff)?",
        **_FACTORS,
    },
    _LANGUAGE_MODEL: {"path": None, "factor": "0", "order": None, "lazyken": None, "load": None},
    **{kind: {} for kind in SIMPLE},
}
# mert-moses.pl copies these switches into a moses.ini, where Moses does not read them.
_ABBREVIATIONS = {"s": "stack", "dl": "distortion-limit", "cbp": "cube-pruning-pop-limit"}
# The sections, with the values that are supported. The last ones change no translation.
_SECTIONS: dict[str, str | None] = {
    "input-factors": "0",
    "output-factors": "0",
    "inputtype": "0",
    "mapping": "(0 )?T 0",
    "search-algorithm": "[01]",
    **dict.fromkeys(["feature", "weight", "distortion-limit", "stack", "cube-pruning-pop-limit"]),
    "max-phrase-length": "20",
    **dict.fromkeys(_ABBREVIATIONS),
    **dict.fromkeys(["description", "threads", "th", "verbose", "v"]),
    **dict.fromkeys(["n-best-list", "n-best-factor", "print-alignment-info"]),
}
_NO_LIMIT = 1_000_000


@dataclass(frozen=True)
class MosesSystem:
    phrase_table: Path
    table_scores: int
    reordering_table: Path | None
    # Which of the six reordering scores that table has.
    orientations: list[int]
    language_model: Path
    # The longest n-grams that may be used.
    lm_order: int
    weights: dict[str, float]
    search: SearchSettings


def read_system(path: Path) -> MosesSystem:
    ini = Ini.read(path)
    if unsupported := list(_unsupported(ini)):
        raise InputError(
            f"{path} uses what Jethro does not support: {'; '.join(unsupported)}. It reads one "
            "text phrase table, one msd reordering table and one ARPA model, without factors."
        )
    for short, name in _ABBREVIATIONS.items():
        if short in ini.sections:
            log.warning(
                "Moses does not read [%s] of %s, nor does Jethro. Write [%s].", short, path, name
            )
    features = {_kind(feature): feature for feature in ini.features()}
    for kind in (_TABLE, _LANGUAGE_MODEL):
        if kind not in features:
            raise InputError(f"{path} has no {kind} in [feature], and a model needs one.")
    table, reordering = features[_TABLE], features.get(_REORDERING)
    most = len(TRANSLATION) + MAX_EXTRA_SCORES
    table_scores = table.line.whole_number(table.options.get("num-features", ""), 1, most)
    orientations = _orientations(reordering) if reordering else []
    extra = [f"table_score_{column + 1}" for column in range(len(TRANSLATION), table_scores)]
    names = {
        _TABLE: [*TRANSLATION, *extra][:table_scores],
        _REORDERING: [REORDERING[index] for index in orientations],
        _LANGUAGE_MODEL: ["language_model"],
        **{kind: [name] for kind, name in SIMPLE.items()},
    }
    weights = dict.fromkeys(PHRASE_FEATURES, 0.0)
    for kind, feature in features.items():
        weights |= _weights_of(feature, names[kind], ini)
    return MosesSystem(
        phrase_table=table.file(),
        table_scores=table_scores,
        reordering_table=reordering.file() if reordering else None,
        orientations=orientations,
        language_model=features[_LANGUAGE_MODEL].file(),
        lm_order=_lm_order(features[_LANGUAGE_MODEL]),
        weights=weights,
        search=_search_settings(ini, table),
    )


def write_system(system: MosesSystem) -> str:
    """The text of its `moses.ini`. It has all six reordering scores."""
    search, factors = system.search, "input-factor=0 output-factor=0"
    sections: dict[str, list[object]] = {
        "input-factors": [0],
        "mapping": ["0 T 0"],
        "distortion-limit": [search.distortion_limit],
        "search-algorithm": [1],
        "cube-pruning-pop-limit": [search.pop_limit],
        "stack": [search.stack_size],
        "feature": [
            *SIMPLE,
            f"{_TABLE} name=TranslationModel0 num-features={system.table_scores} {factors} "
            f"table-limit={search.table_limit} path={system.phrase_table}",
            f"{_REORDERING} name=LexicalReordering0 num-features=6 {factors} "
            f"type=wbe-msd-bidirectional-fe-allff path={system.reordering_table}",
            f"{_LANGUAGE_MODEL} name=LM0 factor=0 order={system.lm_order} "
            f"path={system.language_model}",
        ],
        "weight": [labelled(*group) for group in grouped(system.weights).items()],
    }
    return "\n".join(
        "".join(f"{line}\n" for line in [f"[{name}]", *lines]) for name, lines in sections.items()
    )


def _kind(feature: Feature) -> str:
    return _SAME_KIND.get(feature.kind, feature.kind)


def _unsupported(ini: Ini) -> Iterator[str]:
    for name, heading in ini.headings.items():
        if name not in _SECTIONS:
            yield f"[{name}] (line {heading.number})"
        for line in ini.sections[name] if name in _SECTIONS else ():
            if not _allows(_SECTIONS[name], line.text):
                yield f"[{name}] {line.text} (line {line.number})"
    features, kinds = ini.features(), set()
    for feature in features:
        kind, place = _kind(feature), f"(line {feature.line.number})"
        if kind not in _OPTIONS or kind in kinds:
            yield f"{'a second ' * (kind in kinds)}{feature.kind} {place}"
            continue
        kinds.add(kind)
        allowed = {**_OF_ANY_FEATURE, **_OPTIONS[kind]}
        for option, value in feature.options.items():
            if option not in allowed or not _allows(allowed[option], value):
                yield f"{feature.kind} {option}={value} {place}"
    for name, (line, _) in ini.weights().items():
        if all(feature.name != name for feature in features):
            yield f"weights for {name}, which is no feature (line {line.number})"


def _allows(pattern: str | None, value: str) -> bool:
    return pattern is None or bool(re.fullmatch(pattern, value))


def _lm_order(feature: Feature) -> int:
    """KENLM takes its order from the file, whatever the option says."""
    if feature.kind == _LANGUAGE_MODEL or "order" not in feature.options:
        return _NO_LIMIT
    return feature.line.whole_number(feature.options["order"], 1, _NO_LIMIT)


def _orientations(reordering: Feature) -> list[int]:
    if "type" not in reordering.options:
        raise reordering.line.error(f"{reordering.kind} needs type=")
    previous, following = [0, 1, 2], [3, 4, 5]
    if "bidirectional" in reordering.options["type"]:
        return previous + following
    return following if "forward" in reordering.options["type"] else previous


def _weights_of(feature: Feature, names: list[str], ini: Ini) -> dict[str, float]:
    """As in Moses, weights that are not given are 1."""
    line, values = ini.weights().get(feature.name, (feature.line, [1.0] * len(names)))
    if len(values) != len(names):
        raise line.error(f"{feature.name} has {len(names)} scores, but {len(values)} weights")
    return dict(zip(names, values, strict=True))


def _search_settings(ini: Ini, table: Feature) -> SearchSettings:
    """With Moses' defaults, and its ways to say that there is no limit."""
    distortion = ini.whole_number("distortion-limit", -1, -1, _NO_LIMIT)
    table_limit = table.line.whole_number(table.options.get("table-limit", "20"), 0, _NO_LIMIT)
    return SearchSettings(
        distortion_limit=distortion if 0 <= distortion < MAX_SOURCE_WORDS else MAX_SOURCE_WORDS,
        table_limit=table_limit or _NO_LIMIT,
        pop_limit=ini.whole_number("cube-pruning-pop-limit", 1000, 1, _NO_LIMIT),
        stack_size=ini.whole_number("stack", 200, 0, _NO_LIMIT) or _NO_LIMIT,
    )
