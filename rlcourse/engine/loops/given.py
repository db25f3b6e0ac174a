"""What a whole loop is given: an environment that keeps the score, and settings that stay live."""

import operator
import sys
from array import array
from collections.abc import Callable
from typing import Any

import gymnasium as gym

from rlcourse.engine.plan import Plan
from rlcourse.engine.seeds import streams
from rlcourse.engine.settings import SCHEDULED
from rlcourse.engine.stepping import START, RealWorld, counted


class ScoredEnv(gym.Wrapper):
    """One seed's environment. It calls `before_step`, and `episode_ended` for each episode."""

    def __init__(
        self,
        plan: Plan,
        seed: int,
        before_step: Callable[[], None],
        episode_ended: Callable[[], None],
    ) -> None:
        self._seed, self._max_steps = streams(seed).world, plan.settings["max_steps"]
        super().__init__(plan.world.new(self._seed))
        self.action_space.seed(streams([seed, 1]).world)
        self.world = RealWorld(self.env, self._seed)
        self.count, self.returns, self.lengths = START, array("d"), array("q")
        self._before_step, self._episode_ended, self._is_over = before_step, episode_ended, True

    def cut_short(self) -> None:
        """Count the episode that the loop has left unfinished, if there is one."""
        time, episode, length, total = self.count
        if length:
            self.count = time, episode + 1, 0, 0.0
            self._record(length, total)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, Any]:
        self.cut_short()
        if seed is not None:  # a number written into the loop must not give all seeds one world
            self.world.seed = streams([self._seed, operator.index(seed)]).world
        self._is_over = False
        return self.world.reset(options), self.world.info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Any]:
        self._before_step()
        if self._is_over:
            raise ValueError(
                "Call env.reset() before the first step, and whenever an episode is terminated "
                "or truncated."
            )
        outcome = self.world.move(None, self._index(action), 0)
        self.count, truncated, length, total = counted(self.count, outcome, self._max_steps)
        if outcome[2] or truncated:
            self._is_over = True
            self._record(length, total)
        return *outcome[:3], truncated, self.world.info

    def _index(self, action: Any) -> int:
        first, count = self.world.first_action, self.world.n_actions
        if not hasattr(action, "__index__") or not 0 <= operator.index(action) - first < count:
            raise ValueError(
                f"env.step was given {action!r}, but an action is a whole number from {first} to "
                f"{first + count - 1}."
            )
        return operator.index(action) - first

    def _record(self, length: int, total: float) -> None:
        self.returns.append(total)
        self.lengths.append(length)
        self._episode_ended()


class LiveSettings:
    """`settings.lr` is the present value of lr, whether a schedule or a slider moves it."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._time, self._clock = plan, 0, 0
        self._reads: dict[str, tuple[int, int]] = {}  # the step and the line of each one's latest

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._plan.settings:
            raise AttributeError(
                f"There is no setting {name!r}. Pass {name}=..., or give it a default by writing "
                f"@rl.defaults({name}=...) above the loop."
            )
        self._reads[name] = self._time, sys._getframe(1).f_lineno
        return self._plan.value_at(name, self._clock)

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            remedy = "pass a schedule such as rl.decay(1, 0.05)" if name in SCHEDULED else "pass it"
            raise AttributeError(
                f"A loop can only read settings.{name}. Keep a variable of your own, or {remedy}."
            )
        vars(self)[name] = value

    def __repr__(self) -> str:
        values = {name: self._plan.value_at(name, self._clock) for name in self._plan.settings}
        return f"settings({', '.join(f'{name}={value!r}' for name, value in values.items())})"
