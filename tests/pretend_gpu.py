"""CUDA's rules for a tensor's place and precision, on a processor. It runs no CUDA kernel."""

from collections import Counter

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

CUDA, CPU = torch.device("cuda"), torch.device("cpu")
# The host waits for these: it reads their values, or sizes their result by them.
TO_HOST = {"cpu", "item", "tolist", "__int__", "__float__", "__bool__", "__index__"}
SIZED_BY_VALUES = {"nonzero", "unique", "unique_consecutive"}
# These take some of their tensors from the host, by design.
MAY_MIX = {"__getitem__", "__setitem__", "copy_", "gru", "_has_compatible_shallow_copy_type"}
# And these return a second one there.
PACKING = {"_pack_padded_sequence", "_pad_packed_sequence"}
# CUDA's autocast differs from the processor's. These are from ATen/autocast_mode.h.
SHORT = {"linear", "matmul", "__matmul__", "bmm"}
LONG = {"exp", "log", "__rpow__", "layer_norm", "logsumexp", "softmax", "log_softmax", "sum"}
WIDEST = {"addcmul", "scatter_add"}


def is_remote(value):
    return getattr(value, "is_on_pretend_gpu", False)


def names_cuda(value):
    return isinstance(value, str | torch.device) and str(value).startswith("cuda")


def autocast(name, tensors, arguments):
    if name not in SHORT | LONG | WIDEST:
        return arguments
    is_long = name in LONG or (name in WIDEST and any(t.dtype == torch.float32 for t in tensors))
    dtype = torch.float32 if is_long else torch.bfloat16
    return tree_map_only(Tensor, lambda t: t.to(dtype) if t.is_floating_point() else t, arguments)


class PretendGpu(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.waits = Counter()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        if name in ("device", "_parse_to"):
            return function(*args, **kwargs)
        if name == "__get__" and is_remote(args[0]):
            answers = {"device": CUDA, "is_cuda": True, "is_cpu": False}
            if (attribute := getattr(function.__self__, "__name__", "")) in answers:
                return answers[attribute]
        if name == "__set__" and function.__self__ == Tensor.data:
            args[0].is_on_pretend_gpu = is_remote(args[1])
            return function(*args)

        given = tree_leaves((args, kwargs))
        tensors = [each for each in given if isinstance(each, Tensor)]
        remote = any(map(is_remote, tensors))
        if name == "to":
            places = [each for each in given[1:] if isinstance(each, str | torch.device | Tensor)]
            remote = (names_cuda(places[0]) or is_remote(places[0])) if places else remote
            self.waits["cpu"] += is_remote(args[0]) and not remote
        elif name == "numpy" and remote and kwargs.get("force"):
            self.waits["cpu"] += 1
        elif remote:
            self._check(name, args, tensors)
            remote = name != "cpu" and (name != "copy_" or is_remote(args[0]))
        if name != "to" and kwargs.get("device") is not None:
            remote = names_cuda(kwargs["device"])

        if any(map(names_cuda, given)):
            args, kwargs = tree_map(lambda each: CPU if names_cuda(each) else each, (args, kwargs))
        if remote and torch.is_autocast_enabled("cuda") and kwargs.get("out") is None:
            args, kwargs = autocast(name, tensors, (args, kwargs))
        result = function(*args, **kwargs)
        if name in ("to", "cpu") and remote != is_remote(args[0]):
            result = result.clone()
        for each in tree_leaves(result[:1] if name in PACKING else result):
            if remote and isinstance(each, Tensor):
                each.is_on_pretend_gpu = True
        return result

    def _check(self, name, args, tensors):
        if name in ("numpy", "__array__"):
            raise TypeError("A tensor on the GPU has no array. Copy it to the host first.")
        is_mixed = any(each.ndim and not is_remote(each) for each in tensors)
        is_indexed_remotely = name in ("__getitem__", "__setitem__") and not is_remote(args[0])
        if is_indexed_remotely or (is_mixed and name not in MAY_MIX | PACKING):
            raise RuntimeError(f"{name} was given tensors on both the GPU and the host.")
        if name in TO_HOST | SIZED_BY_VALUES:
            self.waits[name] += 1
        elif name == "__getitem__" and any(each.dtype == torch.bool for each in tensors[1:]):
            self.waits["selection by mask"] += 1
