"""What a `moses.ini` says of a system, in Jethro's terms, and the other way."""

import logging
from dataclasses import dataclass
from pathlib import Path

from jethro.errors import InputError
from jethro.smt.decoder import MAX_SOURCE_WORDS, ChartSettings, SearchSettings
from jethro.smt.features import HIERO_FEATURES, PHRASE_FEATURES, Weights
from jethro.smt.moses.features import (
    REORDERING,
    SIMPLE,
    TABLE_SCORE,
    TRANSLATION,
    grouped,
    labelled,
)
from jethro.smt.moses.glue import read_join_score
from jethro.smt.moses.ini import Feature, Ini
from jethro.smt.moses.support import (
    ABBREVIATIONS,
    LANGUAGE_MODEL,
    REORDERING_TABLE,
    TABLE,
    is_hierarchical,
    kind_of,
    unsupported,
)

log = logging.getLogger(__name__)

_MAX_TABLE_SCORES = 20
_NO_LIMIT = 1_000_000


@dataclass(frozen=True)
class MosesSystem:
    phrase_table: Path
    table_scores: int
    reordering_table: Path | None
    # Which of the six reordering scores that table has.
    orientations: list[int]
    # Only a hierarchical system has one.
    glue_grammar: Path | None
    language_model: Path
    # The longest n-grams that may be used.
    lm_order: int
    weights: Weights
    search: SearchSettings | ChartSettings


def read_system(path: Path) -> MosesSystem:
    ini = Ini.read(path)
    _check_support(ini)
    # Of two tables, the first holds the rules and the second the glue.
    features = {kind_of(feature): feature for feature in reversed(ini.features())}
    for kind in (TABLE, LANGUAGE_MODEL):
        if kind not in features:
            raise InputError(f"{path} has no {kind} in [feature], and a model needs one.")
    table, reordering = features[TABLE], features.get(REORDERING_TABLE)
    stated = table.options.get("num-features", "")
    table_scores = table.line.whole_number(stated, 1, _MAX_TABLE_SCORES)
    orientations = _orientations(reordering) if reordering else []
    extra = [f"{TABLE_SCORE}{column + 1}" for column in range(len(TRANSLATION), table_scores)]
    names = {
        TABLE: [*TRANSLATION, *extra][:table_scores],
        REORDERING_TABLE: [REORDERING[index] for index in orientations],
        LANGUAGE_MODEL: ["language_model"],
        **{kind: [name] for kind, name in SIMPLE.items()},
    }
    glue = _glue(ini) if is_hierarchical(ini) else None
    weights = dict.fromkeys(HIERO_FEATURES if glue else PHRASE_FEATURES, 0.0)
    for kind, feature in features.items():
        weights |= _weights_of(feature, names[kind], ini)
    if glue:
        weights["glue"] = _weights_of(glue, ["glue"], ini)["glue"] * read_join_score(glue.file())
    return MosesSystem(
        phrase_table=table.file(),
        table_scores=table_scores,
        reordering_table=reordering.file() if reordering else None,
        orientations=orientations,
        glue_grammar=glue.file() if glue else None,
        language_model=features[LANGUAGE_MODEL].file(),
        lm_order=_lm_order(features[LANGUAGE_MODEL]),
        weights=weights,
        search=_search_settings(ini, table),
    )


def write_system(system: MosesSystem) -> str:
    """The text of its `moses.ini`. A reordering table has all six scores."""
    search, factors = system.search, "input-factor=0 output-factor=0"
    features = [
        *(kind for kind, name in SIMPLE.items() if name in system.weights),
        f"{TABLE} name=TranslationModel0 num-features={system.table_scores} {factors} "
        f"table-limit={search.table_limit} path={system.phrase_table}",
        f"{LANGUAGE_MODEL} name=LM0 factor=0 order={system.lm_order} path={system.language_model}",
    ]
    sections: dict[str, list[object]] = {"input-factors": [0]}
    if isinstance(search, ChartSettings):
        sections |= {
            "mapping": ["0 T 0", "1 T 1"],
            "non-terminals": ["X"],
            "search-algorithm": [3],
            "max-chart-span": [search.max_span, 1000],
            "stack": [search.pop_limit],
        }
        features.append(
            f"{TABLE} name=TranslationModel1 num-features=1 {factors} path={system.glue_grammar}"
        )
    else:
        sections |= {
            "mapping": ["0 T 0"],
            "distortion-limit": [search.distortion_limit],
            "search-algorithm": [1],
            "stack": [search.stack_size],
        }
        features.append(
            f"{REORDERING_TABLE} name=LexicalReordering0 num-features=6 {factors} "
            f"type=wbe-msd-bidirectional-fe-allff path={system.reordering_table}"
        )
    sections |= {
        "cube-pruning-pop-limit": [search.pop_limit],
        "feature": [*features],
        "weight": [labelled(*group) for group in grouped(system.weights).items()],
    }
    return "\n".join(
        "".join(f"{line}\n" for line in [f"[{name}]", *lines]) for name, lines in sections.items()
    )


def _check_support(ini: Ini) -> None:
    if parts := list(unsupported(ini)):
        raise InputError(
            f"{ini.path} uses what Jethro does not support: {'; '.join(parts)}. It reads one text "
            "table, one ARPA model, and an msd reordering table or a glue grammar, without factors."
        )
    for short, name in ABBREVIATIONS.items():
        if short in ini.sections:
            log.warning(
                "Moses does not read [%s] of %s, nor does Jethro. Write [%s].",
                short,
                ini.path,
                name,
            )


def _glue(ini: Ini) -> Feature:
    tables = [feature for feature in ini.features() if feature.kind == TABLE]
    if len(tables) < 2:
        raise InputError(f"{ini.path} has no glue in [feature], which is the second {TABLE}.")
    return tables[1]


def _lm_order(feature: Feature) -> int:
    """KENLM takes its order from the file, whatever the option says."""
    if feature.kind == LANGUAGE_MODEL or "order" not in feature.options:
        return _NO_LIMIT
    return feature.line.whole_number(feature.options["order"], 1, _NO_LIMIT)


def _orientations(reordering: Feature) -> list[int]:
    if "type" not in reordering.options:
        raise reordering.line.error(f"{reordering.kind} needs type=")
    previous, following = [0, 1, 2], [3, 4, 5]
    if "bidirectional" in reordering.options["type"]:
        return previous + following
    return following if "forward" in reordering.options["type"] else previous


def _weights_of(feature: Feature, names: list[str], ini: Ini) -> Weights:
    """As in Moses, weights that are not given are 1."""
    line, values = ini.weights().get(feature.name, (feature.line, [1.0] * len(names)))
    if len(values) != len(names):
        raise line.error(f"{feature.name} has {len(names)} scores, but {len(values)} weights")
    return dict(zip(names, values, strict=True))


def _search_settings(ini: Ini, table: Feature) -> SearchSettings | ChartSettings:
    """With Moses' defaults, and its ways to say that there is no limit."""
    stated = table.options.get("table-limit", "20")
    table_limit = table.line.whole_number(stated, 0, _NO_LIMIT) or _NO_LIMIT
    pop_limit = ini.whole_number("cube-pruning-pop-limit", 1000, 1, _NO_LIMIT)
    if is_hierarchical(ini):
        lines = ini.sections.get("max-chart-span")
        span = lines[0].whole_number(lines[0].text, 0, _NO_LIMIT) if lines else 20
        return ChartSettings(min(span or _NO_LIMIT, MAX_SOURCE_WORDS), table_limit, pop_limit)
    distortion = ini.whole_number("distortion-limit", -1, -1, _NO_LIMIT)
    return SearchSettings(
        distortion_limit=distortion if 0 <= distortion < MAX_SOURCE_WORDS else MAX_SOURCE_WORDS,
        table_limit=table_limit,
        pop_limit=pop_limit,
        stack_size=ini.whole_number("stack", 200, 0, _NO_LIMIT) or _NO_LIMIT,
    )
