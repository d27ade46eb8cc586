"""The features that a user writes in Python. A model stores only their names."""

import re
from collections.abc import Iterable

from jethro.context.familiarity import Unfamiliar
from jethro.errors import SettingsError
from jethro.smt.features import GRAMMAR_SCORES, HIERO_FEATURES, PHRASE_FEATURES
from jethro.smt.stateless import Feature
from jethro.training.systems import FEATURE_NETWORKS

_NAME = re.compile(r"[a-z][a-z0-9_]*")
_TAKEN = {*PHRASE_FEATURES, *HIERO_FEATURES, *GRAMMAR_SCORES, *FEATURE_NETWORKS, Unfamiliar.name}


def by_name(features: Iterable[Feature]) -> dict[str, Feature]:
    named: dict[str, Feature] = {}
    for feature in features:
        name = getattr(feature, "name", None)
        if isinstance(feature, type) or not isinstance(name, str) or not hasattr(feature, "score"):
            raise SettingsError(
                f"A feature is an instance with `name` and `score`, not {feature!r}."
            )
        if not _NAME.fullmatch(name):
            raise SettingsError(f"Name the feature {name!r} with a to z, digits and _ alone.")
        if name in _TAKEN or name in named:
            raise SettingsError(f"There is a feature named {name!r} already. Choose another name.")
        named[name] = feature
    return named
