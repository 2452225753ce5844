"""Takes torch's tensors apart, builds them from untrusted parts, and carries gradients across a call."""

import math
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from .limits import MAX_IMPLIED, checked_shape, need

LAYOUTS = ("sparse_coo", "sparse_csr", "sparse_csc", "sparse_bsr", "sparse_bsc")


def is_tensor(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return bool(torch and issubclass(type(value), torch.Tensor))


def take_apart(value: Any) -> tuple[Any, ...] | None:
    """A tag of `BUILDERS` and the arguments of that builder, or None for a value of another type."""
    if not (torch := sys.modules.get("torch")):
        return None
    if isinstance(value, torch.Size):
        return "Size", tuple(value)
    if isinstance(value, torch.dtype):
        return "torch dtype", _name(value)
    if isinstance(value, torch.device):
        return "device", str(value)
    if not is_tensor(value) or value.is_meta or value.is_nested:
        return None
    grad = value.grad if value.is_leaf or value.retains_grad else None
    is_parameter = isinstance(value, torch.nn.Parameter)
    if value.requires_grad or is_parameter or grad is not None:
        grad = None if grad is None else grad.detach()
        return "tracked", value.detach(), value.requires_grad and value.is_leaf, is_parameter, grad
    if value.is_quantized:
        is_uniform = value.qscheme() == torch.per_tensor_affine
        return ("quantized", value.int_repr(), value.q_scale(), value.q_zero_point()) if is_uniform else None
    if (layout := _name(value.layout)) in LAYOUTS:
        return "sparse tensor", layout, tuple(value.shape), *_sparse_parts(value, layout)
    flat = value.cpu().resolve_conj().resolve_neg().contiguous()
    raw = flat.as_strided((flat.numel(),), (1,)).view(torch.uint8).numpy()
    strides = None if value.is_contiguous() else value.stride()
    return "tensor", _name(value.dtype), tuple(value.shape), strides, raw.data


def _name(thing: Any) -> str:
    return str(thing).removeprefix("torch.")


def _sparse_parts(value: Any, layout: str) -> tuple[Any, ...]:
    if layout == "sparse_coo":
        return value.is_coalesced(), value._indices(), value._values()
    if layout.endswith("r"):
        return False, value.crow_indices(), value.col_indices(), value.values()
    return False, value.ccol_indices(), value.row_indices(), value.values()


def _dtype(name: str) -> Any:
    import torch

    need(isinstance(vars(torch).get(name), torch.dtype), "a dtype")
    return vars(torch)[name]


def _tensor(name: str, shape: Any, strides: Any, data: memoryview) -> Any:
    import torch

    dtype, shape = _dtype(name), checked_shape(shape)
    need(type(data) is memoryview and len(data) == math.prod(shape) * dtype.itemsize, "a tensor")
    need(not name.startswith("q"), "a plain tensor")
    if not data:
        return torch.empty(shape, dtype=dtype)
    raw = torch.frombuffer(data, dtype=torch.uint8)
    tensor = torch.empty(shape, dtype=dtype)  # it owns its memory and is no view, as autograd expects
    tensor.view(-1).view(torch.uint8).copy_(raw.clamp(max=1) if dtype == torch.bool else raw)
    if strides is None:
        return tensor
    need(all(type(step) is int and step >= 0 for step in strides), "strides")
    span = 1 + sum((side - 1) * step for side, step in zip(shape, strides, strict=True))
    if span > 16 * tensor.numel() + 1024:
        return tensor
    spread = torch.empty_strided(shape, strides, dtype=dtype)
    spread.untyped_storage().fill_(0)
    once = tuple(slice(None if step else 1) for step in strides)  # an expanded side repeats one item
    spread[once].copy_(tensor[once])
    return spread


def _tracked(tensor: Any, requires_grad: bool, is_parameter: bool, grad: Any) -> Any:
    import torch

    need(is_tensor(tensor) and (grad is None or is_tensor(grad)), "a tensor")
    tensor = (
        torch.nn.Parameter(tensor, requires_grad) if is_parameter else tensor.requires_grad_(requires_grad)
    )
    tensor.grad = grad
    return tensor


def _quantized(whole: Any, scale: float, zero: int) -> Any:
    import torch

    need(is_tensor(whole) and whole.layout == torch.strided, "a tensor")
    return torch._make_per_tensor_quantized_tensor(whole, scale, zero)


def _sparse(layout: str, shape: Any, is_coalesced: bool, *parts: Any) -> Any:
    import torch

    need(layout in LAYOUTS and type(shape) is tuple and all(map(is_tensor, parts)), "a sparse tensor")
    need(all(part.layout == torch.strided for part in parts), "a sparse tensor")
    parts = tuple(part.contiguous() for part in parts)
    if layout == "sparse_coo":
        return torch.sparse_coo_tensor(
            *parts, shape, is_coalesced=is_coalesced or None, check_invariants=True
        )
    need(max(shape) <= MAX_IMPLIED, "a sparse tensor that fits")
    return torch.sparse_compressed_tensor(*parts, shape, layout=getattr(torch, layout), check_invariants=True)


def _from_torch(name: str) -> Callable[[Any], Any]:
    return lambda argument: getattr(__import__("torch"), name)(argument)


BUILDERS: dict[str, Callable[..., Any]] = {
    "tensor": _tensor,
    "tracked": _tracked,
    "quantized": _quantized,
    "sparse tensor": _sparse,
    "torch dtype": _dtype,
    "Size": _from_torch("Size"),
    "device": _from_torch("device"),
}


def pull_back(output: Any, inputs: list[Any], gradient: Any) -> tuple[Any, ...]:
    """Run backward from a call's `output`, where it was computed, and give the gradients of its `inputs`."""
    before = [tensor.grad for tensor in inputs]
    for tensor in inputs:
        tensor.grad = None
    try:
        output.backward(gradient, retain_graph=True)
        return tuple(tensor.grad for tensor in inputs)
    finally:
        for tensor, grad in zip(inputs, before, strict=True):
            tensor.grad = grad


def attach(output: Any, inputs: list[Any], pull: Callable[[Any], Any]) -> Any:
    """The copy `output` as a function of `inputs`, whose gradients the other end's `pull_back` gives."""
    import torch

    with torch.enable_grad():
        return _remote_function().apply((output, pull), torch.empty(0, requires_grad=True), *inputs)


@cache
def _remote_function() -> Any:
    import torch

    class Remote(torch.autograd.Function):
        @staticmethod
        def forward(context: Any, given: tuple[Any, Any], *inputs: Any) -> Any:
            output, context.pull = given
            return output

        @staticmethod
        def backward(context: Any, gradient: Any) -> tuple[Any, ...]:
            return None, None, *context.pull(gradient.detach())

    return Remote


def as_computed(tensor: Any) -> tuple[Any, Any]:
    """A leaf that collects the gradient, and a copy that code may change in place, as it may no leaf."""
    import torch

    with torch.enable_grad():
        return tensor.requires_grad_(), tensor.clone()
