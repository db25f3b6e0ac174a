"""The checks of lesson 07."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from rlcourse.algorithms.networks import DuelingNetwork
from rlcourse.exercises.batches import layer
from rlcourse.exercises.cases import Case, Unfit, call, equals, must_be, plain, show, tenths
from rlcourse.exercises.checks import Check

check_three_q_values = Check(
    equals([8, 9, 13]),
    mistakes={
        "That is V + A. Take the mean of the advantages away too.": [11, 12, 16],
        "You subtracted the largest advantage. This network subtracts their mean.": [5, 6, 10],
        "You subtracted the sum of the advantages. Divide it by their number.": [2, 3, 7],
        "Those are the advantages with their mean taken away. Now add V.": [-2, -1, 3],
    },
)


def _random_streams(rng: Generator) -> Case:
    rows, actions = rng.integers(1, 5, 2)
    streams = (torch.tensor(tenths(rng, -5, 5, (rows, n))) for n in (1, actions))
    return call(*(stream.float() for stream in streams), within=1e-5)


check_combine_by_max = Check(
    call(
        torch.tensor([[10.0], [20.0], [30.0]]),
        torch.tensor([[1.0, 2.0, 6.0], [0.0, -1.0, -2.0], [3.0, 4.0, 2.0]]),
        gives=[[5, 6, 10], [20, 19, 18], [29, 30, 28]],
    ),
    call(torch.tensor([[1.0]]), torch.tensor([[-5.0, -3.0]]), gives=[[-1, 1]]),
    random=_random_streams,
    right=lambda v, a: v + a - a.amax(dim=1, keepdim=True),
    mistakes={
        "The maxima are laid along each row, so states get each other's. Keep them as a column.": (
            lambda v, a: v + a - a.amax(dim=1)
        ),
        "`dim=0` runs over the batch. The actions are along `dim=1`.": (
            lambda v, a: v + a - a.amax(dim=0)
        ),
        "That is one maximum for the whole batch. Each state needs its own.": (
            lambda v, a: v + a - a.max()
        ),
        "That is the mean. This version subtracts the maximum.": (
            lambda v, a: v + a - a.mean(dim=1, keepdim=True)
        ),
    },
)


def _update_with_slopes(of_value: int, mean_in_taken: int, mean_in_others: int) -> Callable:
    """Each switch is 1 in the right update."""

    def update(
        value: float, advantage: np.ndarray, action: int, td_error: float, lr: float
    ) -> tuple[float, np.ndarray]:
        taken, n = np.arange(len(advantage)) == action, len(advantage)
        slopes = np.where(taken, 1 - mean_in_taken / n, -mean_in_others / n)
        return value + lr * td_error * of_value, advantage + lr * td_error * slopes

    return update


def _update_case(*arguments: Any, gives: Any = None) -> Case:
    case = call(*arguments, gives=gives)

    def run(update: Callable) -> Any:
        result = case.run(update)
        if isinstance(result, tuple | list) and len(result) == 2:
            must_be(np.ndarray, result[1], "The new `advantage`")
        return result

    return Case(case.label, run, gives)


def _random_update(rng: Generator) -> Case:
    advantage = tenths(rng, -3, 3, rng.integers(2, 7))
    action, (value, error) = int(rng.integers(len(advantage))), tenths(rng, -5, 5, 2).tolist()
    return _update_case(value, advantage, action, error, tenths(rng, 0.1, 0.9))


check_dueling_update = Check(
    _update_case(0.0, np.zeros(4), 1, 2.0, 0.5, gives=(1, [-0.25, 0.75, -0.25, -0.25])),
    _update_case(5.0, np.arange(1.0, 5), 3, -4.0, 0.1, gives=(4.6, [1.1, 2.1, 3.1, 3.7])),
    random=_random_update,
    right=_update_with_slopes(1, 1, 1),
    mistakes={
        "That is the update for V + A. Through the mean, every advantage has a slope.": (
            _update_with_slopes(1, 0, 0)
        ),
        "The action taken is part of the mean too, so its slope is less than 1.": (
            _update_with_slopes(1, 0, 1)
        ),
        "The other actions' advantages are in the mean, so they move too.": (
            _update_with_slopes(1, 1, 0)
        ),
        "The value has a slope of 1, so it learns from every step.": (_update_with_slopes(0, 1, 1)),
    },
)


_SMALL = [[10, 20]], [5], [[1, 0], [2, 4], [6, 2]], [0, 1, 5]


def _head_of(weights: Any, part: Any, one_head: Callable) -> Any:
    """`weights` are the value's weight and bias, and then the advantage's."""
    with torch.random.fork_rng(devices=[]):
        dueling = DuelingNetwork(inputs=1, actions=len(weights[3]), hidden=(len(weights[0][0]),))
    dueling.value, dueling.advantage = layer(*weights[:2]), layer(*weights[2:])
    before = plain(list(dueling.parameters()))
    head = one_head(dueling)
    if plain(list(dueling.parameters())) != before:
        raise Unfit("Your function changed the network that it was given.")
    return head and [must_be(Tensor, each, "Each part of the head") for each in head][part]


def _random_head(rng: Generator) -> Case:
    actions, features = rng.integers(2, 5, 2)
    weights = [tenths(rng, -3, 3, x) for x in [(1, features), 1, (actions, features), actions]]
    label = (
        "With value weight `{}` and bias `{}`, and advantage weight `{}` and bias `{}`, the head"
    )
    return Case(
        label.format(*map(show, weights)), partial(_head_of, weights, slice(None)), within=1e-4
    )


def _head_less(of_weight: Callable, of_bias: Callable) -> Callable:
    return lambda net: (
        net.value.weight + net.advantage.weight - of_weight(net.advantage.weight),
        net.value.bias + net.advantage.bias - of_bias(net.advantage.bias),
    )


check_one_head = Check(
    Case(
        "With value weights `[[10, 20]]` and advantage weights `[[1, 0], [2, 4], [6, 2]]`, "
        "the weight",
        partial(_head_of, _SMALL, 0),
        gives=[[8, 18], [9, 22], [13, 20]],
        within=1e-4,
    ),
    Case(
        "With value bias `[5]` and advantage biases `[0, 1, 5]`, the bias",
        partial(_head_of, _SMALL, 1),
        gives=[3, 4, 8],
        within=1e-4,
    ),
    random=_random_head,
    right=_head_less(lambda weight: weight.mean(dim=0), torch.mean),
    mistakes={
        "That head gives V + A. Subtract the mean over the actions too.": (
            _head_less(torch.zeros_like, torch.zeros_like)
        ),
        "A weight matrix has a row for each action, so here the actions are along `dim=0`.": (
            _head_less(lambda weight: weight.mean(dim=1, keepdim=True), torch.mean)
        ),
        "The weights are right. The biases need their mean taken away as well.": (
            _head_less(lambda weight: weight.mean(dim=0), torch.zeros_like)
        ),
    },
)
