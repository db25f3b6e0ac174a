"""The checks of lesson 00."""

from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium as gym
from numpy.random import Generator

from rlcourse.exact.solver import expected_return, success
from rlcourse.exercises.cases import Between, Case, Unfit, call, tenths
from rlcourse.exercises.checks import Check
from rlcourse.worlds.lake import frozen_lake

LEFT, DOWN, RIGHT, UP = range(4)


def _end_of_walk(route: list[int]) -> str:
    if not hasattr(route, "__len__") or any(action not in range(4) for action in route):
        raise Unfit("A route is a list of LEFT, DOWN, RIGHT and UP, with no quotation marks.")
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
    call([1, 1, 1], 0.5, gives=1.75),
    random=lambda rng: call(rng.integers(-3, 6, rng.integers(1, 13)).tolist(), tenths(rng, 0, 1)),
    right=lambda rewards, gamma: sum(gamma**t * r for t, r in enumerate(rewards)),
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
        "`index` finds the first equal reward, so a repeat gets the wrong wait. Use `enumerate`.": (
            lambda rewards, gamma: sum(gamma ** rewards.index(r) * r for r in rewards)
        ),
        "The discount compounds: a wait of two steps costs `gamma ** 2`.": (
            lambda rewards, gamma: rewards[0] + gamma * sum(rewards[1:])
        ),
    },
)


class _Strict(gym.Wrapper):
    """Refuses a step after the end, so that a loop that misses it cannot hang."""

    ending = ""

    def reset(self, **options: Any) -> Any:
        self.ending, (state, info) = "", super().reset(**options)
        self.states = [state]
        return state, info

    def step(self, action: int) -> Any:
        if self.ending:
            raise Unfit(
                f"After the states {self.states} the episode was {self.ending}, "
                "but `step` was called again."
            )
        outcome = super().step(action)
        self.states.append(outcome[0])
        self.ending = "terminated" if outcome[2] else "truncated" if outcome[3] else ""
        return outcome


def _walked(
    policy: list[int], footprints: Callable, map: str = "SF FG", limit: int = 3
) -> list[int]:
    lake = frozen_lake(map, slippery=False).unwrapped
    return footprints(_Strict(gym.wrappers.TimeLimit(lake, limit)), list(policy))


def _random_walk(rng: Generator) -> Case:
    policy, limit = rng.choice(4, 9, p=[0.1, 0.4, 0.4, 0.1]).tolist(), int(rng.integers(1, 7))
    map = str(rng.choice(["SFF FHF FFG", "FFH FSF FFG"]))
    label = (
        f"On the lake `{map}`, with a limit of {limit} and the policy `{policy}`, the footprints"
    )
    return Case(label, partial(_walked, policy, map=map, limit=limit))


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
    random=_random_walk,
    right=partial(_footprints, moves_on=True, sees_time=True),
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
        raise Unfit(f"The drawing has {len(policy)} marks, but the lake has 16 cells.")
    return int(1000 * success(_NEW_LAKE, policy)) / 10


def _how_it_fails(policy: list[int]) -> str:
    lake: Any = frozen_lake("SFFF FFFH FHFF FFFG")
    for actions in lake.unwrapped.P.values():  # pay for a fall, and for nothing else
        for outcomes in actions.values():
            outcomes[:] = [(p, s, float(ends and not r), ends) for p, s, r, ends in outcomes]
    falls = expected_return(lake, policy)
    if falls > 1 - falls - success(_NEW_LAKE, policy):
        return (
            f"It falls in {falls:.0%} of episodes. Beside a hole, only facing away from it is safe."
        )
    return "Mostly, time runs out. Which arrows keep you from drifting to the star?"


check_policy = Check(
    Case("The percentage of episodes that reach the star", _percent_across, gives=Between(90)),
    explain=_how_it_fails,
)
