"""What a user is told when a model fails in use."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jethro import _native
from jethro.errors import JethroError, ModelError
from jethro.training.manifest import Manifest, damaged
from jethro.training.store import StageStore


@contextmanager
def reading_stages(
    store: StageStore, manifest: Manifest, *, runs_own_code: bool = False
) -> Iterator[None]:
    """Checksums can be recomputed, and training can remove a stage. Either ends in a ModelError.

    With `runs_own_code`, an unexpected error may be that of a user's feature, and is left alone.
    """
    try:
        yield
    except Exception as error:
        if not _may_be_of_stages(error, store) or (runs_own_code and not _is_known(error)):
            raise
        folder = store.folder.parent
        if Manifest.read(folder).stages != manifest.stages and not _all_held(store, manifest):
            raise retrained(folder) from None
        if isinstance(error, ModelError):
            raise
        raise _explained(error, folder) from error


def retrained(folder: Path) -> ModelError:
    return ModelError(f"{folder} has been trained again. Load it again.")


def inconsistent(folder: Path) -> ModelError:
    return damaged(folder, "has arrays that do not fit together", rebuilds=False)


def _may_be_of_stages(error: Exception, store: StageStore) -> bool:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        # safetensors names the file only in its message.
        return str(store.folder) in str(error.filename or error)
    return isinstance(error, ModelError) or not isinstance(error, JethroError | OSError)


def _is_known(error: Exception) -> bool:
    return isinstance(error, ModelError | OSError | _native.InconsistentData)


def _all_held(store: StageStore, manifest: Manifest) -> bool:
    return all((store.folder / stage).exists() for stage in manifest.stages)


def _explained(error: Exception, folder: Path) -> ModelError:
    if isinstance(error, OSError):
        return damaged(Path(error.filename or folder), "lacks a file", rebuilds=False)
    if isinstance(error, _native.InconsistentData):
        return inconsistent(folder)
    cause = f"{type(error).__name__}: {error}".splitlines()[0][:200]
    return ModelError(
        f"{folder} could not be used ({cause}). If its files were altered, restore them or train "
        "into a new folder. If they were not, report this as a fault of Jethro."
    )
