"""Gymnasium's Pendulum with a menu of torques, so that a Q-network can choose among them."""

from numbers import Integral

import gymnasium as gym
import numpy as np

MAX_TORQUES = 10_000


class Torques(gym.ActionWrapper, gym.utils.RecordConstructorArgs):
    """Action i applies `torques[i]`. Unlike DiscretizeAction's bin centres, they reach the ends."""

    def __init__(self, env: gym.Env, count: int) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, count=count)
        super().__init__(env)
        self.torques = np.linspace(-2, 2, count, dtype=np.float32)
        self.action_space = gym.spaces.Discrete(count)

    def action(self, action: int) -> np.ndarray:
        if not 0 <= action < len(self.torques):
            raise ValueError(f"The actions are 0 to {len(self.torques) - 1}, not {action!r}.")
        return self.torques[action : action + 1].copy()


def pendulum(torques: int = 11) -> gym.Env:
    """Pendulum-v1 with this many actions: torques spaced evenly from -2 to 2, ends included."""
    if not isinstance(torques, Integral) or not 2 <= torques <= MAX_TORQUES:
        raise ValueError(f"torques must be a whole number, 2 to {MAX_TORQUES:,}, not {torques!r}.")
    return Torques(gym.make("Pendulum-v1"), int(torques))
