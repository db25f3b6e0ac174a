"""The checks of lesson 06."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from numpy.random import Generator
from torch import Tensor

from rlcourse.algorithms.batch import Batch, value_of
from rlcourse.algorithms.dqn import double_target
from rlcourse.algorithms.step import Step
from rlcourse.exact.solver import solve
from rlcourse.exercises.batches import random_targets
from rlcourse.exercises.cases import Case, call, equals, tenths
from rlcourse.exercises.checks import Check
from rlcourse.worlds.tables import TableEnv

check_targets = Check(
    equals([5.5, 3.7]),
    mistakes={
        "In Double DQN the online network only chooses. The frozen one gives the value.": [
            5.5,
            6.4,
        ],
        "Double DQN's roles are the other way round: online chooses, frozen judges.": [5.5, 2.8],
        "DQN's target does not use the online network at all.": [6.4, 3.7],
        "Those are the next values. Discount them by γ, and add the reward.": [5, 3],
        "Discount the next value by γ before you add the reward.": [6, 4],
    },
)

check_expected_highest = Check(
    call(1, gives=3.5),
    call(2, gives=161 / 36),
    call(3, gives=119 / 24),
    call(4, gives=6797 / 1296),
    call(11, gives=6 - 53_201_625 / 6**11),
    random=lambda rng: call(int(rng.integers(1, 41))),
    right=lambda n: 6 - sum((k / 6) ** n for k in range(6)),
    mistakes={
        "That is the highest of the expected values, not the expected highest.": lambda n: 3.5,
        "`(k/6)**n` is the chance of at most k. Take away the chance of at most k - 1.": (
            lambda n: sum(k * (k / 6) ** n for k in range(1, 7))
        ),
        "A die has a 6 too: `range(1, 6)` stops at 5.": (
            lambda n: sum(k * ((k / 6) ** n - ((k - 1) / 6) ** n) for k in range(1, 6))
        ),
    },
)


def _targets(online: list, frozen: list, terminated: list, target: Callable[..., Any]) -> Any:
    """Call `target` on steps that pay 1, with networks that give these rows for the next states."""
    rows = len(terminated)
    here, there, ends = torch.zeros(rows, 1), torch.ones(rows, 1), torch.tensor(terminated).float()
    batch = Batch(here, torch.zeros(rows).long(), torch.ones(rows), there, ends, torch.zeros(rows))
    return target(
        lambda s: s * torch.tensor(online), lambda s: s * torch.tensor(frozen), batch, 0.5
    )


def _target_case(online: list, frozen: list, terminated: list, gives: list) -> Case:
    label = (
        f"With rewards of 1, γ = 0.5, `terminated` {terminated}, and next values of "
        f"{online} online and {frozen} frozen, the targets"
    )
    return Case(label, partial(_targets, online, frozen, terminated), gives)


def _target_from(next_value: Callable[[Tensor, Tensor], Tensor], masked: bool = True) -> Callable:
    def target(online: Callable, frozen: Callable, batch: Batch, gamma: float) -> Tensor:
        value = next_value(online(batch.next_state), frozen(batch.next_state))
        return batch.reward + gamma * (1 - masked * batch.terminated) * value

    return target


check_cautious_target = Check(
    _target_case([[2, 6, 4], [2, 1, 0]], [[8, 3, 5], [4, 9, 0]], [0, 0], gives=[2.5, 2]),
    _target_case([[2, 6], [-4, -2]], [[8, 3], [-1, -6]], [1, 0], gives=[1, -2]),
    random=random_targets,
    right=_target_from(lambda a, b: value_of(a.argmax(1), a.minimum(b))),
    mistakes={
        "That is Double DQN. Use the online network's value too, when it is lower.": double_target,
        "Both networks must judge the same action: the one that the online network chooses.": (
            _target_from(lambda a, b: a.amax(1).minimum(b.amax(1)))
        ),
        "Choose the action from the online values alone, before you take the minimum.": (
            _target_from(lambda a, b: a.minimum(b).amax(1))
        ),
        "Nothing follows a terminated step: multiply by `1 - batch.terminated`.": (
            _target_from(lambda a, b: value_of(a.argmax(1), a.minimum(b)), masked=False)
        ),
    },
)


def _world_case(steps: list[Step], gives: Any = None, size: Any = (2, 2)) -> Case:
    def q_star(world_of: Callable[..., Any]) -> Any:
        anywhere = [1 / size[0]] * size[0]  # so that every state is solved
        return solve(TableEnv(world_of(list(steps), *size), anywhere), gamma=0.5).q

    shown = ", ".join(str(tuple(step)) for step in steps)
    return Case(
        f"With {size[0]} states, {size[1]} actions, γ = 0.5 and the steps `{shown}`, Q*",
        q_star,
        gives,
    )


def _random_world(rng: Generator) -> Case:
    states, actions = rng.integers(2, 5, 2).tolist()

    def step() -> Step:
        here, action, there = rng.integers([states, actions, states]).tolist()
        return Step(here, action, tenths(rng, -0.1, 0.2), there, *(rng.random(2) < 0.3).tolist())

    steps = [step() for _ in range(rng.integers(3, 10))]
    return _world_case(steps + steps[:2], size=(states, actions))


def _world(
    steps: list[Step],
    states: int,
    actions: int,
    keep: slice = slice(None),
    ends: bool = True,
    untried_ends: bool = True,
) -> dict:
    """The answer, with a switch for each typical mistake."""

    def outcomes(s: int, a: int) -> list:
        seen = [x for x in steps if (x.state, x.action) == (s, a)][keep]
        found = [(1 / len(seen), x.next_state, x.reward, ends and x.terminated) for x in seen]
        return found or [(1.0, s, 0.0, untried_ends)]

    return {s: {a: outcomes(s, a) for a in range(actions)} for s in range(states)}


check_world_of = Check(
    _world_case([Step(0, 0, 1.0, 1, True), Step(0, 0, 3.0, 1, True)], gives=[[2, 0], [0, 0]]),
    _world_case(
        [
            Step(0, 1, 0.0, 1, False),
            Step(0, 1, 0.0, 1, False),
            Step(0, 1, 5.0, 0, True),
            Step(1, 0, 4.0, 0, True),
        ],
        gives=[[0, 3], [4, 0]],
    ),
    random=_random_world,
    right=_world,
    mistakes={
        "You kept only the last outcome of each pair. Keep them all.": (
            partial(_world, keep=slice(-1, None))
        ),
        "Copy each step's `terminated` into its outcome.": partial(_world, ends=False),
        "A pair that was never tried must end the episode.": partial(_world, untried_ends=False),
    },
)
