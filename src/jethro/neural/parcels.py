"""Packing a network and its examples for the other ranks. A parcel is never written to disk."""

import io
import pickle
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import ArrayRecord, map_array
from jethro.errors import ModelError


def pack(value: object) -> bytes:
    """`pickle.loads` unpacks it."""
    parcel = io.BytesIO()
    _Packer(parcel, pickle.HIGHEST_PROTOCOL).dump(value)
    return parcel.getvalue()


class _Packer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ArrayRecord):  # Without the native views that it has cached.
            return type(value), tuple(getattr(value, field.name) for field in fields(value))
        if isinstance(value, np.ndarray) and (file := _mapped_file(value)):
            # A rule table can be gigabytes, and a machine's ranks can share one map of it.
            return _map_again, (file,)
        return NotImplemented


def _mapped_file(array: NDArray[Any]) -> Path | None:
    """The `.npy` file that this is the whole of."""
    mapped = array.base
    if not isinstance(mapped, np.memmap) or mapped.filename is None:
        return None
    is_whole = array.__array_interface__ == mapped.__array_interface__
    file = Path(mapped.filename)
    is_whole &= file.suffix == ".npy" and file.is_file()
    return file if is_whole and mapped.offset + mapped.nbytes == file.stat().st_size else None


def _map_again(file: Path) -> NDArray[Any]:
    if not file.is_file():
        raise ModelError(
            f"{file} is missing on this machine. "
            "Put the model folder on a file system that every machine has at the same path."
        )
    return map_array(file)
