"""Try lesson 10's loop with stand-ins for its world and its four parts, which see every call."""

import inspect
from collections.abc import Callable
from types import FunctionType, SimpleNamespace
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch import nn

from rlcourse.exercises.batches import layer
from rlcourse.exercises.cases import Case, Unfit

STEPS, LATER, INPUTS, ACTIONS = 70, 25, 3, 5


def loop_case(
    warmup: int, train_every: int, target_every: int, buffer_size: int, seed: int
) -> Case:
    settings = {"warmup": warmup, "train_every": train_every, "target_every": target_every}
    settings |= {"buffer_size": buffer_size, "batch_size": 4}

    def run(loop: Callable[..., Any]) -> int:
        return _Trial(SimpleNamespace(**settings), seed).run(loop)

    return Case("The number of steps that the loop takes", run, gives=STEPS + LATER)


def _need(holds: Any, message: str) -> None:
    if not holds:
        raise Unfit(message)


class _Trial:
    """It is the loop's `env` too. A network here has one weight, which each update raises by 1."""

    observation_space = gym.spaces.Box(0, np.inf, (INPUTS,))
    action_space = gym.spaces.Discrete(ACTIONS)

    def __init__(self, settings: Any, seed: int) -> None:
        self.settings, self.luck, self.rng = settings, *np.random.default_rng(seed).spawn(2)
        self.steps: list[tuple[Any, ...]] = []
        self.updates: list[int] = []  # the steps taken before each
        self.frozen_at: list[int] = []  # and how many updates its frozen network had had
        self.state: Any = None
        self.online: Any = None
        self.optimizer: Any = None
        self.action = self.batch = self.last_state = None
        self.made = self.states = self.allowed = 0

    def run(self, loop: Any) -> int:
        parts = {x: getattr(self, x) for x in ("make_network", "act", "sample", "update")}
        names = loop.__globals__ | parts
        twin = FunctionType(
            loop.__code__, names, loop.__name__, loop.__defaults__, loop.__closure__
        )
        self._move_sliders()
        if (
            not inspect.isgeneratorfunction(loop)
            and "NotImplementedError" not in loop.__code__.co_names
        ):
            raise Unfit("It has no `yield`. Each time round the loop must end with `yield online`.")
        learning = twin(self, self.settings, self.rng)
        self._advance(learning, STEPS)
        self._check_timing()
        vars(self.settings).update(batch_size=5, train_every=1, target_every=1)
        self._advance(learning, LATER)
        stale = "Read `settings.{}` each time round, so that it can change while the loop runs."
        _need(self.updates[-2] == self.updates[-1] - 1, stale.format("train_every"))
        _need(self.frozen_at[-2] == self.frozen_at[-1] - 1, stale.format("target_every"))
        return len(self.steps)

    def _advance(self, learning: Any, steps: int) -> None:
        for _ in range(steps):
            self.allowed += 1
            yielded = next(learning, self)
            _need(yielded is not self, "The loop has ended. Use `while True:`, so that it goes on.")
            _need(len(self.steps) == self.allowed, "It must step `env` once before each `yield`.")
            _need(yielded is self.online, "It must give `online` to `act`, and yield `online`.")
            self._move_sliders()

    def _move_sliders(self) -> None:
        self.settings.lr, self.settings.gamma, self.settings.epsilon = self.luck.random(3).tolist()

    def reset(self, seed: Any = None) -> tuple[Any, dict[str, Any]]:
        _need(seed is None, "Give `reset` no seed: the `env` that you are given is already seeded.")
        _need(self.state is None or not self.steps, "It resets `env` in the middle of an episode.")
        self.state = self._new_state()
        return self.state, {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        _need(len(self.steps) < self.allowed, "It must `yield` after every step of `env`.")
        _need(
            self.action is not None and action == self.action, "Step `env` with what `act` gives."
        )
        terminated, truncated = (self.luck.random(2) < 0.15).tolist()
        next_state, reward = self._new_state(), 10 + self.luck.random()
        self.steps.append((self.state, action, reward, next_state, terminated))
        self.state, self.action = None if terminated or truncated else next_state, None
        return next_state, reward, terminated, truncated, {}

    def _new_state(self) -> np.ndarray:
        self.states += 1
        return np.full(INPUTS, self.states, np.float32)

    def make_network(self, inputs: Any, actions: Any) -> nn.Module:
        sizes = (
            "Call `make_network(len(state), env.action_space.n)`: other worlds have other sizes."
        )
        pair = " `env.reset()` returns a pair, of which `state` is the first." * (inputs == 2)
        _need((inputs, actions) == (INPUTS, ACTIONS), sizes + pair)
        self.made += 1
        return layer([[1000.0 * self.made]])

    def act(self, network: Any, state: Any, epsilon: Any, rng: Any) -> Any:
        if self.online is None and isinstance(network, nn.Module):
            self.online, self.first_weight = network, network.weight.item()  # type: ignore[operator]
        _need(network is self.online, "`act` must be given the online network, at every step.")
        _need(self.state is not None, "Reset `env` when an episode is terminated *or* truncated.")
        _need(
            np.array_equal(state, self.state), "`act` is not given the state that `env` is in now."
        )
        _need(epsilon == self.settings.epsilon, "Give `act` the present `settings.epsilon`.")
        _need(rng is self.rng, "Give `act` the loop's own `rng`.")
        self.action = int(self.luck.integers(2, ACTIONS))  # type: ignore[assignment]
        return self.action

    def sample(self, memory: Any, batch_size: Any, rng: Any) -> Any:
        _need(
            batch_size == self.settings.batch_size,
            "Give `sample` the present `settings.batch_size`.",
        )
        _need(rng is self.rng, "Give `sample` the loop's own `rng`.")
        wanted = self.steps[-self.settings.buffer_size :]
        _need(
            len(memory) == len(wanted),
            f"After {len(self.steps)} steps, with a `buffer_size` of {self.settings.buffer_size}, "
            f"the memory should hold {len(wanted)}, but it holds {len(memory)}.",
        )
        if len(self.updates) % 10 == 1:  # it is slow, and a wrong step stays for a while
            self._check_memory(memory, wanted)
        self.batch = (object(),) * 5  # type: ignore[assignment]
        return self.batch

    def _check_memory(self, memory: Any, wanted: list[tuple[Any, ...]]) -> None:
        fields = "state", "action", "reward", "next_state", "terminated"
        _need(all(len(x) == 5 for x in memory), f"Store each step as `({', '.join(fields)})`.")
        for stored, step in zip(sorted(memory, key=lambda x: np.sum(x[0])), wanted, strict=True):
            for name, one, other in zip(fields, stored, step, strict=True):
                problem = f"The memory holds a wrong `{name}`. It must be just as it was in that "
                _need(np.array_equal(one, other), f"{problem}step, even at a time limit.")

    def update(self, online: Any, frozen: Any, optimizer: Any, batch: Any, gamma: Any) -> None:
        _need(online is self.online, "`update` takes the online network first.")
        _need(
            frozen.weight is not online.weight,
            "`frozen` shares `online`'s weights. Make a deep copy.",
        )
        self.optimizer = self.optimizer or optimizer
        _need(optimizer is self.optimizer, "Make the optimizer once: Adam remembers its gradients.")
        (group,) = optimizer.param_groups
        is_online = list(map(id, group["params"])) == [id(online.weight)]
        _need(is_online, "The optimizer must be made for `online.parameters()`.")
        _need(group["lr"] == self.settings.lr, "Set the optimizer's lr before each update.")
        _need(
            self.batch and tuple(batch) == self.batch, "Give each update a new batch from `sample`."
        )
        _need(gamma == self.settings.gamma, "Give `update` the present `settings.gamma`.")
        learned = online.weight.item() - self.first_weight
        _need(learned == len(self.updates), "`online` is overwritten. Copy it *into* `frozen`.")
        self.frozen_at.append(int(frozen.weight.item() - self.first_weight))
        self.updates.append(len(self.steps))
        self.batch = None
        with torch.no_grad():
            online.weight += 1

    def _check_timing(self) -> None:
        """Counting from 0 or from 1 are both right, so only the gaps must be exact."""
        warmup, every, period = (
            getattr(self.settings, x) for x in ("warmup", "train_every", "target_every")
        )
        _need(
            self.updates
            and warmup <= self.updates[0] <= warmup + every + 1
            and self.updates == list(range(self.updates[0], STEPS + 1, every)),
            f"With `warmup` {warmup} and `train_every` {every}, the updates should come after "
            f"steps such as {list(range(warmup, STEPS, every))[:5]}, and so on to the end. "
            + (
                f"Yours come after {self.updates[:5]}, up to {self.updates[-1]}."
                if self.updates
                else "There are none."
            ),
        )
        _need(self.frozen_at[0] == 0, "`frozen` must start with the same weights as `online`.")
        copies = sorted(set(self.frozen_at) - {0})
        _need(copies, "`frozen` never changes. Copy `online` into it now and then.")
        is_fresh = all(self.frozen_at.index(x) == x for x in copies)
        _need(
            is_fresh
            and copies[0] <= period
            and copies == list(range(copies[0], len(self.updates), period)),
            f"With `target_every` {period}, `frozen` should change once in every {period} updates. "
            f"Yours takes the weights that `online` had after updates {copies[:8]}.",
        )
