"""The checks of lesson 03."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from rlcourse.algorithms.batch import Batch, value_of
from rlcourse.exercises.cases import Case, call, equals
from rlcourse.exercises.checks import Check


def _layer(inputs: int, outputs: int, weight: float, bias: bool = False) -> nn.Linear:
    with torch.random.fork_rng(devices=[]):  # a check must not use up the lesson's random numbers
        layer = nn.Linear(inputs, outputs, bias=bias)
    for weights in layer.parameters():
        nn.init.constant_(weights, weight)
    return layer


def _batch(state: int, reward: float, next_state: int, terminated: int, truncated: int) -> Batch:
    here, there = torch.eye(16)[[state]], torch.eye(16)[[next_state]]
    paid, *ends = torch.tensor([[reward], [terminated], [truncated]], dtype=torch.float32)
    return Batch(here, torch.tensor([2]), paid, there, *ends)


def _loss_of(batch: Batch, which: str, gives: float) -> Case:
    return Case(
        f"With every weight at 0.5 and γ = 0.8, the loss for {which}",
        lambda loss: loss(_layer(16, 4, 0.5), batch, 0.8),
        gives,
    )


def _states_with_a_gradient(loss: Callable) -> Tensor:
    layer = _layer(16, 4, 0.5)
    (gradient,) = torch.autograd.grad(loss(layer, _batch(13, 0, 14, 0, 0), 0.8), layer.weight)
    return gradient.any(dim=0).nonzero().flatten()


def _loss(target: Callable[[Batch, Tensor], Tensor], detach: bool = True) -> Callable:
    """A loss whose target is `target(batch, the discounted next value)`."""

    def loss(net: nn.Module, batch: Batch, gamma: float) -> Tensor:
        y = target(batch, gamma * net(batch.next_state).amax(dim=1))
        prediction = value_of(batch.action, net(batch.state))
        return (((y.detach() if detach else y) - prediction) ** 2).sum()

    return loss


# The labels name states and not endings, so that the first run does not give the bug away.
check_mended_loss = Check(
    _loss_of(_batch(13, 0, 14, 0, 0), "a step from state 13 to 14", gives=0.01),
    _loss_of(_batch(4, 0, 5, 1, 0), "a step from state 4 to 5", gives=0.25),
    _loss_of(_batch(14, 2, 15, 1, 0), "a step from state 14 to 15 that pays 2", gives=2.25),
    _loss_of(_batch(8, 0, 9, 0, 1), "a step from 8 to 9 as time runs out", gives=0.01),
    Case("After a step from 13 to 14, the states with a gradient", _states_with_a_gradient, [13]),
    mistakes={
        "The bug is still there. What target would the table use for this step?": _loss(
            lambda b, future: b.reward + future
        ),
        "The last reward still counts. Remove only what comes after it.": _loss(
            lambda b, future: (1 - b.terminated) * (b.reward + future)
        ),
        "That is the wrong way round: `terminated` is 1 where there is no future.": _loss(
            lambda b, future: b.reward + b.terminated * future
        ),
        "When only the clock has run out, the next state keeps its value.": _loss(
            lambda b, future: b.reward + (1 - b.terminated) * (1 - b.truncated) * future
        ),
        "Keep the target detached.": _loss(
            lambda b, future: b.reward + (1 - b.terminated) * future, detach=False
        ),
    },
)

check_gradient = Check(
    equals([3, 0, 6]),
    mistakes={
        "Check the sign. Q is too high, so raising a weight raises the loss.": [-3, 0, -6],
        "The slope of a square has a factor of 2.": [1.5, 0, 3],
        "Multiply by each weight's feature, not by the weight.": [1.5, -3, 6],
        "Each weight's gradient is scaled by its own feature.": [3, 3, 3],
    },
)


def _descent(steps: int, bias: bool, gives: list[float]) -> Case:
    def run(descend: Callable) -> list[float]:
        net = _layer(1, 1, 1.0, bias)
        for _ in range(steps):
            descend(net, (net(torch.ones(1)) ** 2).sum(), 0.1)
        return [weights.item() for weights in net.parameters()]

    loss = "(w + b)², from w = b = 1" if bias else "w², from w = 1"
    return Case(f"After {steps} step(s) of lr 0.1 on the loss {loss}, the weights", run, gives)


def _optimiser(sign: int = -1, clear: bool = True, count: int | None = None) -> Callable:
    def descend(net: nn.Module, loss: Tensor, lr: float) -> None:
        if clear:
            net.zero_grad()
        loss.backward()
        for weights in list(net.parameters())[:count]:
            assert weights.grad is not None
            weights.detach().add_(sign * lr * weights.grad)

    return descend


check_descend = Check(
    _descent(1, bias=False, gives=[0.8]),
    _descent(2, bias=False, gives=[0.64]),
    _descent(1, bias=True, gives=[0.6, 0.6]),
    mistakes={
        "That goes uphill. Subtract the gradient.": _optimiser(sign=1),
        "`backward` adds to the old gradient. Clear it each time.": _optimiser(clear=False),
        "Update everything in `net.parameters()`, the bias too.": _optimiser(count=1),
        "Nothing moved. `w = w - ...` makes a new tensor; `w -= ...` changes the network's.": (
            _optimiser(count=0)
        ),
    },
)


def _baird(period: int, updates: int, alpha: float = 0.01) -> np.ndarray:
    """Baird's weights with a frozen target, from the gradient as worked out on paper."""
    features = np.block([[2 * np.eye(6), np.zeros((6, 1)), np.ones((6, 1))], [np.zeros(6), 1, 2]])
    w = np.array([1.0, 1, 1, 1, 1, 1, 10, 1])
    for update in range(updates):
        if update % period == 0:
            target = 0.99 * features[6] @ w
        w += alpha * (target - features @ w) @ features / 7
    return w


check_baird_frozen = Check(
    *(call(*case, gives=_baird(*case), within=1e-3) for case in [(1, 30), (10, 30), (25, 60)]),
    mistakes={
        "Your copy moves with the weights. Use `.clone()`, and only once in each period.": (
            lambda period, updates: _baird(1, updates)
        ),
        "The copy is never renewed. Take it again every `period` updates.": (
            lambda period, updates: _baird(updates, updates)
        ),
        "α is 0.01, so the SGD step is half of that.": (
            lambda period, updates: _baird(period, updates, alpha=0.02)
        ),
        "Take the mean over the seven states, not the sum.": (
            lambda period, updates: _baird(period, updates, alpha=0.07)
        ),
    },
)
