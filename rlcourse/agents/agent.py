"""A trained agent: its Q-values, and the greedy policy that they imply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from rlcourse.agents import files
from rlcourse.algorithms.step import Table
from rlcourse.inspection.blame import describe
from rlcourse.worlds.spaces import all_observations, is_countable, numbering


@dataclass(eq=False)
class Agent:
    """What tables and networks have in common. Everything is in the environment's own terms."""

    observation_space: Space
    action_space: Any  # Discrete

    def q_rows(self, observations: Sequence[Any]) -> np.ndarray:
        """A row of Q-values for each observation."""
        raise NotImplementedError

    def q_values(self, observation: Any) -> np.ndarray:
        """One value for each action, lowest action first."""
        return self.q_rows([observation])[0]

    def act(self, observation: Any) -> int:
        """The action with the highest value; of several, the first."""
        return int(self.q_values(observation).argmax() + self.action_space.start)

    def q_table(self) -> np.ndarray:
        """Q[state, action] for every state of a Discrete observation space."""
        space = self.observation_space
        if not isinstance(space, spaces.Discrete):
            raise ValueError(f"Only Discrete observations make a table, and these are {space}.")
        states, at_once = range(space.start, space.start + space.n), 1 + 2**18 // space.n
        table = np.empty((space.n, self.action_space.n), np.float32)
        for i in range(0, space.n, at_once):  # one-hot, all states at once would take n² of memory
            table[i : i + at_once] = self.q_rows(states[i : i + at_once])
        return table

    def save(self, path: str | Path) -> None:
        """Write the agent to a file that `rl.load` reads."""
        files.write(path, self.observation_space, self.action_space, *self._contents())

    def _contents(self) -> tuple[dict[str, Any] | None, dict[str, np.ndarray]]:
        """The file's description of its network, and its arrays."""
        return None, {"q": self.q_table()}


@dataclass(eq=False)
class TableAgent(Agent):
    q: Table = field(repr=False)

    @cached_property
    def _row(self) -> Callable[[Any], int]:
        return numbering(self.observation_space)

    def q_rows(self, observations: Sequence[Any]) -> np.ndarray:
        return self.q[[self._row(observation) for observation in observations]]

    def q_table(self) -> np.ndarray:
        return self.q.copy()

    @property
    def diverged(self) -> bool:
        return not np.isfinite(self.q).all()


@dataclass(eq=False)
class FunctionAgent(Agent):
    """`function(observation)` gives a row of Q-values. `example` is an observation to try it on."""

    function: Callable[[Any], Any]
    example: Any = field(default=None, repr=False)

    def q_rows(self, observations: Sequence[Any]) -> np.ndarray:
        return np.array([self._row(observation) for observation in observations])

    def _row(self, observation: Any) -> np.ndarray:
        result = self.function(observation)
        row = np.asarray(result.detach().cpu() if hasattr(result, "detach") else result, float)
        if result is None or row.size != self.action_space.n:
            raise ValueError(
                f"{describe(self.function)} must give a Q-value for each of the "
                f"{self.action_space.n} actions, but gave {result!r:.100}."
            )
        return row.ravel()

    def q_table(self) -> np.ndarray:
        if not is_countable(self.observation_space):
            return super().q_table()
        return self.q_rows(all_observations(self.observation_space))

    @property
    def diverged(self) -> bool:
        return not np.isfinite(self._row(self.example)).all()

    def _contents(self) -> tuple[dict[str, Any] | None, dict[str, np.ndarray]]:
        if not is_countable(self.observation_space):
            raise ValueError(
                "This agent is a function, and a saved agent holds no code. "
                "To save it, have the loop yield a torch network."
            )
        return super()._contents()
