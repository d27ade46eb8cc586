"""Train a translator from your own parallel text, on a CPU, with one command."""

from jethro.api import import_moses, load, train
from jethro.errors import InputError, JethroError, ModelError, SettingsError
from jethro.translation.model import Model
from jethro.translation.results import Translation

__all__ = [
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
