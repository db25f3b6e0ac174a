"""Random batches and networks, for the checks of targets and losses."""

from collections.abc import Callable
from typing import Any

import torch
from numpy.random import Generator
from torch import Tensor, nn

from rlcourse.algorithms.batch import Batch
from rlcourse.exercises.cases import Case, must_be, show, tenths


def layer(weight: Any, bias: Any = None) -> nn.Linear:
    """A linear layer with these weights."""
    with torch.random.fork_rng(devices=[]):  # a check must not use up the lesson's random numbers
        made = nn.Linear(len(weight[0]), len(weight), bias=bias is not None)
    for weights, values in zip(made.parameters(), (weight, bias), strict=False):
        weights.data = torch.tensor(values, dtype=torch.float32)
    return made


def random_case(rng: Generator, rows: int, what: str, run: Callable[..., Any]) -> Case:
    """`run(answer, online, frozen, batch, gamma)`, on one-hot states, so each net is a table."""
    actions = int(rng.integers(2, 5))
    # No two values in a table are equal, so there is never a tie to break.
    tables = [rng.permutation(4 * actions).reshape(4, actions) / 2 - actions for _ in range(2)]
    state, next_state = rng.integers(4, size=(2, rows))
    fields = [state, rng.integers(actions, size=rows), tenths(rng, -3, 3, rows), next_state]
    fields += list(1.0 * (rng.random((2, rows)) < 0.35))
    gamma = tenths(rng, 0.2, 0.9)

    def run_on_new_copies(answer: Any) -> Any:
        here, action, reward, there, *ends = map(torch.tensor, fields)
        numbers = [each.float() for each in (reward, *ends)]
        batch = Batch(torch.eye(4)[here], action, numbers[0], torch.eye(4)[there], *numbers[1:])
        online, frozen = (layer(table.T) for table in tables)
        return run(answer, online, frozen.requires_grad_(False), batch, gamma)

    steps = ", ".join(f"{name}={show(x)}" for name, x in zip(Batch._fields, fields, strict=True))
    label = f"With γ = {gamma}, Q[state] = `{show(tables[0])}` online"
    label += f" and `{show(tables[1])}` frozen" * (rows > 1)
    return Case(f"{label}, and the batch `{steps}`, {what}", run_on_new_copies, within=1e-4)


def random_targets(rng: Generator) -> Case:
    def run(target: Any, *arguments: Any) -> Tensor:
        return must_be(Tensor, target(*arguments))

    return random_case(rng, int(rng.integers(2, 6)), "the targets", run)


def loss_and_gradient(loss: Any, network: nn.Linear) -> Any:
    """Two losses can be equal and yet teach different things, if one lacks a `detach`."""
    if must_be(Tensor, loss, "The loss") is None:
        return None
    return loss.squeeze(), torch.autograd.grad(loss.sum(), network.weight)[0].T
