"""The checks of lesson 05."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from rlcourse.algorithms.batch import Batch
from rlcourse.algorithms.replay import ReplayBuffer
from rlcourse.exercises.batches import random_targets
from rlcourse.exercises.cases import Case, Unfit, call, tenths
from rlcourse.exercises.checks import Check

check_worth = Check(
    call(3, 0.5, gives=1.75),
    call(1, 0.9, gives=1),
    call(200, 0.99, gives=86.602033, within=1e-4),
    call(500, 1.0, gives=500),
    random=lambda rng: call(int(rng.integers(1, 30)), tenths(rng, 0, 1)),
    right=lambda steps, gamma: sum(gamma**t for t in range(steps)),
    mistakes={
        "That is the bound, for a pole that never falls. This one lasts `steps` steps.": (
            lambda steps, gamma: 1 / (1 - gamma)
        ),
        "The first reward is not discounted: the powers of γ start at 0.": (
            lambda steps, gamma: sum(gamma**t for t in range(1, steps + 1))
        ),
        "That is one reward too many: the last power of γ is `steps - 1`.": (
            lambda steps, gamma: sum(gamma**t for t in range(steps + 1))
        ),
        "Your formula is right except at γ = 1, where it divides by zero.": (
            lambda steps, gamma: (1 - gamma**steps) / (1 - gamma)
        ),
    },
)


def _filled(make: Callable[..., Any], size: int, added: int) -> Any:
    """A buffer that has been given the numbers 0, 1, ..., added - 1, in place of steps."""
    buffer = make(size, [np.zeros((), int)])
    for number in range(added):
        buffer.add([number])
    return buffer


def _row_case(size: int, added: int, ages: list[int], gives: Any = None) -> Case:
    return Case(
        f"With {added} steps added to a ring of {size}, the rows for ages {ages}",
        lambda rows_of: rows_of(_filled(ReplayBuffer, size, added), np.array(ages)),
        gives,
    )


def _random_rows(rng: Generator) -> Case:
    size, added = rng.integers(1, [9, 30]).tolist()
    return _row_case(size, added, rng.integers(min(size, added), size=rng.integers(1, 6)).tolist())


check_rows_of = Check(
    _row_case(5, 3, [0, 1, 2], gives=[2, 1, 0]),
    _row_case(5, 7, [0, 1, 2, 4], gives=[1, 0, 4, 2]),
    _row_case(4, 8, [0, 3], gives=[3, 0]),
    random=_random_rows,
    right=lambda buffer, ages: (buffer.added - 1 - ages) % buffer.size,
    mistakes={
        "`added` points at the row that will be written next. The newest step is one before it.": (
            lambda buffer, ages: (buffer.added - ages) % buffer.size
        ),
        "The ring wraps round: take the remainder after dividing by `size`.": (
            lambda buffer, ages: buffer.added - 1 - ages
        ),
        "Once the ring has wrapped, the newest step is not in the last row. Start from `added`.": (
            lambda buffer, ages: len(buffer) - 1 - ages
        ),
    },
)

_Network = Callable[[Tensor], Tensor]


def _target_case(happening: str, terminated: float, truncated: float, gives: float) -> Case:
    def run(target: Callable[..., Tensor]) -> Tensor:
        state, ends = torch.zeros(1, 4), torch.tensor([[terminated], [truncated]])
        batch = Batch(state, torch.tensor([0]), torch.ones(1), state, *ends)
        online, frozen = torch.tensor([[20.0, 10.0]]), torch.tensor([[3.0, 5.0]])
        return target(lambda _: online, lambda _: frozen, batch, 0.9)

    setting = "With r = 1, γ = 0.9, and next values (20, 10) online and (3, 5) frozen"
    return Case(f"{setting}, the target when {happening}", run, [gives], within=1e-5)


def _target(
    online: _Network,
    frozen: _Network,
    batch: Batch,
    gamma: float,
    *,
    asks_online: bool = False,
    ends: tuple[str, ...] = ("terminated",),
    dim: Any = 1,
) -> Tensor:
    next_value = (online if asks_online else frozen)(batch.next_state).amax(dim=dim)
    ended = sum((getattr(batch, end) for end in ends), torch.zeros(())).clamp(max=1)
    return batch.reward + gamma * (1 - ended) * next_value


_EITHER_END = "terminated", "truncated"

check_target = Check(
    _target_case("the episode goes on", 0.0, 0.0, gives=5.5),
    _target_case("the pole falls", 1.0, 0.0, gives=1),
    _target_case("the clock runs out", 0.0, 1.0, gives=5.5),
    random=random_targets,
    right=_target,
    mistakes={
        "That is one maximum for the whole batch. Each row needs its own: give `dim=1`.": (
            partial(_target, dim=(0, 1))
        ),
        "Both bugs are still there. Which network is asked, and which endings count?": (
            partial(_target, asks_online=True, ends=_EITHER_END)
        ),
        "One bug is left: the target asks the online network, so it moves with every update.": (
            partial(_target, asks_online=True)
        ),
        "One bug is left: when the clock runs out the pole is still up, and s' has a future.": (
            partial(_target, ends=_EITHER_END)
        ),
        "When the pole has fallen nothing follows, so the target is the reward alone.": (
            partial(_target, ends=())
        ),
    },
)


def _shares_case(size: int, added: int, gives: Any = None, batch_size: int = 40_000) -> Case:
    def run(make: Callable[..., Any]) -> np.ndarray:
        buffer, rng = _filled(make, size, added), np.random.default_rng(0)
        batches = [buffer.random_rows(batch_size, rng) for _ in range(40_000 // batch_size)]
        rows = np.array(batches)
        if rows.shape != (len(batches), batch_size) or rows.dtype.kind not in "iu":
            raise Unfit(f"Asked for {batch_size:,} rows, it must give that many whole numbers.")
        if not 0 <= rows.min() <= rows.max() < size:
            raise Unfit(
                f"A ring of {size} has no row {rows.min() if rows.min() < 0 else rows.max()}."
            )
        return (np.bincount(rows.ravel(), minlength=size) / rows.size).round(3)

    label = f"With {added} steps added to a ring of {size}, each row's chance of being drawn"
    return Case(label, run, gives, within=0.02)


def _keeping(choose: Callable[..., np.ndarray], among: Callable[[Any], int] = len) -> type:
    """A buffer that draws two ages below `among(buffer)`, and lets `choose` keep one."""

    class Buffer(ReplayBuffer):
        def random_rows(self, batch_size: int, rng: Generator) -> np.ndarray:
            ages = choose(*rng.integers(among(self), size=(2, batch_size)))
            return (self.added - 1 - ages) % self.size

    return Buffer


class _HigherRow(ReplayBuffer):
    def random_rows(self, batch_size: int, rng: Generator) -> np.ndarray:
        return rng.integers(len(self), size=(2, batch_size)).max(axis=0)


class _AgesAsRows(ReplayBuffer):
    def random_rows(self, batch_size: int, rng: Generator) -> np.ndarray:
        return rng.integers(len(self), size=(2, batch_size)).min(axis=0)


check_recent_buffer = Check(
    _shares_case(4, 2, gives=[0.25, 0.75, 0, 0]),
    _shares_case(4, 6, gives=[5 / 16, 7 / 16, 1 / 16, 3 / 16]),
    _shares_case(3, 7, gives=[5 / 9, 1 / 9, 3 / 9], batch_size=16),
    random=lambda rng: _shares_case(*rng.integers(1, [7, 15]).tolist()),
    right=_keeping(np.minimum),
    mistakes={
        "Every step is still equally likely. Draw two ages, and keep the younger.": ReplayBuffer,
        "That favours old steps. The younger of two has the smaller age.": _keeping(np.maximum),
        "Some rows that you draw are still empty. Ages stop at `len(self)`, not at `size`.": (
            _keeping(np.minimum, among=lambda buffer: buffer.size)
        ),
        "A higher row is a newer step only until the ring wraps. Compare ages.": _HigherRow,
        "Those are ages. Turn them into rows with your `rows_of`.": _AgesAsRows,
    },
)
