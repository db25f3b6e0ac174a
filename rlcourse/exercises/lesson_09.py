"""The checks of lesson 09."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from gymnasium.envs.classic_control import AcrobotEnv
from numpy.random import Generator
from torch import Tensor

from rlcourse.algorithms.batch import Batch, value_of
from rlcourse.exercises.batches import loss_and_gradient, random_case
from rlcourse.exercises.cases import Between, Case, Unfit
from rlcourse.exercises.checks import Check
from rlcourse.runs import Runs
from rlcourse.worlds.making import layers
from rlcourse.worlds.model import TRANSPARENT
from rlcourse.worlds.tables import TableEnv


def _loss_on_three_steps(loss: Callable[..., Tensor]) -> Tensor:
    """The networks only scale their input, so Q is 1, 4, 5 and the targets are 5, 2, 0."""
    batch = Batch(
        state=torch.tensor([[1.0, 2.0], [3.0, 4.0], [0.0, 5.0]]),
        action=torch.tensor([0, 1, 1]),
        reward=torch.tensor([1.0, 2.0, 1.0]),
        next_state=torch.tensor([[4.0, 0.0], [1.0, 7.0], [-3.0, -1.0]]),
        terminated=torch.tensor([0.0, 1.0, 0.0]),
        truncated=torch.tensor([1.0, 0.0, 0.0]),
    )
    return loss(lambda state: state, lambda state: 2 * state, batch, 0.5)


def _loss_with(bug: str) -> Callable[..., Tensor]:
    def loss(online: Any, frozen: Any, batch: Batch, gamma: float) -> Tensor:
        q, next_q = online(batch.state), frozen(batch.next_state)
        prediction = q[:, batch.action] if bug == "gather" else value_of(batch.action, q)
        next_value = next_q.mean(dim=1) if bug == "mean" else next_q.amax(dim=1)
        y = batch.reward + (1 if bug == "gamma" else gamma) * (1 - batch.terminated) * next_value
        return ((y - prediction) ** 2).mean()

    return loss


def _random_loss(rng: Generator) -> Case:
    def run(
        loss: Callable[..., Tensor], online: Any, frozen: Any, batch: Batch, gamma: float
    ) -> Any:
        return loss_and_gradient(loss(online, frozen=frozen, batch=batch, gamma=gamma), online)

    return random_case(
        rng, int(rng.integers(2, 6)), "the loss and its gradient for each entry of Q", run
    )


check_mended = Check(
    Case("On a batch of three steps, the loss", _loss_on_three_steps, (16 + 4 + 25) / 3, 1e-4),
    random=_random_loss,
    right=_loss_with("no bug"),
    mistakes={
        "One bug is left: `q[:, actions]` gives every row every action.": _loss_with("gather"),
        "One bug is left: the next value is not discounted.": _loss_with("gamma"),
        "One bug is left: a state is worth as much as its best action.": _loss_with("mean"),
    },
)


class _Echo(gym.Env):
    """Stands in for the lander. It shows the action that reached it. The fifth step terminates, and
    any other odd one is truncated.
    """

    def __init__(self) -> None:
        self.observation_space = gym.spaces.Box(0, 9, shape=(2,))
        self.action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict]:
        self.time = 0
        return np.zeros(2, np.float32), {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict]:
        self.time += 1
        ends = self.time == 5
        return (
            np.array([self.time, action], np.float32),
            self.time / 10,
            ends,
            self.time % 2 == 1 and not ends,
            {"time": self.time},
        )


def _flight(wrapper: Any) -> list[tuple]:
    env = wrapper(_Echo(), tank=2)
    env.reset()
    return [env.step(action) for action in (1, 0, 1, 1, 0)]


def _random_flights(rng: Generator) -> Case:
    tank, flights = int(rng.integers(1, 6)), (rng.random((2, 5)) < 0.7).astype(int).tolist()

    def run(wrapper: Any) -> list[tuple]:
        env, steps = wrapper(_Echo(), tank=tank), []
        for actions in flights:
            env.reset()
            steps += [env.step(action) for action in actions]
        return steps

    label = f"If the world shows (time, action), a tank of {tank} and actions {flights}: the steps"
    return Case(label, run)


def _tank_with(bug: str) -> type:
    class Tank(gym.Wrapper):
        def __init__(self, env: gym.Env, tank: int) -> None:
            super().__init__(env)
            self.tank = tank

        def reset(self, **options: Any) -> Any:
            self.fuel = self.tank
            return self.env.reset(**options)

        def step(self, action: int) -> tuple:
            burn = action if self.fuel > 0 or bug == "overdrawn" else 0
            self.fuel -= min(1, self.fuel) if bug == "leaks" else burn
            observation, *rest = self.env.step(action if bug == "free" else burn)
            gauge = [] if bug == "hidden" else [self.fuel / self.tank]
            return np.append(observation, gauge), *rest

    return Tank


_FLIGHT = "With a tank of 2 and the actions 1, 0, 1, 1, 0,"
check_limited_fuel = Check(
    Case(
        f"{_FLIGHT} the actions that reach the lander",
        lambda wrapper: [step[0][1] for step in _flight(wrapper)],
        [1, 0, 1, 0, 0],
    ),
    Case(
        f"{_FLIGHT} what each observation holds after height and velocity",
        lambda wrapper: [step[0][2:] for step in _flight(wrapper)],
        [[0.5], [0.5], [0], [0], [0]],
    ),
    Case(
        "On a step where the lander gives (0.5, True, False), the reward and the two flags",
        lambda wrapper: _flight(wrapper)[-1][1:4],
        [0.5, True, False],
    ),
    random=_random_flights,
    right=_tank_with("no bug"),
    mistakes={
        "The engine fires on an empty tank. Pass on action 0 instead.": _tank_with("free"),
        "Look in the tank before you fire: it must not go below 0.": _tank_with("overdrawn"),
        "Fuel should go down only on the steps when the engine fires.": _tank_with("leaks"),
        "The agent cannot see its fuel. Return `self.with_gauge(observation)`.": _tank_with(
            "hidden"
        ),
    },
)


def _outcomes(env: Any) -> list:
    world = getattr(env, "unwrapped", env)
    if not isinstance(world, TableEnv):
        raise Unfit("Make the world with `rl.TableEnv(P)`.")
    if world.action_space != gym.spaces.Discrete(1) or world.initial_state_distrib[0] != 1:
        raise Unfit("Keep it to one action, in state 0.")
    return [outcome for outcome in world.P[0][0] if outcome[0] > 0]


def _mean_to_median(env: Any) -> float:
    """How far the mean reward is from the nearest number that minimises the absolute error."""
    chances, _, rewards, _ = np.array(_outcomes(env), float).T
    errors = np.abs(rewards[:, None] - rewards) @ chances
    medians, mean = rewards[np.isclose(errors, errors.min())], chances @ rewards
    return abs(mean - np.clip(mean, medians.min(), medians.max()))


check_lottery = Check(
    Case(
        "Whether every outcome ends the episode",
        lambda env: all(o[3] for o in _outcomes(env)),
        True,
        advice="Keep it to one step: set `terminated` to True.",
    ),
    Case(
        "The number of different rewards",
        lambda env: len({outcome[2] for outcome in _outcomes(env)}),
        Between(2),
        advice="With a certain reward, both losses are smallest at that reward.",
    ),
    Case(
        "The gap between what the two losses learn",
        lambda env: round(_mean_to_median(env), 9),
        Between(0.5),
        advice="Make it more lopsided: usually nothing, and now and then a large prize.",
    ),
)


def _seeds_on_acrobot(runs: Any) -> int:
    if not isinstance(runs, Runs):
        raise Unfit("Set `acrobot` to what `rl.train` returns.")
    env = runs.plan.env
    if type(env.unwrapped) is not AcrobotEnv:
        raise Unfit(f'These runs are on {type(env.unwrapped).__name__}. Train on "Acrobot-v1".')
    if (
        any(type(x) not in TRANSPARENT for x in layers(env)[:-1])
        or runs.plan.settings["max_steps"] != 500
    ):
        raise Unfit(
            'Train on "Acrobot-v1" as it is: a wrapper or `max_steps` would change the score.'
        )
    return len(runs.seeds)


check_capstone = Check(
    Case("The number of seeds", _seeds_on_acrobot, Between(8)),
    Case("The most steps that a seed took", lambda runs: runs.steps.max(), Between(1, 40_000)),
    Case(
        "The percentage of seeds whose greedy return, over 100 episodes, averages -100 or better",
        lambda runs: round(100 * np.mean(runs.evaluate(100) >= -100)),
        Between(51, 100),
    ),
)
