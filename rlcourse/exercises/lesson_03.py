"""The checks of lesson 03."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from rlcourse.algorithms.batch import Batch, value_of
from rlcourse.exercises.batches import layer, loss_and_gradient, random_case
from rlcourse.exercises.cases import Case, Unfit, equals, must_be, show, tenths
from rlcourse.exercises.checks import Check


def _layer(inputs: int, outputs: int, weight: float, bias: bool = False) -> nn.Linear:
    return layer(np.full((outputs, inputs), weight), [weight] * outputs if bias else None)


def _batch(state: int, reward: float, next_state: int, terminated: int, truncated: int) -> Batch:
    here, there = torch.eye(16)[[state]], torch.eye(16)[[next_state]]
    paid, *ends = torch.tensor([[reward], [terminated], [truncated]], dtype=torch.float32)
    return Batch(here, torch.tensor([2]), paid, there, *ends)


def _one_number(loss: Any) -> Any:
    return loss.squeeze() if isinstance(loss, Tensor) else loss


def _random_loss(rng: Generator) -> Case:
    def run(loss: Callable, net: nn.Linear, _: Any, batch: Batch, gamma: float) -> Any:
        return loss_and_gradient(loss(net, batch, gamma=gamma), net)

    return random_case(rng, 1, "the loss and its gradient for each entry of Q", run)


def _loss_of(batch: Batch, which: str, gives: float) -> Case:
    return Case(
        f"With every weight at 0.5 and γ = 0.8, the loss for {which}",
        lambda loss: _one_number(loss(_layer(16, 4, 0.5), batch, gamma=0.8)),
        gives,
    )


def _states_with_a_gradient(loss: Callable) -> Tensor:
    net = _layer(16, 4, 0.5)
    (gradient,) = torch.autograd.grad(loss(net, _batch(13, 0, 14, 0, 0), 0.8), net.weight)
    return gradient.any(dim=0).nonzero().flatten()


def _mixes_endings(loss: Callable) -> bool:
    net = layer(np.arange(64).reshape(4, 16) % 7)
    steps = _batch(13, 0, 14, 0, 0), _batch(4, 1, 5, 1, 0)
    both = loss(net, Batch(*map(torch.cat, zip(*steps, strict=True))), 0.8).sum().item()
    apart = sum(loss(net, step, 0.8).item() for step in steps)
    return bool(np.isclose([both, 2 * both], apart).any())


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
    Case(
        "Whether the loss for a batch of two steps is the sum, or the mean, of their own",
        _mixes_endings,
        True,
        advice="Each row needs its own target, and a batch can hold steps of both kinds.",
    ),
    random=_random_loss,
    right=_loss(lambda b, future: b.reward + (1 - b.terminated) * future),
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


def _random_descent(rng: Generator) -> Case:
    first, second = [(tenths(rng, -1, 1, (n, 2)), tenths(rng, -1, 1, n)) for n in (2, 1)]
    lr, steps = tenths(rng, 0.1, 0.4) / 10, int(rng.integers(1, 4))

    def run(descend: Callable) -> list[Tensor]:
        net = nn.Sequential(layer(*first), layer(*second))
        for _ in range(steps):
            descend(net, ((net(torch.tensor([1.0, -2.0])) - 3) ** 2).sum(), lr)
        return list(net.parameters())

    label = f"After {steps} step(s) of lr {lr:g} for two layers from `{show([*first, *second])}`"
    return Case(f"{label}, the weights", run, within=1e-4)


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
    random=_random_descent,
    right=_optimiser(),
    mistakes={
        "That goes uphill. Subtract the gradient.": _optimiser(sign=1),
        "`backward` adds to the old gradient. Clear it each time.": _optimiser(clear=False),
        "Only the first weights moved. Update everything in `net.parameters()`.": _optimiser(
            count=1
        ),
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


def _as_tensor(function: Callable) -> Callable:
    return lambda period, updates: torch.tensor(function(period, updates)).float()


def _frozen_case(period: int, updates: int) -> Case:
    def run(baird_frozen: Callable) -> Tensor:
        weights = must_be(Tensor, baird_frozen(period, updates))
        if weights is not None and weights.dtype != torch.float32:
            raise Unfit("The weights must be float32, as `START` and `FEATURES` are.")
        return weights

    return Case(f"`{{name}}({period}, {updates})`", run, _baird(period, updates), within=2e-4)


check_baird_frozen = Check(
    *(_frozen_case(*case) for case in [(1, 30), (10, 30), (25, 60)]),
    random=lambda rng: _frozen_case(*rng.integers(1, [9, 16]).tolist()),
    right=_as_tensor(_baird),
    mistakes={
        "Your copy moves with the weights. Use `.clone()`, once in each period.": _as_tensor(
            lambda period, updates: _baird(1, updates)
        ),
        "The copy is never renewed. Take it again every `period` updates.": _as_tensor(
            lambda period, updates: _baird(updates, updates)
        ),
        "α is 0.01, so the SGD step is half of that.": _as_tensor(
            lambda period, updates: _baird(period, updates, alpha=0.02)
        ),
        "Take the mean over the seven states, not the sum.": _as_tensor(
            lambda period, updates: _baird(period, updates, alpha=0.07)
        ),
    },
)
