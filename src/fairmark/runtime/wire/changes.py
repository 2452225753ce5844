"""Finds the arguments that a call changed in place, and makes the same change to the caller's own."""

import collections
import copy
import operator
import sys
import zlib
from typing import Any

from .codec import Encoder
from .limits import BuildError, need
from .tensors import is_tensor

_CONTAINERS = (list, dict, set, collections.deque, bytearray)


def snapshot(value: Any) -> Any:
    """What `has_changed` compares. A container's items are mutable values of their own, or never change."""
    if isinstance(value, dict) and not _is_sparse(value):
        return [*value, *value.values()]
    if isinstance(value, list | set | collections.deque):
        return list(value)
    encoder = Encoder(lambda foreign: (id(foreign),), "request")
    return repr(encoder.copy(value, 0)), *map(zlib.crc32, encoder.buffers)


def has_changed(value: Any, before: Any) -> bool:
    now = snapshot(value)
    if type(now) is tuple:
        return bool(now != before)
    return len(now) != len(before) or any(map(operator.is_not, now, before))


def contents(value: Any) -> Any:
    """A copy that later changes to `value` itself leave alone, for `overwrite`."""
    if is_tensor(value):
        grad = value.grad if value.is_leaf else None
        return value.detach().clone(), value.requires_grad, None if grad is None else grad.detach().clone()
    return copy.copy(value) if isinstance(value, _CONTAINERS) and not _is_sparse(value) else value.copy()


def overwrite(value: Any, new: Any) -> None:
    """Give `value` the `contents` of its copy, which may have come from a worker."""
    if is_tensor(value):
        _overwrite_tensor(value, *new)
    elif _is_sparse(value):
        need(type(new) is type(value), "the same kind of matrix")
        vars(value).clear()
        vars(value).update(vars(new))
    elif isinstance(value, _CONTAINERS):
        _overwrite_container(value, new)
    elif isinstance(value, sys.modules["numpy"].ndarray):
        _overwrite_array(value, new)
    else:
        pd = sys.modules["pandas"]
        kind = pd.DataFrame if isinstance(value, pd.DataFrame) else pd.Series
        need(issubclass(type(new), kind), "the same kind of table")
        kind.__init__(value, new)
        value.attrs = new.attrs


def _is_sparse(value: Any) -> bool:
    return type(value).__module__.startswith("scipy.sparse")


def _overwrite_container(value: Any, new: Any) -> None:
    kind = next(kind for kind in _CONTAINERS if isinstance(value, kind))
    need(new is not value and issubclass(type(new), _CONTAINERS), "a container")
    value.clear()
    if kind is dict:
        for key, item in new.items():  # a Counter's `update` would add them up
            value[key] = item
    else:
        (value.update if kind is set else value.extend)(new)


def _overwrite_array(value: Any, new: Any) -> None:
    need(issubclass(type(new), sys.modules["numpy"].ndarray), "an array")
    if new.size != value.size:
        raise BuildError("is an array that was resized in place")
    if value.flags.writeable:
        if new.shape != value.shape:
            value.resize(new.shape, refcheck=False)  # the size is the same, so no memory moves
        value[...] = new


def _overwrite_tensor(value: Any, data: Any, requires_grad: bool, grad: Any) -> None:
    need(is_tensor(data) and (grad is None or is_tensor(grad)), "a tensor")
    is_same_form = (data.shape, data.dtype, data.layout) == (value.shape, value.dtype, value.layout)
    if is_same_form and not value.is_sparse and 0 not in value.stride():
        value.data.copy_(data)
    else:
        value.data = data
    if value.is_leaf:
        value.requires_grad_(requires_grad).grad = grad
