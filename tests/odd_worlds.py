"""Environments and a network of the kinds that learners bring, for several test files."""

from typing import ClassVar

import gymnasium as gym
import numpy as np
import torch
from gymnasium import spaces, wrappers
from torch import nn

from rlcourse.engine.live import LiveRun
from rlcourse.engine.plan import make_plan


class Offset(gym.Env):
    """Neither space starts at 0. Of the actions -1, 0 and 1, only `observation - 11` pays."""

    metadata: ClassVar = {"render_modes": []}

    def __init__(self):
        self.observation_space = spaces.Discrete(3, start=10)
        self.action_space = spaces.Discrete(3, start=-1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = int(self.np_random.integers(10, 13))
        return self.state, {}

    def step(self, action):
        assert self.action_space.contains(action)
        return self.state, float(action == self.state - 11), True, False, {}


def mixed_observations():
    parts = [("z", spaces.MultiBinary(2)), ("a", spaces.Box(-np.inf, np.inf, (1,)))]
    parts.append(("m", spaces.MultiDiscrete([3, 2], start=[10, 0])))

    def observe(state):
        return {"z": np.array([0, 1], np.int8), "a": np.float32([state]), "m": np.array([state, 1])}

    return wrappers.TransformObservation(Offset(), observe, spaces.Dict(parts))


TABULAR = {
    "blackjack": lambda: gym.make("Blackjack-v1"),
    "fickle taxi": lambda: gym.make("Taxi-v4", fickle_passenger=True),
    "mountain car": lambda: wrappers.DiscretizeObservation(gym.make("MountainCar-v0"), bins=8),
    "mountain car, two numbers": lambda: wrappers.DiscretizeObservation(
        gym.make("MountainCar-v0"), bins=8, multidiscrete=True
    ),
    "offset": Offset,
}


class OwnNetwork(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.mixing = torch.randn(inputs, 6)  # not a parameter, so not in its state_dict
        self.head = nn.Linear(6, actions)

    def forward(self, state):
        return self.head(torch.tanh(state @ self.mixing))


class Corridor(gym.Env):
    """Four cells. Action 1 goes right and action 0 left; the last cell pays 1 and ends it."""

    def __init__(self):
        self.observation_space, self.action_space = spaces.Discrete(4), spaces.Discrete(2)

    def observe(self):
        return self.x

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x = 0
        return self.observe(), {}

    def step(self, action):
        self.x = max(self.x + 2 * action - 1, 0)
        return self.observe(), float(self.x == 3), self.x == 3, False, {}


def start(algorithm, env, seed=0, **settings):
    return LiveRun(make_plan(algorithm, env, settings), seed)
