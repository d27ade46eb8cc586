"""The errors that a user can cause and mend. Each message names the cause and the remedy."""


class JethroError(Exception):
    """Base of every error that the command line reports without a traceback."""


class InputError(JethroError):
    """A corpus or a text cannot be used."""


class SettingsError(JethroError):
    """An option or a configuration file is wrong."""


class ModelError(JethroError):
    """A model folder is missing, damaged, too new, in use or not writable."""


class ClusterError(JethroError):
    """A cluster cannot do its work."""


class RankError(JethroError):
    """Another rank has failed, or cannot be reached."""


# What code raises on data of another shape than it expects.
UNREADABLE = (
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
)
