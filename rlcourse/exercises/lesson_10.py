"""The checks of lesson 10."""

import sys
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.modules.module import register_module_forward_pre_hook

from rlcourse.algorithms.batch import Batch
from rlcourse.exercises.batches import layer, random_case
from rlcourse.exercises.cases import Case, Unfit, must_be, show, tenths
from rlcourse.exercises.checks import Check, checks_in
from rlcourse.exercises.loop_trial import loop_case
from rlcourse.exercises.script import save_script

__all__ = ["finished", "save_script"]


def finished() -> bool:
    """Has every stage passed? Once is enough, so that a bug can be planted on purpose."""
    checks = checks_in(sys.modules[__name__]).items()
    if left := [name.removeprefix("check_") for name, check in checks if not check.has_passed]:
        print(f"This cell is waiting for: {', '.join(left)}. Run it again when they have passed.")
    return not left


def _network_case(inputs: int, actions: int) -> Case:
    def run(make: Callable[..., Any]) -> Any:
        with torch.random.fork_rng(devices=[]), torch.no_grad():
            torch.manual_seed(0)
            if (network := must_be(nn.Module, make(inputs, actions))) is None:
                return None
            states, linear = 3 * torch.randn(200, inputs), list[Any]()  # in the order used
            with register_module_forward_pre_hook(lambda layer, _: linear.append(layer)):
                network(states)
            linear = [x for x in linear if isinstance(x, nn.Linear)]
            if (sizes := [(x.in_features, x.out_features) for x in linear]) != wanted:
                return sizes
            q = linear[2](linear[1](linear[0](states).relu()).relu())
            if network(states).shape != q.shape or not network(states).allclose(q, atol=1e-5):
                raise Unfit(
                    "The sizes are right. There must be a ReLU after each of the first two linear "
                    "layers, and nothing after the last, since a Q-value can be any number."
                )
            if network(states[0]).shape != (actions,):
                raise Unfit("It must also take one state alone, and give a flat row of Q-values.")
        return sizes

    wanted = [(inputs, 64), (64, 64), (64, actions)]
    return Case(f"The sizes of the layers that `{{name}}({inputs}, {actions})` uses", run, wanted)


check_make_network = Check(
    _network_case(4, 2), random=lambda rng: _network_case(*rng.integers(1, 9, 2).tolist())
)


def _acting_case(values: list[float], epsilon: float) -> Case:
    draws = 1000 if epsilon else 8

    def run(act: Callable[..., Any]) -> Any:
        # The second input picks out `values`. With any other state, another action is best.
        network = nn.Sequential(layer(np.transpose([np.negative(values), values]).tolist()))
        rng, state = np.random.default_rng(0), np.array([0, 1], np.float32)
        actions = [act(network, state.copy(), epsilon, rng) for _ in range(draws)]
        for action in actions:
            if action is None:
                return None
            if type(action) is bool or not isinstance(action, int | np.integer):
                raise Unfit(f"The action must be an `int`, but is a `{type(action).__name__}`.")
            if not 0 <= action < len(values):
                raise Unfit(f"With {len(values)} actions, there is no action {action}.")
        return np.bincount(actions, minlength=len(values)) / draws

    shares = epsilon / len(values) + (1 - epsilon) * np.eye(len(values))[np.argmax(values)]
    label = f"With Q-values `{show(values)}` and ε = {epsilon}, each action's share"
    return Case(label, run, shares.round(3), within=0.075 if epsilon else 0)


def _random_acting(rng: Generator) -> Case:
    values = (rng.permutation(int(rng.integers(2, 6))) - tenths(rng, 0, 6)).round(1).tolist()
    return _acting_case(values, tenths(rng, 0.2, 1) if rng.random() < 0.12 else 0)


check_act = Check(
    _acting_case([1.0, 3.0, 2.0], 0),
    _acting_case([1.0, 3.0, 2.0], 1),
    _acting_case([-1.0, -3.0], 0.6),
    _acting_case([-4.0, -3.0, -2.0, -1.0], 0.2),
    random=_random_acting,
    mistakes={
        "It never explores. With probability `epsilon`, choose at random.": (
            lambda network, state, epsilon, rng: int(network(torch.tensor(state)).argmax())
        ),
    },
)

_FIELDS = "states", "actions", "rewards", "next states", "terminated flags"


def _sampling_case(stored: int, batch_size: int, inputs: int) -> Case:
    def step(i: int) -> tuple[Any, ...]:
        state = np.arange(inputs, dtype=np.float32) + i + 0.25
        return state, (i + 1) % 3, 10.5 + i, -state, i % 2 == 1

    def run(sample: Callable[..., Any]) -> Any:
        memory, rng = deque(map(step, range(stored)), 2 * stored), np.random.default_rng(0)
        drawn: list[int] = []
        while len(drawn) < 600:
            if (batch := sample(memory, batch_size, rng)) is None:
                return None
            _check_form(batch, batch_size, inputs)
            rows = (batch[2] - 10.5).long().tolist()
            expected = zip(*map(step, rows), strict=True)
            if not all(map(np.array_equal, batch, expected)) or not set(rows) <= set(range(stored)):
                raise Unfit(
                    f"The five tensors must be {', '.join(_FIELDS)}, and a row must be the same "
                    "stored step in all five."
                )
            drawn += rows
        if [x[2] for x in memory] != [step(i)[2] for i in range(stored)]:
            raise Unfit("It must leave the memory as it is, so that steps can be used again.")
        shares = np.bincount(drawn, minlength=stored) / len(drawn)
        if not shares.all():
            raise Unfit(f"Of {stored} steps in the memory, step {shares.argmin()} is never drawn.")
        gaps = np.diff(np.reshape(drawn, (-1, batch_size))) % stored
        if gaps.size and np.ptp(gaps) == 0:
            raise Unfit("The steps of a batch are always evenly spaced. Draw each one at random.")
        return shares.round(3)

    label = f"With {stored} steps in the memory, each one's share of the draws"
    return Case(label, run, [round(1 / stored, 3)] * stored, within=0.09)


def _check_form(batch: Any, batch_size: int, inputs: int) -> None:
    if not isinstance(batch, tuple | list) or len(batch) != len(_FIELDS):
        raise Unfit(f"It must return five tensors: {', '.join(_FIELDS)}.")
    for name, field in zip(_FIELDS, batch, strict=True):
        shape = [batch_size, inputs] if "states" in name else [batch_size]
        kind = torch.int64 if name == "actions" else torch.float32
        if not isinstance(field, Tensor):
            raise Unfit(f"The {name} must be a tensor, but are a `{type(field).__name__}`.")
        if (list(field.shape), field.dtype) != (shape, kind):
            raise Unfit(
                f"The {name} must have shape `{shape}` and type `{kind}`, but have "
                f"`{list(field.shape)}` and `{field.dtype}`."
            )


def _random_sampling(rng: Generator) -> Case:
    stored = int(rng.integers(10, 30))
    return _sampling_case(stored, int(rng.integers(8, stored)), int(rng.integers(1, 5)))


check_sample = Check(_sampling_case(5, 3, 4), _sampling_case(3, 1, 1), random=_random_sampling)


def _after_two_updates(update: Any, online: Any, frozen: Any, batch: Batch, gamma: float) -> Any:
    optimizer, before = torch.optim.SGD(online.parameters(), lr=0.13), frozen.weight.clone()
    for _ in range(2):
        update(online, frozen, optimizer, tuple(field.clone() for field in batch[:5]), gamma)
    if not frozen.weight.equal(before):
        raise Unfit("An update must leave `frozen` as it is.")
    return online.weight.T


def _random_update(rng: Generator) -> Case:
    what = "the online Q after two updates by SGD with lr 0.13"
    return random_case(rng, int(rng.integers(2, 6)), what, _after_two_updates)


def _update(
    online: Any, frozen: Any, optimizer: Any, batch: Any, gamma: float, slip: str = ""
) -> None:
    states, actions, rewards, next_states, terminated = batch
    chooser = frozen if slip == "chooser" else online
    judge = online if slip == "judge" else frozen
    rows = torch.arange(len(actions))
    future = judge(next_states)[rows, chooser(next_states).argmax(dim=1)].detach()
    y = rewards + gamma * (1 if slip == "mask" else 1 - terminated) * future
    y = y * (1 - terminated) if slip == "reward" else y
    errors = (y[:, None] if slip == "shape" else y) - online(states)[rows, actions]
    errors = (errors.mean() if slip == "square" else errors) ** 2
    if slip != "zero":
        optimizer.zero_grad()
    (errors.sum() if slip == "sum" else errors.mean()).backward()
    if slip != "step":
        optimizer.step()


_SLIPS = {
    "chooser": "That is the ordinary target. In the Double one, `online` chooses the next action.",
    "judge": "`online` chooses the next action, but `frozen` must say what it is worth.",
    "mask": "Nothing follows a step that is terminated: multiply by `1 - terminated`.",
    "reward": "The last step's reward still counts. Only the future is cut off by `terminated`.",
    "square": "Square each error first, and then take the mean.",
    "shape": "Every target meets every prediction. Print their shapes: both must be [batch].",
    "zero": "The gradients pile up. Call `optimizer.zero_grad()` before `backward`.",
    "sum": "Take the mean of the squared errors, and not their sum.",
    "step": "The weights have not moved. Call `zero_grad`, `backward` and `step`, in that order.",
}


def _one_step_by_hand(update: Any) -> Any:
    online, frozen = layer([[1.0, 2.0], [0.0, 4.0]]), layer([[0.0, 9.0], [0.0, 6.0]])
    here, there = torch.eye(2)[:, None]
    batch = here, torch.tensor([0]), torch.ones(1), there, torch.zeros(1)
    update(online, frozen, torch.optim.SGD(online.parameters(), lr=0.1), batch, 0.5)
    return online.weight[0, 0]


check_update = Check(
    Case(
        "With Q(s, a) = 1, r = 1, γ = 0.5, and next values (2, 4) online and (9, 6) frozen, "
        "the target is 4. Q(s, a) after one update by SGD with lr 0.1",
        _one_step_by_hand,
        gives=1.6,
        within=1e-5,
    ),
    random=_random_update,
    right=_update,
    mistakes={advice: partial(_update, slip=slip) for slip, advice in _SLIPS.items()},
)

check_my_dqn = Check(
    loop_case(warmup=6, train_every=2, target_every=3, buffer_size=9, seed=0),
    random=lambda rng: loop_case(*rng.integers([5, 1, 1, 5, 0], [15, 5, 5, 30, 1000]).tolist()),
)
