"""Worlds and networks as people write them either work, or get a message that names the cause."""

import re

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium import spaces
from torch import nn

import rlcourse as rl
from tests.odd_worlds import Corridor

CART = "CartPole-v1"
WAYS_IN = {
    "train": lambda env: rl.train(rl.dqn, env, 2, steps=60, epsilon=1),
    "lab": lambda env: rl.lab(rl.dqn, env, epsilon=1).run(60),
}


def corridor(space=None, **methods):
    world = type("Mine", (Corridor,), methods)()
    world.observation_space = space or world.observation_space
    return world


def altered(method, change):
    return {method: lambda *args, **kwargs: change(getattr(Corridor, method)(*args, **kwargs))}


BOX = spaces.Box(0, 3, (2,))
FAULTY = [
    (corridor(**altered("step", lambda x: (*x[:3], {}))), "Mine.step must return.*truncated"),
    (corridor(**altered("step", lambda x: None if x[2] else x)), "Mine.step must return.*None"),
    (corridor(**altered("reset", lambda x: x[0])), "Mine.reset must return"),
    (
        corridor(BOX, observe=lambda _: (1, 2), **altered("reset", lambda x: x[0])),
        "Mine.reset must",
    ),
    (corridor(reset=lambda _: (0, {})), r"Mine.reset must take \(self, \*, seed"),
    (corridor(**altered("step", lambda x: (x[0], np.ones(1), *x[2:]))), r"the reward array\(\[1"),
    (corridor(**altered("step", lambda x: (x[0], None, *x[2:]))), "the reward None"),
    (corridor(BOX, observe=lambda self: [0, np.nan if self.x else 0]), "Mine.step.*finite.*nan"),
    (corridor(BOX, observe=lambda _: [0, 0, 0]), r"Mine.reset.*shape \(3,\)"),
    (corridor(spaces.Discrete(3)), "Mine.step.*from 0 to 2.*is 3"),
    (
        corridor(spaces.MultiDiscrete([3, 2]), observe=lambda self: [self.x, 0]),
        r"\[3, 0\] is not in",
    ),
    (corridor(spaces.MultiBinary(1), observe=lambda self: [self.x]), r"\[2\] is not in"),
    (
        corridor(spaces.Box(0, 255, (1,), np.uint8), observe=lambda self: [self.x / 4]),
        "whole.*0.25",
    ),
    (
        corridor(spaces.Dict(x=spaces.Discrete(3)), observe=lambda self: {"x": self.x}),
        "from 0 to 2",
    ),
    (corridor(spaces.Dict(x=BOX), observe=lambda _: {"y": 0}), "not in its space"),
    (corridor(spaces.Dict(image=BOX, mission=spaces.Space())), "FilterObservation"),
]


@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.parametrize("way", WAYS_IN)
@pytest.mark.parametrize(("world", "words"), FAULTY, ids=[words for _, words in FAULTY])
def test_a_faulty_world_is_named(world, words, way, wrapped):
    with pytest.raises((ValueError, TypeError), match=words):
        WAYS_IN[way](gym.wrappers.TimeLimit(world, 50) if wrapped else world)


def test_floats_past_their_bounds_reach_the_network_as_they_are():
    agent = WAYS_IN["train"](corridor(BOX, observe=lambda self: [9.0, self.x])).agents[0]
    assert agent.inputs([[9.0, 1]]).tolist() == [[9, 1]]


def advised(env, **names):
    """The environment, in the wrapper that its error message spells out."""
    with pytest.raises(ValueError) as caught:
        rl.train(names.pop("rule"), env, 1, steps=5, **names.pop("settings", {}))
    call = re.search(r"gymnasium\.wrappers\.\w+\(env.*\)", str(caught.value))[0]
    return eval(call, {"gymnasium": gym, "env": env, "space": env.observation_space, **names})


def test_advice_works_when_it_is_followed():
    levers = corridor(step=lambda self, action: Corridor.step(self, action[0]))
    levers.action_space = spaces.MultiDiscrete([2, 2])
    for env in gym.make("MountainCar-v0"), levers:
        mended = advised(env, rule=rl.q_learning, actions=[(0, 0), (1, 0)])
        assert rl.train(rl.q_learning, mended, 1, steps=5).steps.tolist() == [5]

    pixels, space = {"network": rl.PixelNetwork}, spaces.Box(0, 255, (7, 7, 3), np.uint8)
    colour = corridor(space, observe=lambda _: np.zeros((7, 7, 3), np.uint8))
    mended = advised(colour, rule=rl.dqn, settings=pixels)
    assert (
        rl.train(rl.dqn, mended, 1, steps=5, **pixels).agents[0].network.convolution.in_channels
        == 3
    )


class WidthSecond(nn.Sequential):
    def __init__(self, state_dim, hidden_dim=8, action_dim=2):
        super().__init__(nn.Linear(state_dim, hidden_dim), nn.Linear(hidden_dim, action_dim))


class Listed(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.body, self.head = [nn.Linear(inputs, 4)], nn.Linear(4, actions)

    def forward(self, state):
        return self.head(self.body[0](state))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"network": WidthSecond}, r"lambda inputs, actions: Net\(inputs, 128, actions\)"),
        ({"network": lambda a, b, c: None}, r"Net\(inputs, actions, hidden="),
        ({"network": lambda a, b, hidden: nn.Linear(a, hidden)}, "give it a default"),
        ({"network": lambda a, b: nn.Linear(9, b)}, r"floats of shape \[2, 4\]"),
        ({"network": Listed}, "nn.ModuleList"),
        ({"target": lambda o, f, b, g: b.reward[:, None]}, r"shape \[128\].*shape \[128, 1\]"),
        ({"target": lambda o, f, b, g: b.reward.mean()}, r"returned shape \[\]"),
    ],
)
def test_a_faulty_network_or_target_is_named(settings, words):
    with pytest.raises((ValueError, TypeError, RuntimeError), match=words):
        rl.train(rl.dqn, CART, 2, steps=20, **settings)


def test_a_network_that_would_not_load_the_same_is_not_saved(tmp_path):
    class Scaled(rl.QNetwork):
        def __init__(self, inputs, actions, hidden):
            super().__init__(inputs, actions, hidden)
            self.scale = torch.rand(1).item()

        def forward(self, state):
            return self.scale * super().forward(state)

    agent = rl.train(rl.dqn, CART, 1, steps=20, network=Scaled).agents[0]
    with pytest.raises(ValueError, match="register_buffer"):
        agent.save(tmp_path / "agent")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("encoding", ["utf-16", "gbk"])
def test_a_map_in_another_encoding_is_named(encoding, tmp_path):
    (tmp_path / "lake.txt").write_text("S，F\nF，G\n", encoding)
    with pytest.raises(ValueError, match="Save it again as UTF-8"):
        rl.frozen_lake(tmp_path / "lake.txt")
