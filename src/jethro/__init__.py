"""Train a translator from your own parallel text, on a CPU, with one command."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from jethro.errors import InputError, JethroError, ModelError, SettingsError

if TYPE_CHECKING:
    from jethro.api import (
        Candidates,
        Disambiguation,
        Explanation,
        Feature,
        Glossary,
        Model,
        Translation,
        import_moses,
        load,
        train,
    )

# PyTorch's threads spin for milliseconds as they wait for each other, and beside another busy
# program that makes training thirty times slower. It reads this when it is imported.
os.environ.setdefault("GOMP_SPINCOUNT", "20000")

__all__ = [
    "Candidates",
    "Disambiguation",
    "Explanation",
    "Feature",
    "Glossary",
    "InputError",
    "JethroError",
    "Model",
    "ModelError",
    "SettingsError",
    "Translation",
    "import_moses",
    "load",
    "train",
]


def __getattr__(name: str) -> object:
    """The API loads on first use, so that the command can set NumPy up before importing it."""
    if name not in __all__:
        raise AttributeError(f"module 'jethro' has no attribute {name!r}")
    return getattr(import_module("jethro.api"), name)


def __dir__() -> list[str]:
    return __all__
