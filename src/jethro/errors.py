"""The errors that a user can cause and mend. Each message names the cause and the remedy."""


class JethroError(Exception):
    """Base of every error that the command line reports without a traceback."""


class InputError(JethroError):
    """A corpus or a text cannot be used."""


class SettingsError(JethroError):
    """An option or a configuration file is wrong."""


class ModelError(JethroError):
    """A model folder is missing, damaged, too new or in use."""


class ClusterError(JethroError):
    """A cluster cannot do its work."""
