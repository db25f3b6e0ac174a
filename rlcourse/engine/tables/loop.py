"""The loop that every tabular algorithm runs in. The same source runs compiled and plain."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from rlcourse.algorithms.step import Step, Table
from rlcourse.engine.arguments import PICKER, TABLE_RULE, calling, checked_action
from rlcourse.engine.plan import Plan
from rlcourse.engine.stepping import Count, counted

Position = tuple[int, int, Count]  # the state, and the action already chosen for it or else -1


def make_loop(plan: Plan, world_type: Any, checked: bool) -> Callable[..., Position]:
    """The loop for this plan's functions in this kind of world.

    `checked` adds checks that explain mistakes, but that numba cannot compile.
    """
    reset, move, explore = world_type.reset, world_type.move, plan.settings["explore"]
    pick: Any = calling(explore, *PICKER, plan.settings, checked)
    learn: Any = calling(plan.algorithm, *TABLE_RULE, plan.settings, checked)
    looks_ahead = "next_action" in learn.uses
    mask = world_type.mask if "mask" in pick.uses else _no_mask

    def pick_checked(now: Any, values: Table, state: int, mask: Any) -> int:
        return checked_action(pick(now, values, state, mask), len(values), explore)

    choose = pick_checked if checked else pick

    def loop(
        world: Any,
        q: Table,
        memory: Any,
        rng: Generator,
        position: Position,
        rules: tuple[Any, ...],
        until: tuple[int, int],
        scores: np.ndarray,
    ) -> Position:
        """Go on `until` a time or an episode, writing each (return, length) from scores[0] on."""
        state, action, count = position
        schedule, stride, counts_episodes, max_steps, numbers = rules
        finished = 0
        while count[0] < until[0] and count[1] < until[1]:
            time, episode = count[0], count[1]
            row = min((episode if counts_episodes else time) >> stride, len(schedule) - 1)
            lr, epsilon = float(schedule[row, 0]), float(schedule[row, 1])
            now = (memory, rng, episode, time, lr, epsilon, numbers)
            if action < 0:
                action = choose(now, q[state], state, mask(world, state))
            if not 0 <= action < q.shape[1]:
                raise IndexError("There is no such action.")
            next_state, reward, terminated, _ = outcome = move(world, state, action, time)
            count, truncated, length, total = counted(count, outcome, max_steps)

            next_action = -1
            if looks_ahead:
                next_action = choose(now, q[next_state], next_state, mask(world, next_state))
                if not 0 <= next_action < q.shape[1]:
                    raise IndexError("There is no such action.")
            learn(
                now, q, Step(state, action, reward, next_state, terminated, truncated), next_action
            )

            state, action = next_state, next_action
            if terminated or truncated:
                scores[finished, 0], scores[finished, 1] = total, length
                state, action, finished = reset(world), -1, finished + 1
        return state, action, count

    vars(loop)["inline"] = "always"  # merged into its caller, it compiles sooner after an edit
    return loop


def _no_mask(world: Any, state: int) -> None:
    return None
