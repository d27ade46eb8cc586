"""Filling in what a PO, XLIFF, HTML or SRT file leaves untranslated, and changing nothing else."""

import logging
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from jethro.corpus.lines import format_of
from jethro.errors import InputError
from jethro.translation.documents.job import Filled, Job, Translate

__all__ = ["is_document", "translate_document"]

log = logging.getLogger(__name__)

# Modules are named, not imported, so that translating plain text does not wait for them.
_MODULES = {
    ".po": "po",
    ".pot": "po",
    ".xlf": "xliff",
    ".xliff": "xliff",
    ".sdlxliff": "xliff",
    ".mqxliff": "xliff",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".srt": "srt",
}


def is_document(path: Path) -> bool:
    return format_of(path) in _MODULES


def translate_document(
    path: Path, translate: Translate, *, source: str, target: str, encoding: str = "utf-8"
) -> bytes:
    """The file's bytes, with its untranslated texts filled by one call of `translate`.

    `encoding` applies to a file that has no byte-order mark and declares none.
    """
    if not is_document(path):
        raise InputError(f"{path}: not a document. Its name must end in {', '.join(_MODULES)}.")
    fill: Callable[[Job], Filled] = import_module(f"{__name__}.{_MODULES[format_of(path)]}").fill
    result = fill(Job(path, translate, source, target, encoding))
    log.info("%s: %s filled, %s left unchanged", path, f"{result.filled:,}", f"{result.left:,}")
    return result.data
