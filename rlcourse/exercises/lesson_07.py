"""The checks of lesson 07."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from rlcourse.algorithms.networks import DuelingNetwork
from rlcourse.exercises.cases import Case, call, equals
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

check_combine_by_max = Check(
    call(
        torch.tensor([[10.0], [20.0], [30.0]]),
        torch.tensor([[1.0, 2.0, 6.0], [0.0, -1.0, -2.0], [3.0, 4.0, 2.0]]),
        gives=[[5, 6, 10], [20, 19, 18], [29, 30, 28]],
    ),
    call(torch.tensor([[1.0]]), torch.tensor([[-5.0, -3.0]]), gives=[[-1, 1]]),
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


def _update_with_slopes(of_value: float, of_taken: float, of_others: float) -> Callable:
    def update(
        value: float, advantage: np.ndarray, action: int, td_error: float, lr: float
    ) -> tuple[float, np.ndarray]:
        slopes = np.where(np.arange(len(advantage)) == action, of_taken, of_others)
        return value + lr * td_error * of_value, advantage + lr * td_error * slopes

    return update


# Both cases have four actions, so the right slopes are 1, 3/4 and -1/4.
check_dueling_update = Check(
    call(0.0, np.zeros(4), 1, 2.0, 0.5, gives=(1, [-0.25, 0.75, -0.25, -0.25])),
    call(5.0, np.array([1.0, 2.0, 3.0, 4.0]), 3, -4.0, 0.1, gives=(4.6, [1.1, 2.1, 3.1, 3.7])),
    mistakes={
        "That is the update for V + A. Through the mean, every advantage has a slope.": (
            _update_with_slopes(1, 1, 0)
        ),
        "The action taken is part of the mean too, so its slope is less than 1.": (
            _update_with_slopes(1, 1, -0.25)
        ),
        "The other actions' advantages are in the mean, so they move too.": (
            _update_with_slopes(1, 0.75, 0)
        ),
        "The value has a slope of 1, so it learns from every step.": (
            _update_with_slopes(0, 0.75, -0.25)
        ),
    },
)


def _head_of_a_small_network(one_head: Callable, part: int) -> Tensor:
    with torch.random.fork_rng(devices=[]):
        dueling = DuelingNetwork(inputs=1, actions=3, hidden=(2,))
    dueling.value.weight.data = torch.tensor([[10.0, 20.0]])
    dueling.value.bias.data = torch.tensor([5.0])
    dueling.advantage.weight.data = torch.tensor([[1.0, 0.0], [2.0, 4.0], [6.0, 2.0]])
    dueling.advantage.bias.data = torch.tensor([0.0, 1.0, 5.0])
    return one_head(dueling)[part]


def _head_less(of_weight: Callable, of_bias: Callable) -> Callable:
    return lambda net: (
        net.value.weight + net.advantage.weight - of_weight(net.advantage.weight),
        net.value.bias + net.advantage.bias - of_bias(net.advantage.bias),
    )


check_one_head = Check(
    Case(
        "With value weights `[[10, 20]]` and advantage weights `[[1, 0], [2, 4], [6, 2]]`, "
        "the weight",
        partial(_head_of_a_small_network, part=0),
        gives=[[8, 18], [9, 22], [13, 20]],
        within=1e-4,
    ),
    Case(
        "With value bias `[5]` and advantage biases `[0, 1, 5]`, the bias",
        partial(_head_of_a_small_network, part=1),
        gives=[3, 4, 8],
        within=1e-4,
    ),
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
