"""The checks of lesson 00."""

from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium as gym

from rlcourse.exact.solver import success
from rlcourse.exercises.cases import Between, Case, call
from rlcourse.exercises.checks import Check
from rlcourse.worlds.lake import frozen_lake

LEFT, DOWN, RIGHT, UP = range(4)


def _end_of_walk(route: list[int]) -> str:
    if not isinstance(route, list | tuple) or any(action not in range(4) for action in route):
        raise ValueError("A route is a list of LEFT, DOWN, RIGHT and UP, with no quotation marks.")
    lake = frozen_lake("SHFFF FHFHF FFFHG", slippery=False)
    lake.reset(seed=0)
    for action in route:
        _, reward, terminated, _, _ = lake.step(action)
        if terminated:
            return "the star" if reward else "a hole"
    return "the ice"


check_route = Check(
    Case("The end of your walk", _end_of_walk, gives="the star"),
    mistakes={
        "Splash! Trace your route on the map, one move at a time.": [RIGHT],
        "You are still dry, but not there yet. The shortest route has ten moves.": [DOWN],
    },
)

check_discounted_return = Check(
    call([0, 0, 1], 0.9, gives=0.81),
    call([4, 2, -8], 0.5, gives=3),
    call([5], 0.9, gives=5),
    call([1, 2, 3], 1, gives=6),
    mistakes={
        "That is the plain total. Shrink each reward by `gamma` for every step of waiting.": (
            lambda rewards, gamma: sum(rewards)
        ),
        "The first reward counts in full, so the powers of `gamma` start at 0.": (
            lambda rewards, gamma: sum(gamma**t * r for t, r in enumerate(rewards, 1))
        ),
        "You have discounted the early rewards most. It is the late ones that shrink.": (
            lambda rewards, gamma: sum(gamma**t * r for t, r in enumerate(reversed(rewards)))
        ),
        "The discount compounds: a wait of two steps costs `gamma ** 2`.": (
            lambda rewards, gamma: rewards[0] + gamma * sum(rewards[1:])
        ),
    },
)


class _Strict(gym.Wrapper):
    """Refuses a step after time is up, so that a loop that misses the end cannot hang."""

    over = False

    def step(self, action: int) -> Any:
        if self.over:
            raise RuntimeError("`step` was called after the episode had ended.")
        outcome = super().step(action)
        self.over = outcome[2] or outcome[3]
        return outcome


def _walked(policy: list[int], footprints: Callable) -> list[int]:
    lake = frozen_lake("SF FG", slippery=False)
    return footprints(_Strict(gym.wrappers.TimeLimit(lake, 3)), policy)


def _footprints(env: gym.Env, policy: list[int], moves_on: bool, sees_time: bool) -> list[int]:
    states, over = [env.reset()[0]], False
    while not over:
        state, _, terminated, truncated, _ = env.step(policy[states[-1 if moves_on else 0]])
        states.append(state)
        over = terminated or (sees_time and truncated)
    return states


check_footprints = Check(
    Case(
        "On a 2x2 lake, the footprints of going right and then down",
        partial(_walked, [RIGHT, DOWN, LEFT, LEFT]),
        gives=[0, 1, 3],
    ),
    Case(
        "With a limit of 3 steps, the footprints of pacing right and left",
        partial(_walked, [RIGHT, LEFT, LEFT, LEFT]),
        gives=[0, 1, 0, 1],
    ),
    mistakes={
        "Both bugs are still there. What should stop the loop when time runs out?": partial(
            _footprints, moves_on=False, sees_time=False
        ),
        "One to go: `state` never changes, so the policy thinks it is still at the start.": partial(
            _footprints, moves_on=False, sees_time=True
        ),
        "One to go: an episode is also over when it is `truncated`.": partial(
            _footprints, moves_on=True, sees_time=False
        ),
    },
)

_NEW_LAKE = frozen_lake("SFFF FFFH FHFF FFFG")


def _percent_across(policy: list[int]) -> float:
    if len(policy) != 16:
        raise ValueError(f"The drawing has {len(policy)} marks, but the lake has 16 cells.")
    return round(100 * success(_NEW_LAKE, policy), 1)


def _can_fall(policy: list[int]) -> bool:
    world: Any = _NEW_LAKE.unwrapped
    return any(
        terminated and not reward and next_state != state
        for state, action in enumerate(policy)
        for _, next_state, reward, terminated in world.P[state][action]
    )


check_policy = Check(
    Case("The percentage of episodes that reach the star", _percent_across, gives=Between(90)),
    # Any good policy passes this case. It only tells the two ways of failing apart.
    Case("Falling in", lambda policy: _percent_across(policy) < 90 and _can_fall(policy), False),
    mistakes={
        "Some arrow still risks a fall. Beside a hole, only facing away from it is safe.": (
            [RIGHT] * 16
        ),
        "You never fall in, but time runs out. Which arrows keep you from drifting to the star?": [
            *(UP, UP, UP, UP),
            *(UP, UP, LEFT, LEFT),
            *(LEFT, LEFT, RIGHT, DOWN),
            *(DOWN, DOWN, DOWN, LEFT),
        ],
    },
)
