"""Let a recording's passing results share memory, so that an update fits the processor's cache."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor

Call = tuple[Any, tuple[Any, ...], dict[str, Any], Any]  # operation, args, kwargs and result
SMALLEST = 4096  # bytes. Less is not worth moving.


def share_memory(calls: list[Call], kept: Any) -> None:
    """Move each result into memory that nothing will read again. `kept` is read at the end."""
    uses = [[(_place(x), x) for x in _tensors(call[1:])] for call in calls]
    last_use = {place: i for i, used in enumerate(uses) for place, _ in used}
    seen = set(map(_place, _tensors(kept)))
    homes: dict[int, Any] = {}  # where what was in each place now is
    free: dict[int, list[Any]] = defaultdict(list)  # by size, the latest used coming last
    for i, (op, args, kwargs, result) in enumerate(calls):
        given = {_place(x) for x in _tensors((args, kwargs))}
        seen |= given
        ending = [place for place in given if last_use[place] == i and place in homes]
        for made in _tensors(result):
            place, memory = _place(made), made.untyped_storage()
            if place in seen or made.dtype != torch.float32 or memory.nbytes() < SMALLEST:
                continue
            seen.add(place)
            spare = free[memory.nbytes()]
            if overwritten := [x for x in ending if _may_overwrite(op, x, uses[i], made)]:
                ending.remove(overwritten[0])
                homes[place] = homes[overwritten[0]]
            else:
                homes[place] = spare.pop() if spare else memory
        for place in ending:
            free[homes[place].nbytes()].append(homes[place])
    for place, x in (pair for used in uses for pair in used if pair[0] in homes):
        x.set_(homes[place], x.storage_offset(), x.shape, x.stride())


def _may_overwrite(op: Any, place: int, used: list[tuple[int, Tensor]], made: Tensor) -> bool:
    """An operation that takes one entry at a time may write each where it has just read it."""
    is_pointwise = torch.Tag.pointwise in op.tags
    return is_pointwise and all(_layout(x) == _layout(made) for at, x in used if at == place)


def _layout(x: Tensor) -> Any:
    return x.dtype, x.shape, x.stride(), x.storage_offset(), x.untyped_storage().nbytes()


def _place(tensor: Tensor) -> int:
    return tensor.untyped_storage().data_ptr()


def _tensors(value: Any) -> list[Tensor]:
    if isinstance(value, list | tuple | dict):
        parts = value.values() if isinstance(value, dict) else value
        return [x for part in parts for x in _tensors(part)]
    return [value] if isinstance(value, Tensor) else []
