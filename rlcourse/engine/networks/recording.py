"""Run a torch function once, note every operation, and repeat just those from then on.

With small networks most of the time goes not on arithmetic but on what surrounds it: modules,
autograd, vmap and allocation. A recording does the same arithmetic into the same tensors and
skips the rest. It has no inputs: change the tensors that it read, in place, and play it again.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

from rlcourse.engine.job import Unfaithful
from rlcourse.engine.networks.reusing import Call, share_memory

aten = torch.ops.aten
_FILLS = {aten.ones_like.default: 1, aten.new_zeros.default: 0}
_ARITHMETIC = (aten.mul.Tensor, aten.mul.Scalar, aten.div.Scalar, aten.rsub.Scalar)
_DATA_DEPENDENT = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
_DRAWS = {"randn": "normal_", "rand": "uniform_", "bernoulli": "bernoulli_"}
# `time` and the like are float64 tensors here, but Python numbers in plain code.
_MAY_RAISE = (aten.div, aten.reciprocal, aten.pow, aten.remainder, aten.floor_divide)


class Recording(TorchDispatchMode):
    """Random numbers have a row for each seed, which is drawn afresh from that seed's `luck`."""

    def __init__(self, function: Callable[[], Any], luck: list[torch.Generator]) -> None:
        super().__init__()
        self._calls: list[Call] = []
        with self:
            self.result = function()
        share_memory(self._calls, kept=self.result)
        self._tape: list[Callable[[], Any]] = []
        for op, args, kwargs, result in self._calls:
            if torch.Tag.nondeterministic_seeded in op.tags:
                self._tape += _draws(op, args, result, luck)
                continue
            self._tape.append(_repeater(op, args, kwargs, result))
            if op.overloadpacket in _MAY_RAISE and result.dtype == torch.float64:
                self._tape.append(partial(_check_finite, result))

    def play(self) -> Any:
        try:
            for repeat in self._tape:
                repeat()
        except (RuntimeError, IndexError) as error:  # plain torch will say on which line
            raise Unfaithful(f"its recording failed ({error})") from error
        return self.result

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        by_number = op is aten.index.Tensor and all(
            x is None or x.dtype != torch.bool for x in args[1]
        )
        if _DATA_DEPENDENT & set(op.tags) and not by_number:
            raise Unfaithful("what it does depends on the numbers in a tensor")
        if op is aten.mul.Scalar and args[1] == 1:  # vmap does this to every layer's bias
            return args[0].detach()
        result = op(*args, **kwargs)
        # A view shares its memory with a tensor that the tape keeps current, so it needs no entry.
        is_view = op.is_view or op is aten._unsafe_view.default
        if not is_view and torch.Tag.inplace_view not in op.tags:
            named = {name: _pinned(value) for name, value in kwargs.items()}
            self._calls.append((op, _pinned(args), named, _pinned(result)))
        return result


def _draws(op: Any, args: Any, result: Tensor, luck: list[torch.Generator]) -> list[Any]:
    name = op.overloadpacket.__name__.removesuffix("_like")
    fill, numbers = _DRAWS.get(name, name), () if name.startswith("rand") else args[1:]
    is_simple = fill in _DRAWS.values() and not any(isinstance(x, Tensor) for x in numbers)
    if (
        not is_simple
        or op is aten.bernoulli.default
        or not result.is_cpu
        or result.shape[:1] != (len(luck),)
    ):
        raise Unfaithful(f"it draws random numbers with `{name}`")
    rows = zip(result, luck, strict=True)
    return [partial(getattr(row, fill), *numbers, generator=own) for row, own in rows]


def _check_finite(numbers: Tensor) -> None:
    if not numbers.isfinite().all():
        raise Unfaithful("it works out a number that is not finite, where Python may raise")


def _pinned(value: Any) -> Any:
    """The same memory in its present shape, whatever is done to the original's shape later."""
    if isinstance(value, list | tuple):
        return tuple(map(_pinned, value))
    return value.detach() if isinstance(value, Tensor) else value


def _repeater(op: Any, args: Any, kwargs: dict[str, Any], result: Any) -> Callable[[], Any]:
    """The quickest call that computes `op` again into the tensor it filled the first time."""
    if op._schema.is_mutable:
        return partial(op, *args, **kwargs)
    if op is aten.bmm.default and result.is_cpu and result.dtype == torch.float32:
        # numpy's BLAS uses AVX-512 on any make of processor, and rounds alike for one seed or many.
        return partial(np.matmul, args[0].numpy(), args[1].numpy(), result.numpy())
    if op is aten.relu.default:
        return partial(torch.clamp_min, args[0], 0, out=result)
    if op is aten.threshold_backward.default:  # ReLU's gradient
        return partial(aten.threshold_backward.grad_input, *args, grad_input=result)
    if op in (aten.clone.default, aten._to_copy.default):
        return partial(result.copy_, args[0])
    if op in _FILLS:
        return partial(result.fill_, _FILLS[op])
    if op in _ARITHMETIC and not isinstance(args[1], Tensor):  # or it is wrapped at every call
        args = args[0], torch.tensor(args[1], dtype=result.dtype), *args[2:]
    if op is aten.rsub.Scalar:
        op, args = aten.sub.Tensor, (args[1], args[0], *args[2:])
    try:
        repeat = partial(getattr(torch, op.overloadpacket.__name__), *args, **kwargs, out=result)
        repeat()
        return repeat
    except (AttributeError, TypeError):  # this operation has no `out`
        return partial(_compute_and_copy, partial(op, *args, **kwargs), result)


def _compute_and_copy(compute: Callable[[], Any], result: Any) -> None:
    if isinstance(result, Tensor):
        result.copy_(compute())
    else:
        for old, new in zip(result, compute(), strict=True):
            if old is not None:
                old.copy_(new)
