"""Every setting of training: the defaults, then a preset, then the user's file."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from jethro.advice.settings import AdviceSettings
from jethro.context.settings import ContextSettings, InstanceSettings, JointSettings
from jethro.corpus.cleaning import CorpusSettings
from jethro.corpus.lines import read_lines
from jethro.errors import SettingsError
from jethro.neural.settings import (
    BeamSettings,
    NetworkSettings,
    TrainerSettings,
    TransformerSettings,
)
from jethro.settings import Section
from jethro.smt.alignment.settings import AlignmentSettings
from jethro.smt.decoder import ChartSettings, SearchSettings
from jethro.smt.lm.estimation import LanguageModelSettings
from jethro.smt.rules.settings import GrammarSettings, RuleSettings
from jethro.smt.tuning.tuner import TuningSettings
from jethro.training.systems import Kind

Tables = Mapping[str, Any]


@dataclass(frozen=True)
class Config(Section):
    corpus: CorpusSettings = field(default_factory=CorpusSettings)
    alignment: AlignmentSettings = field(default_factory=AlignmentSettings)
    language_model: LanguageModelSettings = field(default_factory=LanguageModelSettings)
    rules: RuleSettings = field(default_factory=RuleSettings)
    search: SearchSettings = field(default_factory=SearchSettings)
    grammar: GrammarSettings = field(default_factory=GrammarSettings)
    chart: ChartSettings = field(default_factory=ChartSettings)
    tuning: TuningSettings = field(default_factory=TuningSettings)
    network: NetworkSettings = field(default_factory=NetworkSettings)
    transformer: TransformerSettings = field(default_factory=TransformerSettings)
    trainer: TrainerSettings = field(default_factory=TrainerSettings)
    beam: BeamSettings = field(default_factory=BeamSettings)
    advice: AdviceSettings = field(default_factory=AdviceSettings)
    instances: InstanceSettings = field(default_factory=InstanceSettings)
    context: ContextSettings = field(default_factory=ContextSettings)
    nnjm: JointSettings = field(default_factory=JointSettings)

    def extraction(self, kind: Kind) -> RuleSettings | GrammarSettings:
        return self.grammar if kind == "hiero" else self.rules

    @property
    def instance_inputs(self) -> tuple[InstanceSettings, int | None]:
        """Only forced decoding reads the chart's span."""
        return self.instances, self.chart.max_span if self.instances.forced_decoding else None


_PAPER_FEATURE = {"max_words": 30_000, "min_count": 1, "shortlist": 10_000, "dropout": 0.0}
PRESETS: dict[str, Tables] = {
    # Wang et al., "Setup", and for what that leaves out, Bahdanau et al., appendices A and B.
    "paper": {
        "language_model": {"order": 4},
        "tuning": {"optimizer": "mert"},
        "network": {
            "embedding_size": 620,
            "hidden_size": 1000,
            "maxout_size": 500,
            "tie_embeddings": False,
            "output_dropout": 0.5,
            "embedding_dropout": 0.0,
            "max_words": 30_000,
            "min_count": 1,
            "source_coverage": 1.0,
            "target_coverage": 1.0,
        },
        "trainer": {
            "optimizer": "adadelta",
            "batch_sentences": 80,
            "max_length": 50,
            "label_smoothing": 0.0,
            "max_gradient_norm": 1.0,
            "mixed_precision": False,
        },
        "beam": {"size": 10, "length_exponent": 1.0},
        "advice": {
            "translations_per_word": 5,
            "recommendations": 25,
            "reordering_boost": 10.0,
            "first_layer": 2000,
            "second_layer": 500,
            "read_evidence": False,
            "replacement_attention": 0.0,
        },
        # Wu et al., sections 2.2, 3.1 and 3.2, and for the sizes of NNJM, Devlin et al.
        "grammar": {"heuristic": "grow-diag-final"},
        "instances": {"forced_decoding": False},
        "context": {
            **_PAPER_FEATURE,
            "embedding_size": 500,
            "hidden_size": 500,
            "word_dropout": 0.0,
            "read_distances": False,
            "table_prior": False,
            "instances_per_word": 1e6,
        },
        "nnjm": {**_PAPER_FEATURE, "embedding_size": 192, "hidden_size": 512},
    }
}


def load_config(preset: str | None = None, overrides: Path | Tables | None = None) -> Config:
    """`overrides` is a TOML file, or the tables that one would hold."""
    if preset is not None and preset not in PRESETS:
        raise SettingsError(f"There is no preset {preset!r}. Choose from: {', '.join(PRESETS)}.")
    origin = str(overrides) if isinstance(overrides, Path) else "config"
    tables = dict(_read_toml(overrides) if isinstance(overrides, Path) else overrides or {})
    for name, values in PRESETS.get(preset or "", {}).items():
        if isinstance(given := tables.get(name, {}), Mapping):
            tables[name] = {**values, **given}
    try:
        # Strict validation builds dataclasses only from JSON.
        return TypeAdapter(Config).validate_json(json.dumps(tables, default=str), strict=True)
    except ValidationError as error:
        raise SettingsError(f"{origin}: {_describe(error)}") from None


def _read_toml(path: Path) -> Tables:
    try:
        return tomllib.loads("\n".join(read_lines(path)))
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}.") from None


def _describe(error: ValidationError) -> str:
    first = error.errors()[0]
    path = [str(part) for part in first["loc"]]
    if first["type"] != "unexpected_keyword_argument":
        return f"{'.'.join(path)} cannot be {first['input']!r}. {first['msg']}."
    defaults = asdict(Config())
    if len(path) == 1:
        return f"unknown option {path[0]!r}. Options go in these tables: {', '.join(defaults)}."
    return f"unknown option {'.'.join(path)!r}. [{path[0]}] has: {', '.join(defaults[path[0]])}."
